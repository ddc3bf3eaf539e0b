#include "workbench/ram/watch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/memory.h"
#include "expr/token.h"
#include "expr/tree.h"
#include "movie/replay.h"

enum { VALUE_LIMIT = 1 << 28, WATCH_LIMIT = 4096, CELL_SIZE = 24 };

static Expr *compile_watch(const char *text, const ExprScope *scope, Error *error) {
    Expr *expr = expr_compile(scope, text, error);
    int32_t address = 0;
    if (!expr || !expr_is_constant(expr, &address)) {
        return expr;
    }
    char byte[CELL_SIZE];
    snprintf(byte, sizeof byte, "u8[%d]", address);
    expr_free(expr);
    return expr_compile(scope, byte, error);
}

bool watches_add(Watches *watches, const char *text, const ExprScope *scope, Error *error) {
    if (watches->count == WATCH_LIMIT) {
        return FAIL(error, "at most %d values can be watched", WATCH_LIMIT);
    }
    if (!memory_reserve(&watches->items, &watches->capacity, watches->count + 1, sizeof(Watch), error)) {
        return false;
    }
    const Span first = token_first(text);
    const Span second = token_next(first);
    const bool named = token_is_name(first) && token_is(second, "=");
    Watch *watch = &watches->items[watches->count++];
    *watch =
        (Watch){.name = memory_format(error, "%.*s", SPAN_ARGS(named ? first : span_trim(span_of(text)))),
                .expr = compile_watch(named ? second.start + 1 : text, scope, error)};
    if (!watch->name || !watch->expr) {
        return false;
    }
    const ExprNode *root = &watch->expr->nodes[watch->expr->root];
    watch->plain = root->kind == EXPR_LOAD && watch->expr->nodes[root->a].kind == EXPR_CONSTANT;
    watch->address = (uint32_t)watch->expr->nodes[root->a].number;
    watch->type = root->type;
    return true;
}

bool watches_add_symbols(Watches *watches, const Symbols *symbols, const ExprScope *scope,
                         const Machine *machine, Error *error) {
    for (size_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        const bool variable = symbol->name[0] != '\0' && !symbol->equate &&
                              symbol->address != SYMBOL_NOWHERE &&
                              machine_row(machine, (uint32_t)symbol->address) != NO_ROW;
        if (variable && !watches_add(watches, symbol->name, scope, error)) {
            return false;
        }
    }
    return true;
}

bool watches_as_symbols(const Watches *watches, Symbols *list, Error *error) {
    bool ok = true;
    for (const Watch *watch = watches->items; ok && watch < watches->items + watches->count; watch++) {
        ok = watch->plain
                 ? symbols_add(list, symbol_in_ram(watch->address, watch->type), span_of(watch->name),
                               span_of(""), error)
                 : FAIL(error, "'%s' is a formula, and a .wch file holds only addresses", watch->name);
    }
    return ok;
}

void watches_free(Watches *watches) {
    for (size_t i = 0; i < watches->count; i++) {
        free(watches->items[i].name);
        expr_free(watches->items[i].expr);
    }
    free(watches->items);
    free(watches->values);
    *watches = (Watches){0};
}

static bool record_frame(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result;
    (void)error;
    Watches *watches = context;
    const ExprContext now = {.machine = machine, .values = &(ExprValue){.all = (int32_t)frame}};
    for (size_t i = 0; frame >= watches->first_frame && i < watches->count; i++) {
        watches->values[(frame - watches->first_frame) * watches->count + i] =
            expr_lane_number(watches->items[i].expr, &now, 0);
    }
    return true;
}

bool watches_record(Watches *watches, Machine *machine, const Movie *movie, size_t first, size_t last,
                    Error *error) {
    watches->first_frame = first;
    watches->frames = last - first + 1;
    if (watches->frames * watches->count > VALUE_LIMIT) {
        return FAIL(error, "that is more than %d values; watch fewer, or fewer frames", VALUE_LIMIT);
    }
    for (size_t i = 0; i < watches->count; i++) {
        if (!expr_check_reads(watches->items[i].expr, machine, error)) {
            return false;
        }
    }
    watches->values = memory_new(watches->frames * watches->count, sizeof *watches->values, error);
    return watches->values && replay_run(machine, movie, last + 1, record_frame, watches, error);
}

