#include "support/vectors.h"

#include "base/memory.h"
#include "base/text.h"

enum { MOST_TABLES = 256 };

// They stay reachable, so the leak checker reports only the product's.
static const json_t **tables[MOST_TABLES];
static size_t table_count;

const json_t *const *vectors_load(const char *path) {
    Error error;
    const Buffer file = read_bytes(format_text(SOURCE_DIR "/tests/%s", path));
    Lines lines;
    Span header;
    assert_ok(lines_open(&lines, file.data, file.size, &error), error);
    assert_true(lines_next(&lines, &header) && table_count < MOST_TABLES);
    const json_t **rows = tables[table_count++] = memory_new(file.size, sizeof(json_t *), &error);
    assert_present(rows);
    for (Span line; lines_next(&lines, &line);) {
        json_t *row = json_object();
        for (Span names = header; names.length > 0;) {
            const Span name = span_cut(&names, '\t');
            const Span value = span_cut(&line, '\t');
            json_object_setn_new(row, name.start, name.length, json_stringn(value.start, value.length));
        }
        rows[lines.number - 2] = row;
    }
    assert_present(rows[0]);
    return tables[table_count - 1];
}

const char *vector_text(const json_t *row, const char *column) {
    const char *text = json_string_value(json_object_get(row, column));
    assert_present(text);
    return text;
}

int64_t vector_number(const json_t *row, const char *column) {
    Error error;
    int64_t number = 0;
    assert_ok(text_integer(span_of(vector_text(row, column)), INT64_MIN, INT64_MAX, &number, &error), error);
    return number;
}
