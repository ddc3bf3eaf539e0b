#include "profile/readers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/names.h"

// Numbers up to $FFFFFFFF wrap round, as they do in an expression.
static bool read_number(const ScriptValue *value, int32_t *result, Error *error) {
    int64_t number = value->integer;
    if (value->kind != SCRIPT_BOOLEAN && !script_integer(value, INT32_MIN, UINT32_MAX, &number, error)) {
        return false;
    }
    *result = (int32_t)(uint32_t)number;
    return true;
}

bool script_expr(const ScriptValue *value, const ExprScope *scope, Expr **result, Error *error) {
    if (!value) {
        return true;
    }
    char digits[16];
    const char *text = digits;
    int32_t number = 0;
    if (value->kind == SCRIPT_INTEGER || value->kind == SCRIPT_BOOLEAN ? !read_number(value, &number, error)
                                                                       : !script_text(value, &text, error)) {
        return false;
    }
    snprintf(digits, sizeof digits, "%d", number);
    *result = expr_compile(scope, text, error);
    return *result || SCRIPT_FAIL_IN(value, error);
}

static bool add_table(const ScriptValue *list, ExprScope *scope, Error *error) {
    int32_t *items = memory_new(list->count, sizeof *items, error);
    bool ok = items && script_check_list(list, 0, SIZE_MAX, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = read_number(&list->items[i], &items[i], error);
    }
    ok = ok &&
         (expr_scope_add_table(scope, list->name, items, list->count, error) || SCRIPT_FAIL_IN(list, error));
    free(items);
    return ok;
}

static bool add_variable(const ScriptValue *field, ExprScope *scope, Error *error) {
    if (field->kind == SCRIPT_TABLE) {
        return add_table(field, scope, error);
    }
    if (field->kind == SCRIPT_TEXT) {
        return expr_scope_add_formula(scope, field->name, field->text, error) || SCRIPT_FAIL_IN(field, error);
    }
    int32_t number = 0;
    return read_number(field, &number, error) &&
           (expr_scope_add_constant(scope, field->name, number, error) || SCRIPT_FAIL_IN(field, error));
}

bool script_variables(const ScriptValue *table, ExprScope *scope, Error *error) {
    if (!table || !script_check_map(table, error)) {
        return !table;
    }
    for (size_t i = 0; i < table->field_count; i++) {
        if (!add_variable(&table->fields[i], scope, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < table->field_count; i++) {
        const ScriptValue *field = &table->fields[i];
        if (field->kind == SCRIPT_TEXT && !expr_scope_check_formula(scope, field->name, error)) {
            return SCRIPT_FAIL_IN(field, error);
        }
    }
    return true;
}

// "P2 Left", "p2.left" and "P2Left" are the same button.
static bool same_button(Span word, const char *name) {
    const char *at = word.start;
    for (const char *end = at + word.length;; at++, name++) {
        while (at < end && strchr(" ._:-", *at)) {
            at++;
        }
        name += strspn(name, " ");
        if (at == end || *name == '\0' || tolower((unsigned char)*at) != tolower((unsigned char)*name)) {
            return at == end && *name == '\0';
        }
    }
}

static bool fail_button(Span word, const Machine *machine, Error *error) {
    const char *nearest = text_nearest(word, machine->button_names, INPUT_BUTTON_BITS);
    if (nearest) {
        return FAIL(error, "there is no button '%.*s'; did you mean '%s'?", SPAN_ARGS(word), nearest);
    }
    NameList names = {0};
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        const char *name = machine->button_names[bit];
        if (name && !(name[0] == 'P' && isdigit((unsigned char)name[1]))) {
            names_add(&names, name);
        }
    }
    return FAIL(error, "there is no button '%.*s'; there are %s, joined by +, and pad 2 has P2 in front",
                SPAN_ARGS(word), names_text(&names));
}

static bool add_button(Span word, const Machine *machine, Input *input, Error *error) {
    if (span_is(word, "Reset") || span_is(word, "Power")) {
        *input |= span_is(word, "Reset") ? INPUT_RESET : INPUT_POWER;
        return true;
    }
    const bool first_pad = word.length > 2 && span_is((Span){word.start, 2}, "P1");
    const Span name = first_pad ? (Span){word.start + 2, word.length - 2} : word;
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        if (machine->button_names[bit] && same_button(name, machine->button_names[bit])) {
            *input |= (Input)1 << bit;
            return true;
        }
    }
    return fail_button(word, machine, error);
}

bool buttons_parse(const char *text, const Machine *machine, Input *result, Error *error) {
    *result = 0;
    for (Span rest = span_trim(span_of(text)); rest.length > 0;) {
        if (!add_button(span_trim(span_cut(&rest, '+')), machine, result, error)) {
            return false;
        }
    }
    return true;
}

bool script_buttons(const ScriptValue *value, const Machine *machine, Input *result, Error *error) {
    const char *text = NULL;
    return !value || (script_text(value, &text, error) &&
                      (buttons_parse(text, machine, result, error) || SCRIPT_FAIL_IN(value, error)));
}

#define SET_MARKS "()[]|"

// One of the parts that + joins: a button, "(Left|Right)" or "[Left|Right]".
typedef struct {
    Span choices; // without the brackets
    size_t count;
    bool optional;
} ButtonSet;

// Moves `*text` past the set and its +.
static bool read_button_set(const char **text, ButtonSet *set, Error *error) {
    const char *start = *text + strspn(*text, " \t");
    const bool bracketed = *start == '(' || *start == '[';
    const size_t length = bracketed ? strcspn(start + 1, "()[]") : strcspn(start, "+" SET_MARKS);
    *set = (ButtonSet){{start + bracketed, length}, *start == '[' ? 2 : 1, *start == '['};
    const char *end = set->choices.start + length;
    if (bracketed && *end++ != (set->optional ? ']' : ')')) {
        return FAIL(error, "'%c' needs a '%c', with no other bracket before it", *start,
                    set->optional ? ']' : ')');
    }
    end += strspn(end, " \t");
    if (*end != '+' && *end != '\0') {
        return FAIL(error, "'%c' is out of place; write sets of buttons like \"(Left|Right) + [A]\"", *end);
    }
    for (size_t i = 0; i < length; i++) {
        set->count += set->choices.start[i] == '|';
    }
    *text = end + (*end == '+');
    return true;
}

static Span choose_buttons(ButtonSet set, size_t number) {
    Span choice = {"", 0};
    for (size_t i = set.optional; i <= number; i++) {
        choice = span_cut(&set.choices, '|');
    }
    return span_trim(choice);
}

bool script_combination(const ScriptValue *value, size_t number, char **buttons, bool *is_last,
                        Error *error) {
    const char *text = NULL;
    if (!script_text(value, &text, error)) {
        return false;
    }
    Buffer chosen = {0};
    *is_last = true;
    for (ButtonSet set; *text != '\0'; number /= set.count) {
        if (!read_button_set(&text, &set, error)) {
            buffer_free(&chosen);
            return SCRIPT_FAIL_IN(value, error);
        }
        const Span choice = choose_buttons(set, number % set.count);
        buffer_format(&chosen, "%s%.*s", chosen.size > 0 && choice.length > 0 ? "+" : "", SPAN_ARGS(choice));
        *is_last &= number % set.count == set.count - 1;
    }
    *buttons = buffer_ok(&chosen, error) ? memory_format(error, "%s", buffer_text(&chosen)) : NULL;
    buffer_free(&chosen);
    return *buttons != NULL;
}
