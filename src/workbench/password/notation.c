#include "workbench/password/notation.h"

#include <ctype.h>
#include <string.h>

#include "expr/token.h"
#include "workbench/password/shape.h"

enum { GRID_ROWS_LIMIT = 26, GRID_COLUMNS_LIMIT = 9 };

static bool add_symbol(Notation *notation, char symbol, int64_t value, const ScriptValue *place,
                       Error *error) {
    if (symbol <= ' ' || symbol > '~') {
        return SCRIPT_FAIL(place, error, "symbols must be visible ASCII characters; pick a stand-in");
    }
    if (notation->values[(uint8_t)symbol] >= 0) {
        return SCRIPT_FAIL(place, error, "the symbol '%c' is there twice", symbol);
    }
    notation->values[(uint8_t)symbol] = (int16_t)value;
    if (!notation->symbols[value]) {
        notation->symbols[value] = symbol;
    }
    return true;
}

static bool read_symbols(const ScriptValue *table, Notation *notation, Error *error) {
    const ScriptValue *source = script_field(table, "symbols");
    const ScriptValue *also = script_field(table, "also");
    const char *symbols = "";
    bool ok = script_require(table, "symbols", error) && script_text(source, &symbols, error) &&
              (*symbols || SCRIPT_FAIL(source, error, "it is empty")) && script_check_map(also, error);
    for (int64_t value = 0; ok && symbols[value]; value++) {
        ok = add_symbol(notation, symbols[value], value, source, error);
    }
    for (size_t i = 0; ok && also && i < also->field_count; i++) {
        const ScriptValue *extra = &also->fields[i];
        int64_t value = 0;
        ok = (strlen(extra->name) == 1 || SCRIPT_FAIL(extra, error, "a symbol is one character")) &&
             script_integer(extra, 0, CELL_VALUES - 1, &value, error) &&
             add_symbol(notation, extra->name[0], value, extra, error);
    }
    return ok;
}

// An alphabet that never tells two letters apart by their case takes either.
static void fold_case(Notation *notation) {
    int16_t *values = notation->values;
    for (int upper = 'A'; upper <= 'Z'; upper++) {
        if (values[upper] >= 0 && values[tolower(upper)] >= 0 && values[upper] != values[tolower(upper)]) {
            return;
        }
    }
    for (int upper = 'A'; upper <= 'Z'; upper++) {
        const int known = values[upper] >= 0 ? upper : tolower(upper);
        values[upper] = values[tolower(upper)] = values[known];
    }
}

static bool read_groups(const ScriptValue *list, Notation *notation, CellShape *shape, Error *error) {
    bool ok = script_check_list(list, 1, CELLS_LIMIT, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        int64_t size = 0;
        ok = script_integer(&list->items[i], 1, CELLS_LIMIT, &size, error) &&
             (shape->count + size <= CELLS_LIMIT ||
              SCRIPT_FAIL(list, error, "a password has at most %d symbols", CELLS_LIMIT));
        if (ok) {
            notation->gap_before[shape->count] = i > 0;
            shape->count += (uint32_t)size;
        }
    }
    return ok;
}

static bool read_alphabet(const ScriptValue *table, Notation *notation, CellShape *shape, Error *error) {
    static const char *const known[] = {"symbols", "groups", "also", "blank", NULL};
    const ScriptValue *source = script_field(table, "blank");
    const char *blank = "";
    if (!script_check_fields(table, known, error) || !read_symbols(table, notation, error) ||
        !script_require(table, "groups", error) ||
        !read_groups(script_field(table, "groups"), notation, shape, error) ||
        !script_text(source, &blank, error)) {
        return false;
    }
    fold_case(notation);
    notation->blank = blank[0];
    for (uint32_t cell = 0; cell < shape->count; cell++) {
        for (uint32_t value = 0; value < CELL_VALUES; value++) {
            if (notation->symbols[value]) {
                shape_allow(shape, cell, value);
            }
        }
    }
    return !source || (strlen(blank) == 1 && notation->values[(uint8_t)blank[0]] >= 0) ||
           SCRIPT_FAIL(source, error, "it must be one of the symbols");
}

static bool read_grid(const ScriptValue *table, Notation *notation, CellShape *shape, Error *error) {
    static const char *const known[] = {"rows", "columns", "dots", NULL};
    uint32_t rows = 1;
    if (!script_check_fields(table, known, error) || !script_require(table, "rows", error) ||
        !script_require(table, "columns", error) ||
        !script_unsigned(script_field(table, "rows"), 1, GRID_ROWS_LIMIT, &rows, error) ||
        !script_unsigned(script_field(table, "columns"), 1, GRID_COLUMNS_LIMIT, &notation->columns, error) ||
        !script_unsigned(script_field(table, "dots"), 1, rows * notation->columns, &notation->dots, error)) {
        return false;
    }
    if (rows * notation->columns > CELLS_LIMIT) {
        return SCRIPT_FAIL(table, error, "a grid has at most %d cells", CELLS_LIMIT);
    }
    for (; shape->count < rows * notation->columns; shape->count++) {
        shape_allow_bits(shape, shape->count, 1);
    }
    return true;
}

