#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "base/text.h"

const char *call_word(const Call *call, size_t index) {
    return index < call->word_count ? call->words[index] : NULL;
}

const char *call_nth(const Call *call, const char *name, size_t index) {
    for (size_t i = 0; i < call->given_count; i++) {
        if (strcmp(call->given[i].option->name, name) == 0 && index-- == 0) {
            return call->given[i].value;
        }
    }
    return NULL;
}

const char *call_text(const Call *call, const char *name) {
    for (size_t i = call->given_count; i-- > 0;) {
        if (strcmp(call->given[i].option->name, name) == 0) {
            return call->given[i].value;
        }
    }
    return NULL;
}

bool call_flag(const Call *call, const char *name) {
    return call_text(call, name) != NULL;
}

bool call_require(const Call *call, const char *name, const char **value, Error *error) {
    *value = call_text(call, name);
    return *value || FAIL(error, "--%s is missing; see --help", name);
}

const Option *call_first_given(const Call *call, const Option *table) {
    while (table->name && !call_flag(call, table->name)) {
        table++;
    }
    return table->name ? table : NULL;
}

bool call_check_needs(const Call *call, const char *name, const char *needed, Error *error) {
    return !call_flag(call, name) || call_flag(call, needed) || FAIL(error, "--%s needs --%s", name, needed);
}

bool call_integer(const Call *call, const char *name, int64_t low, int64_t high, int64_t *value,
                  Error *error) {
    const char *text = call_text(call, name);
    return !text || text_integer(span_of(text), low, high, value, error) || FAIL_IN(error, "--%s", name);
}

bool call_size(const Call *call, const char *name, uint64_t *bytes, Error *error) {
    const char *text = call_text(call, name);
    return !text || text_size(span_of(text), bytes, error) || FAIL_IN(error, "--%s", name);
}

bool call_seconds(const Call *call, const char *name, double *seconds, Error *error) {
    const char *text = call_text(call, name);
    return !text || text_seconds(span_of(text), seconds, error) || FAIL_IN(error, "--%s", name);
}

bool call_choice(const Call *call, const char *name, const char *const *choices, size_t count, size_t *chosen,
                 Error *error) {
    const char *text = call_text(call, name);
    if (!text) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (span_is(span_of(text), choices[i])) {
            *chosen = i;
            return true;
        }
    }
    const NameList all = names_join(choices, count);
    return FAIL(error, "--%s: '%s' is not one of %s", name, text, names_text(&all));
}

Status print_json(json_t *object, Status status, Error *error) {
    if (!object) {
        error_set(error,
                  "cannot write the result as JSON: it holds text that is not UTF-8, or memory ran out");
        return STATUS_BAD_INPUT;
    }
    json_dumpf(object, stdout, JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(object);
    return status;
}

void print_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("frameshave: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