bool watches_changed(const Watches *watches, size_t row) {
    const int64_t *values = watches->values + row * watches->count;
    return row == 0 || memcmp(values, values - watches->count, watches->count * sizeof *values) != 0;
}

void watches_extremes(const Watches *watches, size_t column, size_t first_row, size_t end_row, int64_t *low,
                      int64_t *high) {
    *low = *high = watches_value(watches, first_row, column);
    for (size_t row = first_row + 1; row < end_row; row++) {
        const int64_t value = watches_value(watches, row, column);
        *low = MIN(*low, value);
        *high = MAX(*high, value);
    }
}

// Tables run to millions of cells, where printf would take longer than the game does.
static Span spell(int64_t value, bool hex, char cell[CELL_SIZE]) {
    char *const end = cell + CELL_SIZE;
    char *at = end;
    uint64_t rest = (uint64_t)imaxabs(value);
    do {
        *--at = "0123456789ABCDEF"[hex ? rest % 16 : rest % 10];
        rest = hex ? rest / 16 : rest / 10;
    } while (rest > 0 || (hex && (end - at) % 2 != 0));
    if (hex) {
        *--at = '$';
    }
    if (value < 0) {
        *--at = '-';
    }
    return (Span){at, (size_t)(end - at)};
}

// Each cell of a table is padded to its width; a CSV has widths of 0.
static void append_cell(Buffer *line, Span text, size_t width, bool comma) {
    const size_t padding = comma ? 1 : MAX(width, text.length) - text.length;
    uint8_t *room = buffer_extend(line, padding + text.length);
    if (room) {
        memset(room, comma ? ',' : ' ', padding);
        memcpy(room + padding, text.start, text.length);
    }
}

static size_t column_width(const Watches *watches, size_t column, bool hex) {
    char cell[CELL_SIZE];
    int64_t low = 0;
    int64_t high = 0;
    watches_extremes(watches, column, 0, watches->frames, &low, &high);
    const size_t numbers = MAX(spell(low, hex, cell).length, spell(high, hex, cell).length);
    return 2 + MAX(numbers, strlen(watches->items[column].name));
}

static void end_line(Buffer *line, FILE *stream) {
    buffer_append_byte(line, '\n');
    fwrite(buffer_text(line), 1, line->size, stream);
    buffer_truncate(line, 0);
}

void watches_write(const Watches *watches, WatchLayout layout, FILE *stream) {
    char cell[CELL_SIZE];
    size_t widths[WATCH_LIMIT] = {0};
    const size_t last_frame = watches->first_frame + watches->frames - 1;
    const size_t frame_width =
        layout.csv ? 0 : MAX(strlen("frame"), spell((int64_t)last_frame, false, cell).length);
    Buffer line = {0};
    append_cell(&line, span_of("frame"), frame_width, false);
    for (size_t i = 0; i < watches->count; i++) {
        if (layout.csv) {
            buffer_append_byte(&line, ',');
            csv_append_text(&line, watches->items[i].name);
        } else {
            widths[i] = column_width(watches, i, layout.hex);
            append_cell(&line, span_of(watches->items[i].name), widths[i], false);
        }
    }
    end_line(&line, stream);
    for (size_t row = 0; row < watches->frames; row++) {
        if (layout.changes_only && !watches_changed(watches, row)) {
            continue;
        }
        append_cell(&line, spell((int64_t)(watches->first_frame + row), false, cell), frame_width, false);
        for (size_t i = 0; i < watches->count; i++) {
            append_cell(&line, spell(watches_value(watches, row, i), layout.hex, cell), widths[i],
                        layout.csv);
        }
        end_line(&line, stream);
    }
    buffer_free(&line);
}
