#include "workbench/rng/results.h"

#include <ctype.h>
#include <string.h>

#include "base/json_text.h"
#include "base/names.h"
#include "workbench/rng/key.h"

typedef enum { FORM_NUMBER, FORM_TRUTH, FORM_TEXT, FORMS } Form;

static const char *const form_names[FORMS] = {"number", "truth", "text"};

typedef struct {
    const char *name;
    const char *variable;
    size_t form;
    const ScriptValue *names; // for 0, 1, 2...
} Result;

static bool read_result(const ScriptValue *source, Result *result, Error *error) {
    static const char *const known[] = {"name", "from", "as", "names", NULL};
    *result =
        (Result){.name = source->text, .variable = source->text, .names = script_field(source, "names")};
    bool ok = source->kind == SCRIPT_TEXT ||
              (script_check_fields(source, known, error) && script_require(source, "name", error) &&
               script_text(script_field(source, "name"), &result->name, error) &&
               script_text(script_field(source, "name"), &result->variable, error) &&
               script_text(script_field(source, "from"), &result->variable, error) &&
               script_choice(script_field(source, "as"), form_names, FORMS, &result->form, error) &&
               script_check_list(result->names, 1, VARIABLES_LIMIT, error));
    for (size_t i = 0; ok && result->names && i < result->names->count; i++) {
        const char *name = NULL;
        ok = script_text(&result->names->items[i], &name, error);
    }
    return ok;
}

bool results_check(const ScriptValue *list, Error *error) {
    bool ok = script_check_list(list, 0, VARIABLES_LIMIT, error);
    for (size_t i = 0; ok && list && i < list->count; i++) {
        Result result;
        ok = read_result(&list->items[i], &result, error);
    }
    return ok;
}

// For a list that has passed results_check.
static Result result_of(const ScriptValue *source) {
    Result result;
    Error unused;
    read_result(source, &result, &unused);
    return result;
}

const char *rng_result_name(const ScriptValue *result) {
    return result_of(result).name;
}

static const RngVariable *variable_of(const EventRunner *runner, const Result *result) {
    for (uint32_t i = 0; i < runner->rules->variable_count; i++) {
        if (strcmp(runner->rules->names[i], result->variable) == 0 &&
            runner->variables[i].holds != HOLDS_NOTHING) {
            return &runner->variables[i];
        }
    }
    return NULL;
}

static json_t *item_json(const Result *result, int32_t value) {
    if (result->names && value >= 0 && (size_t)value < result->names->count) {
        return json_text(span_of(result->names->items[value].text));
    }
    return result->form == FORM_TRUTH ? json_boolean(value) : json_integer(value);
}

static json_t *value_json(const RngGraph *graph, const Result *result, const RngVariable *variable) {
    if (result->form == FORM_TEXT) {
        Buffer text = {0};
        for (size_t i = 0; i < variable->count; i++) {
            const int32_t code = graph->nodes[variable->terms[i]].low;
            buffer_append_byte(&text, (uint8_t)(code >= ' ' && code <= '~' ? code : '?'));
        }
        json_t *string = json_string(buffer_text(&text));
        buffer_free(&text);
        return string;
    }
    if (variable->holds == HOLDS_NUMBER) {
        return item_json(result, graph->nodes[variable->terms[0]].low);
    }
    json_t *array = json_array();
    for (size_t i = 0; i < variable->count; i++) {
        json_array_append_new(array, item_json(result, graph->nodes[variable->terms[i]].low));
    }
    return array;
}

json_t *results_json(const EventRunner *runner, const ScriptValue *list) {
    json_t *object = json_object();
    for (size_t i = 0; list && i < list->count; i++) {
        const Result result = result_of(&list->items[i]);
        const RngVariable *variable = variable_of(runner, &result);
        if (variable) {
            json_object_set_new(object, result.name, value_json(&runner->graph, &result, variable));
        }
    }
    return object;
}

static Term equals(RngGraph *graph, Term term, int64_t value) {
    return graph_binary(graph, EXPR_EQUAL, term, graph_constant(graph, (uint32_t)value));
}

// Takes the pattern's next item, and gives the test of `term` against it.
static bool match_item(RngGraph *graph, const Result *result, Span *pattern, Term term, Term *test,
                       Error *error) {
    if (result->form == FORM_TEXT) {
        const int letter = (uint8_t)pattern->start[0];
        *pattern = (Span){pattern->start + 1, pattern->length - 1};
        *test = letter == '?' ? 1
                              : graph_binary(graph, EXPR_OR, equals(graph, term, toupper(letter)),
                                             isalpha(letter) ? equals(graph, term, tolower(letter)) : 0);
        return true;
    }
    const bool truth = result->form == FORM_TRUTH;
    const EventKey key = {.name = result->name,
                          .choices = result->names,
                          .low = truth ? 0 : INT32_MIN,
                          .high = truth ? 1 : INT32_MAX};
    const Span item = span_trim(span_cut(pattern, ','));
    int64_t value = 0;
    const bool ok = span_is(item, "?") || key_parse(&key, item, &value, error);
    *test = span_is(item, "?")
                ? 1
                : equals(graph, truth ? graph_binary(graph, EXPR_UNEQUAL, term, 0) : term, value);
    return ok;
}

static bool find_result(const EventRunner *runner, const ScriptValue *list, const char *name, Result *result,
                        Error *error) {
    NameList names = {0};
    for (size_t i = 0; list && i < list->count; i++) {
        *result = result_of(&list->items[i]);
        if (variable_of(runner, result) && rng_rules_same_name(result->name, name)) {
            return true;
        }
        if (variable_of(runner, result)) {
            names_add(&names, result->name);
        }
    }
    return FAIL(error, "there is no result '%s'; it has %s", name, names_text(&names));
}

bool results_match(EventRunner *runner, const ScriptValue *list, const char *name, const char *pattern,
                   Term *term, Error *error) {
    Result result;
    if (!find_result(runner, list, name, &result, error)) {
        return false;
    }
    const RngVariable *variable = variable_of(runner, &result);
    if (variable->holds == HOLDS_UNEVEN_LIST) {
        return FAIL(error,
                    "'%s' is a list whose length depends on a draw or a range, so `want` cannot test it; "
                    "test one of the event's numbers",
                    name);
    }
    Span rest = span_trim(span_of(pattern));
    bool ok = rest.length > 0 || FAIL(error, "the pattern for '%s' is empty", name);
    *term = 1;
    for (size_t i = 0; ok && rest.length > 0; i++) {
        Term test = 0;
        ok = match_item(&runner->graph, &result, &rest, i < variable->count ? variable->terms[i] : 0, &test,
                        error);
        *term = graph_binary(&runner->graph, EXPR_AND, *term, i < variable->count ? test : 0);
    }
    return ok;
}
