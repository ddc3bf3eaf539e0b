#include "workbench/rng/samples.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/memory.h"
#include "movie/replay.h"
#include "workbench/rng/generator.h"

enum { LOG_SIZE_LIMIT = 1 << 30 };

bool rng_samples_add(RngSamples *samples, uint64_t value, Error *error) {
    if (samples->count == SAMPLES_LIMIT) {
        return FAIL(error, "there are more than %d values", SAMPLES_LIMIT);
    }
    if (!memory_reserve(&samples->at, &samples->capacity, samples->count + 1, sizeof value, error)) {
        return false;
    }
    samples->at[samples->count++] = value;
    return true;
}

static bool add_text(RngSamples *samples, Span text, Error *error) {
    __int128 value = 0;
    return generator_parse_count(csv_whole(text), &value, error) &&
           ((value >= INT32_MIN && value <= UINT64_MAX) ||
            FAIL(error, "%.*s is out of range for a state", SPAN_ARGS(text))) &&
           rng_samples_add(samples, value < 0 ? (uint32_t)value : (uint64_t)value, error);
}

bool rng_samples_parse(RngSamples *samples, Span text, Error *error) {
    bool ok = true;
    while (ok && text.length > 0) {
        const Span cell = csv_cut(&text, ",; \t");
        ok = cell.length == 0 || add_text(samples, cell, error);
    }
    return ok;
}

typedef struct {
    const char *separator; // NULL if there is no such header
    size_t index;
} Column;

// Leaves `lines` after the header, which may have a title above it.
static Column find_column(Lines *lines, const char *name) {
    static const char *const separators[] = {",", ";", "\t"};
    for (Span line; lines_next(lines, &line);) {
        for (size_t i = 0; i < COUNT_OF(separators); i++) {
            Span rest = line;
            for (size_t index = 0; rest.length > 0; index++) {
                if (span_is(csv_cut(&rest, separators[i]), name)) {
                    return (Column){separators[i], index};
                }
            }
        }
    }
    return (Column){0};
}

// Several numbers on each of several lines could be a list, or a table that has lost its header.
static bool read_list_line(RngSamples *samples, Span line, const char *name, size_t *lines_read,
                           Error *error) {
    const size_t before = samples->count;
    if (!rng_samples_parse(samples, line, error)) {
        return before > 0
                   ? false
                   : FAIL(error, "%s; or, for a table, there is no column '%s': name one with --column",
                          error->text, name);
    }
    *lines_read += samples->count > before;
    return *lines_read <= 1 || samples->count == *lines_read ||
           FAIL(error, "this looks like a table; give it a header line that names the column '%s'", name);
}

static bool read_log(RngSamples *samples, const char *path, Lines lines, const char *name, Error *error) {
    Lines rows = lines;
    const Column column = find_column(&rows, name);
    size_t lines_read = 0;
    rows = column.separator ? rows : lines;
    for (Span line; lines_next(&rows, &line);) {
        Span cell = span_trim(line);
        // A row may start with a spreadsheet's "#N/A", so in a table a comment needs a space.
        const bool comment = cell.length > 0 && cell.start[0] == '#' &&
                             (!column.separator || (cell.length > 1 && cell.start[1] == ' '));
        for (size_t index = 0; column.separator && index <= column.index; index++) {
            cell = csv_cut(&line, column.separator);
        }
        const bool skipped = comment || cell.length == 0 ||
                             span_is(cell, name); // a log that is appended to repeats its header
        if (!skipped && !(column.separator ? add_text(samples, cell, error)
                                           : read_list_line(samples, cell, name, &lines_read, error))) {
            return FAIL_IN(error, "%s:%zu", path, rows.number);
        }
    }
    return samples->count > 0 || FAIL(error, "%s: it holds no states", path);
}

bool rng_samples_load(RngSamples *samples, const char *path, const char *column, Error *error) {
    Buffer contents = {0};
    Lines lines;
    const bool ok = file_read(path, LOG_SIZE_LIMIT, &contents, error) &&
                    (lines_open(&lines, contents.data, contents.size, error) || FAIL_IN(error, "%s", path)) &&
                    read_log(samples, path, lines, column, error);
    buffer_free(&contents);
    return ok;
}

typedef struct {
    RngSamples *samples;
    const Expr *high, *low;
} StateWatch;

static bool take_sample(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)frame, (void)result;
    const StateWatch *watch = context;
    const ExprContext now = {.machine = machine};
    const uint64_t high = watch->high ? (uint32_t)expr_value(watch->high, &now) : 0;
    return rng_samples_add(watch->samples, high << 32 | (uint32_t)expr_value(watch->low, &now), error);
}

bool rng_samples_watch(RngSamples *samples, const Game *game, size_t frames, const Expr *high,
                       const Expr *low, Error *error) {
    Machine *machine = replay_open(&game->spec, error);
    if (!machine) {
        return false;
    }
    const bool ok =
        expr_check_reads(high, machine, error) && expr_check_reads(low, machine, error) &&
        replay_run(machine, &game->movie, frames, take_sample, &(StateWatch){samples, high, low}, error);
    machine_close(machine);
    return ok;
}