bool notation_read(const ScriptValue *root, Notation *notation, CellShape *shape, Error *error) {
    const ScriptValue *alphabet = script_field(root, "alphabet");
    const ScriptValue *grid = script_field(root, "grid");
    memset(notation->values, -1, sizeof notation->values);
    if (!alphabet == !grid) {
        return SCRIPT_FAIL(root, error, "a codec needs either an 'alphabet' or a 'grid'");
    }
    return grid ? read_grid(grid, notation, shape, error) : read_alphabet(alphabet, notation, shape, error);
}

// The length of the separator at `text`, or 0. Web pages leave no-break spaces in what is copied from them.
static size_t separator_at(const Notation *notation, const char *text) {
    if (strncmp(text, TOKEN_NO_BREAK_SPACE, 2) == 0) {
        return 2;
    }
    return *text && strchr(" \t\r\n-.,;/", *text) && notation->values[(uint8_t)*text] < 0;
}

static const char *skip_separators(const Notation *notation, const char *text) {
    for (size_t length = 0; (length = separator_at(notation, text)) > 0;) {
        text += length;
    }
    return text;
}

static bool parse_dots(const Notation *notation, uint32_t count, const char *text, PasswordCells *cells,
                       Error *error) {
    const uint32_t rows = count / notation->columns;
    for (text = skip_separators(notation, text); *text; text = skip_separators(notation, text + 1)) {
        const char *dot = text;
        const uint32_t row = (uint32_t)toupper((uint8_t)*text) - 'A';
        text = skip_separators(notation, text + 1);
        const uint32_t column = (uint32_t)*text - '1';
        if (row >= rows || column >= notation->columns) {
            return FAIL(error, "there is no dot at '%s'; write dots from A1 to %c%u", dot, 'A' + rows - 1,
                        notation->columns);
        }
        cells->at[row * notation->columns + column] = 1;
    }
    return true;
}

// Reads text that has one character for each symbol, with or without the gaps, and spaces for blanks.
static bool parse_in_place(const Notation *notation, uint32_t count, const char *text, PasswordCells *cells) {
    const bool gaps = strlen(text) > count;
    for (uint32_t cell = 0; cell < count; cell++, text++) {
        if (gaps && notation->gap_before[cell] && *text++ != ' ') {
            return false;
        }
        const int16_t value = notation->values[(uint8_t)(*text == ' ' ? notation->blank : *text)];
        if (value < 0) {
            return false;
        }
        cells->at[cell] = (uint8_t)value;
    }
    return *text == '\0';
}

static bool refuse_symbol(const Notation *notation, const char *at, uint32_t place, Error *error) {
    error_set(error, "symbol %u is '%.*s', which this game does not have; it has ", place,
              SPAN_ARGS(token_character(at)));
    for (int symbol = 0; symbol < CELL_VALUES; symbol++) {
        if (notation->values[symbol] >= 0 && notation->symbols[notation->values[symbol]] == (char)symbol) {
            error_set(error, "%s%c", error->text, symbol);
        }
    }
    return false;
}

bool notation_parse(const Codec *codec, const char *text, PasswordCells *cells, Error *error) {
    const Notation *notation = &codec->notation;
    const uint32_t count = codec->shapes[0].count;
    *cells = (PasswordCells){0};
    if (notation->columns > 0) {
        return parse_dots(notation, count, text, cells, error);
    }
    uint32_t found = 0;
    for (const char *at = skip_separators(notation, text); *at; at = skip_separators(notation, at + 1)) {
        if (notation->values[(uint8_t)*at] < 0) {
            return refuse_symbol(notation, at, found + 1, error);
        }
        cells->at[found++ % CELLS_LIMIT] = (uint8_t)notation->values[(uint8_t)*at];
    }
    if (found == count || parse_in_place(notation, count, text, cells)) {
        return true;
    }
    error_set(error, "a password has %u symbols, and this has %u", count, found);
    return notation->blank ? FAIL(error, "%s; write a blank as %c", error->text, notation->blank) : false;
}

bool notation_is_whole(const Codec *codec, const PasswordCells *cells) {
    uint32_t dots = 0;
    for (uint32_t cell = 0; codec->notation.dots > 0 && cell < codec->shapes[0].count; cell++) {
        dots += cells->at[cell];
    }
    return dots == codec->notation.dots;
}

PasswordText notation_write(const Codec *codec, const PasswordCells *cells, bool gaps) {
    const Notation *notation = &codec->notation;
    PasswordText result;
    char *next = result.text;
    for (uint32_t cell = 0; cell < codec->shapes[0].count; cell++) {
        const bool dot = notation->columns > 0 && cells->at[cell];
        if (dot ? next > result.text : gaps && notation->gap_before[cell]) {
            *next++ = ' ';
        }
        if (dot) {
            *next++ = (char)('A' + cell / notation->columns);
            *next++ = (char)('1' + cell % notation->columns);
        } else if (notation->columns == 0) {
            *next++ = notation->symbols[cells->at[cell]];
        }
    }
    *next = '\0';
    return result;
}
