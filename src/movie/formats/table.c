// A program's inputs as a CSV table, for people to read and to enter in another tool: a column for each
// button and a row for each frame.
#include "base/csv.h"
#include "movie/formats/formats.h"

static Span cut_cell(Span *line, char separator) {
    Span cell = span_trim(span_cut(line, separator));
    const bool quoted = cell.length >= 2 && cell.start[0] == '"' && cell.start[cell.length - 1] == '"';
    return quoted ? (Span){cell.start + 1, cell.length - 2} : cell;
}

static bool read_row(Movie *movie, Span line, char separator, Error *error) {
    static const char *const released[] = {"", "0", "."};
    static const char *const held[] = {"1", "x"};
    int64_t frame = 0;
    if (!text_integer(cut_cell(&line, separator), 0, INT32_MAX, &frame, error)) {
        return false;
    }
    if ((size_t)frame != movie->frames) {
        return FAIL(error, "frame %zu must come here; give every frame a row, from 0", movie->frames);
    }
    Input input = 0;
    for (size_t bit = 0; line.length > 0; bit++) {
        const Span cell = cut_cell(&line, separator);
        if (span_is_any(cell, released, COUNT_OF(released))) {
            continue;
        }
        if (bit >= INPUT_BUTTON_BITS || !movie->buttons[bit][0] || !span_is_any(cell, held, COUNT_OF(held))) {
            return FAIL(error, "column %zu: mark a held button with X, under its name", bit + 2);
        }
        input |= (Input)1 << bit;
    }
    return movie_append(movie, &input, 1, error);
}

bool table_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    Lines lines;
    Span line = span_of("");
    if (!lines_open(&lines, bytes, size, error)) {
        return false;
    }
    while (span_trim(line).length == 0 && lines_next(&lines, &line)) {
    }
    const char separator = memchr(line.start, ';', line.length)    ? ';'
                           : memchr(line.start, '\t', line.length) ? '\t'
                                                                   : ',';
    if (!span_is(cut_cell(&line, separator), "frame")) {
        return FAIL(error, "a table of inputs begins with a line such as frame,Left,Right");
    }
    movie_name_set(movie->system, span_of(MOVIE_PROGRAM_SYSTEM));
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        movie_name_set(movie->buttons[bit], cut_cell(&line, separator));
    }
    while (lines_next(&lines, &line)) {
        if (span_trim(line).length > 0 && !read_row(movie, line, separator, error)) {
            return FAIL_IN(error, "line %zu", lines.number);
        }
    }
    return true;
}

bool table_write(const Movie *movie, Buffer *bytes, Error *error) {
    Input named = 0;
    buffer_append_text(bytes, "frame");
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        if (movie->buttons[bit][0]) {
            named |= (Input)1 << bit;
            buffer_append_byte(bytes, ',');
            csv_append_text(bytes, movie->buttons[bit]);
        }
    }
    for (size_t frame = 0; frame < movie->frames; frame++) {
        buffer_format(bytes, "\n%zu", frame);
        for (Input left = named; left; left &= left - 1) {
            buffer_append_text(bytes, movie->inputs[frame] & left & -left ? ",X" : ",");
        }
    }
    buffer_append_byte(bytes, '\n');
    return buffer_ok(bytes, error);
}
