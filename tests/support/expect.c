#include "support/expect.h"

#include <inttypes.h>

void check_says(Outcome outcome, int status, const char *part, const char *file, int line) {
    const char *said = format_text("%s%s", outcome.out, outcome.err);
    if (outcome.status != status) {
        fail_with(format_text("exit status %d, not %d: %s", outcome.status, status, said), file, line);
    }
    check_contains(said, part, file, line);
}

void check_stderr(Outcome outcome, int status, const char *part, const char *file, int line) {
    outcome.out = "";
    check_says(outcome, status, part, file, line);
}

const char *json_text_field(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    assert_present(text);
    return text;
}

const char *json_as_cell(const json_t *value) {
    assert_present(value);
    if (json_is_string(value)) {
        return json_string_value(value);
    }
    if (!json_is_array(value)) {
        return format_text(
            "%" PRId64, (int64_t)(json_is_boolean(value) ? json_is_true(value) : json_integer_value(value)));
    }
    const char *text = "-";
    for (size_t i = 0; i < json_array_size(value); i++) {
        text = format_text("%s%s%s", i > 0 ? text : "", i > 0 ? "," : "",
                           json_as_cell(json_array_get(value, i)));
    }
    return text;
}

void assert_columns(const json_t *object, const json_t *row, const char *const *columns) {
    for (; *columns; columns++) {
        const json_t *value = json_object_get(object, *columns);
        if (json_is_integer(value)) {
            assert_int_equal(json_integer_value(value), vector_number(row, *columns));
        } else {
            assert_string_equal(json_as_cell(value), vector_text(row, *columns));
        }
    }
}
