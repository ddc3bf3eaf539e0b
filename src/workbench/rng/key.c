#include "workbench/rng/key.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHOICES_LIMIT = 256 };

bool key_read(const ScriptValue *source, EventKey *key, Error *error) {
    static const char *const known[] = {"min", "max", "default", "choices", "list", "into", NULL};
    *key = (EventKey){.source = source,
                      .name = source->name,
                      .variable = source->name,
                      .high = INT32_MAX,
                      .choices = script_field(source, "choices"),
                      .has_default = script_field(source, "default") != NULL};
    bool ok = script_check_fields(source, known, error) &&
              script_integer(script_field(source, "min"), INT32_MIN, INT32_MAX, &key->low, error) &&
              script_integer(script_field(source, "max"), key->low, INT32_MAX, &key->high, error) &&
              script_integer(script_field(source, "default"), INT32_MIN, INT32_MAX, &key->preset, error) &&
              script_boolean(script_field(source, "list"), &key->list, error) &&
              script_text(script_field(source, "into"), &key->variable, error) &&
              script_check_list(key->choices, 1, CHOICES_LIMIT, error);
    for (size_t i = 0; ok && key->choices && i < key->choices->count; i++) {
        const char *choice = NULL;
        ok = script_text(&key->choices->items[i], &choice, error);
    }
    return ok;
}

// Lua reads an unquoted 1.0 as 1, so a choice that is a number matches by its value too.
static bool is_choice(Span text, const char *choice) {
    char typed[32];
    snprintf(typed, sizeof typed, "%.*s", SPAN_ARGS(text));
    char *ends[2];
    const bool equal = strtod(typed, &ends[0]) == strtod(choice, &ends[1]);
    return span_is(text, choice) || (equal && text.length > 0 && *ends[0] == '\0' && *ends[1] == '\0');
}

static bool end_with_form(const EventKey *key, Error *error) {
    Buffer form = {0};
    key_describe(key, &form);
    error_set(error, "%s %s", error->text, buffer_text(&form));
    buffer_free(&form);
    return false;
}

bool key_parse(const EventKey *key, Span text, int64_t *value, Error *error) {
    text = span_trim(text);
    if (!key->choices) {
        *value = span_is(text, "true") || span_is(text, "yes");
        const bool truth =
            key->low == 0 && key->high == 1 && (*value || span_is(text, "false") || span_is(text, "no"));
        return truth || text_integer(text, key->low, key->high, value, error) ||
               FAIL_IN(error, "%s", key->name);
    }
    for (*value = 0; (size_t)*value < key->choices->count; ++*value) {
        if (is_choice(text, key->choices->items[*value].text)) {
            return true;
        }
    }
    error_set(error, "%s cannot be '%.*s'; give", key->name, SPAN_ARGS(text));
    return end_with_form(key, error);
}

bool key_fail_missing(const EventKey *key, Error *error) {
    error_set(error, "it needs");
    return end_with_form(key, error);
}

void key_describe(const EventKey *key, Buffer *text) {
    buffer_format(text, "%s=", key->name);
    for (size_t i = 0; key->choices && i < key->choices->count; i++) {
        buffer_format(text, "%s%s", i > 0 ? "|" : "", key->choices->items[i].text);
    }
    if (!key->choices) {
        buffer_format(text, "%" PRId64 "..%" PRId64, key->low, key->high);
    }
    if (key->list) {
        buffer_append_text(text, ",...");
    } else if (key->has_default && !key->choices && key->preset >= key->low && key->preset <= key->high) {
        buffer_format(text, " (%" PRId64 ")", key->preset);
    }
}
