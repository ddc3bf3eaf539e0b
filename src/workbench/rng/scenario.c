#include "workbench/rng/scenario.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

enum { EVENTS_LIMIT = 100 * 1000 };

// `value` is NULL for an event.
static bool add_word(Scenario *scenario, const char *prefix, Span name, const char *value,
                     const ScriptValue *place, Error *error) {
    if (!memory_reserve(&scenario->words, &scenario->word_capacity, scenario->word_count + 1,
                        sizeof(ScenarioWord), error)) {
        return false;
    }
    ScenarioWord *word = &scenario->words[scenario->word_count++];
    *word = (ScenarioWord){memory_format(error, "%s%.*s", prefix, SPAN_ARGS(name)),
                           value ? memory_format(error, "%s", value) : NULL, place};
    return word->name && (word->value || !value);
}

// As it would be typed: a list becomes its items, with commas.
static void spell(const ScriptValue *value, Buffer *text) {
    if (value->kind == SCRIPT_TEXT) {
        buffer_append_text(text, value->text);
    } else if (value->kind == SCRIPT_REAL) {
        buffer_format(text, "%.15g", value->real);
    } else if (value->kind != SCRIPT_TABLE) {
        buffer_format(text, "%" PRId64, value->integer);
    }
    for (size_t i = 0; i < value->count; i++) {
        buffer_append_text(text, i > 0 ? "," : "");
        spell(&value->items[i], text);
    }
}

static bool add_value(Scenario *scenario, const char *prefix, const char *name, const ScriptValue *value,
                      Error *error) {
    Buffer text = {0};
    spell(value, &text);
    const bool ok = (value->kind != SCRIPT_TABLE || script_check_list(value, 0, SIZE_MAX, error)) &&
                    buffer_ok(&text, error) &&
                    add_word(scenario, prefix, span_of(name), buffer_text(&text), value, error);
    buffer_free(&text);
    return ok;
}

static bool add_conditions(Scenario *scenario, const ScriptValue *want, Error *error) {
    bool ok = want->kind == SCRIPT_TABLE || add_value(scenario, "", "want", want, error);
    for (size_t i = 0; ok && i < want->count; i++) {
        ok = add_value(scenario, "", "want", &want->items[i], error);
    }
    for (size_t i = 0; ok && i < want->field_count; i++) {
        ok = add_value(scenario, "want.", want->fields[i].name, &want->fields[i], error);
    }
    return ok;
}

static bool add_event(Scenario *scenario, const ScriptValue *event, Error *error) {
    const ScriptValue *name = event->count == 1 ? event->items : event;
    if (name->kind != SCRIPT_TEXT) {
        return SCRIPT_FAIL(event, error, "write an event as { \"name\", key = value, ... }");
    }
    bool ok = add_word(scenario, "", span_of(name->text), NULL, event, error);
    for (size_t i = 0; ok && i < event->field_count; i++) {
        const ScriptValue *field = &event->fields[i];
        ok = strcmp(field->name, "want") == 0 ? add_conditions(scenario, field, error)
                                              : add_value(scenario, "", field->name, field, error);
    }
    return ok;
}

static bool read_state(const Scenario *scenario, const ScriptValue *source, MaybeState *state, Error *error) {
    state->known = source != NULL;
    return generator_read_state(&scenario->rules->generator, source, &state->value, error);
}

// A game's file is looked for beside the scenario.
static bool open_game(Scenario *scenario, const ScriptValue *source, Error *error) {
    const char *game = "";
    char *path = NULL;
    if (script_text(source, &game, error) && (!strpbrk(game, "./\\") || script_path(source, &path, error))) {
        scenario->rules = rng_rules_load(path ? path : game, error);
        if (!scenario->rules) {
            script_locate(source, error);
        }
    }
    free(path);
    return scenario->rules != NULL;
}

bool scenario_load(Scenario *scenario, const char *path, Error *error) {
    static const char *const own[] = {"format", "game", "state", "finish", "events"};
    if (!file_exists(path)) {
        return FAIL(error, "there is no scenario file '%s'; if that is a game, name its events after it",
                    path);
    }
    scenario->script = script_load(path, error);
    const ScriptValue *root = scenario->script ? script_root(scenario->script) : NULL;
    const ScriptValue *events = script_field(root, "events");
    bool ok = root && script_check_version(root, "format", 1, error) && script_check_map(root, error) &&
              script_require(root, "game", error) && open_game(scenario, script_field(root, "game"), error) &&
              read_state(scenario, script_field(root, "state"), &scenario->start, error) &&
              read_state(scenario, script_field(root, "finish"), &scenario->finish, error) &&
              script_require(root, "events", error) && script_check_list(events, 1, EVENTS_LIMIT, error);
    for (size_t i = 0; ok && i < root->field_count; i++) {
        size_t at = 0;
        while (at < COUNT_OF(own) && strcmp(own[at], root->fields[i].name) != 0) {
            at++;
        }
        ok = at < COUNT_OF(own) || add_value(scenario, "", root->fields[i].name, &root->fields[i], error);
    }
    for (size_t i = 0; ok && i < events->count; i++) {
        ok = add_event(scenario, &events->items[i], error);
    }
    return ok;
}

bool scenario_add_words(Scenario *scenario, char *const *words, size_t count, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Span rest = span_of(words[i]);
        const Span name = span_trim(span_cut(&rest, '='));
        ok = add_word(scenario, "", name, strchr(words[i], '=') ? rest.start : NULL, NULL, error);
    }
    return ok;
}

bool scenario_from_words(Scenario *scenario, const char *game, char *const *words, size_t count,
                         Error *error) {
    scenario->rules = rng_rules_load(game, error);
    return scenario->rules && scenario_add_words(scenario, words, count, error);
}

void scenario_free(Scenario *scenario) {
    for (size_t i = 0; i < scenario->word_count; i++) {
        free(scenario->words[i].name);
        free(scenario->words[i].value);
    }
    free(scenario->words);
    rng_rules_free(scenario->rules);
    script_free(scenario->script);
}
