#include "profile/symbols.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "expr/token.h"
#include "machine/nes/mapper.h"
#include "profile/formats/formats.h"

enum { SYMBOL_FILE_LIMIT = 64 << 20, LONGEST_NAME = 200 };

bool symbols_hex(Span text, int64_t *value, Error *error) {
    text = span_trim(text);
    const bool marked =
        text.length > 1 && (text.start[0] == '$' || tolower((unsigned char)text.start[1]) == 'x');
    char word[24];
    const int length = snprintf(word, sizeof word, "%s%.*s", marked ? "" : "$", SPAN_ARGS(text));
    return ((size_t)length < sizeof word && text_integer(span_of(word), 0, UINT32_MAX, value, error)) ||
           FAIL(error, "'%.*s' is not a hexadecimal address", (int)MIN(text.length, 40), text.start);
}

bool symbols_next_line(Lines *lines, Span *line) {
    while (lines_next(lines, line)) {
        *line = span_trim(*line);
        if (line->length > 0) {
            return true;
        }
    }
    return false;
}

Span symbols_next_word(Span *line) {
    *line = span_trim(*line);
    Span word = {line->start, 0};
    while (word.length < line->length && !isspace((unsigned char)word.start[word.length])) {
        word.length++;
    }
    *line = span_trim((Span){line->start + word.length, line->length - word.length});
    return word;
}

void symbols_leave_out(Symbols *symbols, const char *path, const Lines *lines, const char *why) {
    warnings_add(&symbols->warnings, path, "line %zu is left out: %s", lines->number, why);
}

// "Player X (low)" becomes Player_X_low, and a local label such as @loop becomes _loop.
static void make_identifier(Span text, bool has_fields, Buffer *name) {
    bool gap = false;
    for (size_t i = 0; i < text.length && name->size < LONGEST_NAME; i++) {
        const uint8_t letter = text.start[i] == '@' ? '_' : (uint8_t)text.start[i];
        const bool before_field = has_fields && letter == '.' && name->size > 0 &&
                                  name->size + 1 < LONGEST_NAME && i + 1 < text.length &&
                                  token_is_letter(text.start[i + 1]);
        if (!isalnum(letter) && letter != '_' && !before_field) {
            gap = true;
            continue;
        }
        if (name->size > 0 ? gap : isdigit(letter)) {
            buffer_append_byte(name, '_');
        }
        buffer_append_byte(name, letter);
        gap = false;
    }
    if (token_is_keyword(span_of(buffer_text(name)))) {
        buffer_append_byte(name, '_');
    }
}

// Adds the address, and then the offset, to a name that is taken. False if the set has this very symbol.
static bool make_unique(const Symbols *symbols, const Symbol *symbol, Buffer *name) {
    const Symbol *taken = symbols_find(symbols, buffer_text(name));
    for (int round = 0; taken && !name->failed; round++) {
        if (taken->address == symbol->address && taken->rom_offset == symbol->rom_offset) {
            return false;
        }
        const bool by_address =
            symbol->rom_offset == SYMBOL_NOWHERE || (round == 0 && symbol->address != SYMBOL_NOWHERE);
        buffer_format(name, "_%04" PRIX64, by_address ? symbol->address : symbol->rom_offset);
        taken = symbols_find(symbols, buffer_text(name));
    }
    return true;
}

static bool index_name(Symbols *symbols, const char *name, Error *error) {
    symbols->places = symbols->places ? symbols->places : json_object();
    return name[0] == '\0' ||
           json_object_set_new(symbols->places, name, json_integer((json_int_t)symbols->count)) == 0 ||
           FAIL(error, "out of memory");
}

bool symbols_add(Symbols *symbols, Symbol symbol, Span name, Span comment, Error *error) {
    Buffer identifier = {0};
    make_identifier(name, symbol.has_fields, &identifier);
    if (!make_unique(symbols, &symbol, &identifier)) {
        buffer_free(&identifier);
        return true;
    }
    symbol.local |= memchr(name.start, '@', name.length) != NULL;
    comment = span_trim(comment);
    comment.length = span_is(comment, buffer_text(&identifier)) ? 0 : comment.length;
    symbol.name = memory_format(error, "%s", buffer_text(&identifier));
    symbol.comment = memory_format(error, "%.*s", SPAN_ARGS(comment));
    const bool added =
        buffer_ok(&identifier, error) && symbol.name && symbol.comment &&
        memory_reserve(&symbols->items, &symbols->capacity, symbols->count + 1, sizeof symbol, error) &&
        index_name(symbols, symbol.name, error);
    buffer_free(&identifier);
    if (added) {
        symbols->items[symbols->count++] = symbol;
    } else {
        free(symbol.name);
        free(symbol.comment);
    }
    return added;
}

static SymbolReader *reader_for(const char *path) {
    return path_has_extension(path, ".wch")   ? symbols_read_wch
           : path_has_extension(path, ".nl")  ? symbols_read_nl
           : path_has_extension(path, ".mlb") ? symbols_read_mlb
           : path_has_extension(path, ".dbg") ? symbols_read_dbg
                                              : symbols_read_labels;
}

bool symbols_parse(Symbols *symbols, const char *path, const void *bytes, size_t size, Error *error) {
    Lines lines;
    if (!lines_open(&lines, bytes, size, error)) {
        return FAIL_IN(error, "%s", path);
    }
    const size_t before = symbols->count;
    if (!reader_for(path)(symbols, path, &lines, error)) {
        return FAIL_IN(error, "%s:%zu", path, MAX(lines.number, 1));
    }
    if (symbols->count == before) {
        warnings_add(&symbols->warnings, path, "it adds no symbols");
    }
    return true;
}

bool symbols_load(Symbols *symbols, const char *path, Error *error) {
    Buffer contents = {0};
    const bool loaded = file_read(path, SYMBOL_FILE_LIMIT, &contents, error) &&
                        symbols_parse(symbols, path, contents.data, contents.size, error);
    buffer_free(&contents);
    return loaded;
}

void symbols_free(Symbols *symbols) {
    for (size_t i = 0; i < symbols->count; i++) {
        free(symbols->items[i].name);
        free(symbols->items[i].comment);
    }
    free(symbols->items);
    json_decref(symbols->places);
    buffer_free(&symbols->warnings);
    *symbols = (Symbols){0};
}

void symbols_place(Symbols *symbols, const Rom *rom) {
    const Mapper *mapper = mapper_find(rom->mapper);
    // This much of the end of PRG stays at the end of the address space.
    const int64_t fixed = mapper ? MIN(rom->prg_size, mapper->fixed_banks * mapper->bank_size) : 0;
    const int64_t shift = 0x10000 - (int64_t)rom->prg_size;
    for (Symbol *symbol = symbols->items; symbol && symbol < symbols->items + symbols->count; symbol++) {
        if (symbol->address == SYMBOL_NOWHERE && symbol->rom_offset >= rom->prg_size - fixed &&
            symbol->rom_offset < rom->prg_size) {
            symbol->address = symbol->rom_offset + shift;
        } else if (symbol->rom_offset == SYMBOL_NOWHERE && symbol->address >= 0x10000 - fixed &&
                   symbol->address < 0x10000) {
            symbol->rom_offset = symbol->address - shift;
        }
    }
}

const Symbol *symbols_find(const Symbols *symbols, const char *name) {
    const json_t *place = json_object_get(symbols->places, name);
    return place ? &symbols->items[json_integer_value(place)] : NULL;
}

const Symbol *symbols_at(const Symbols *symbols, uint32_t address) {
    const Symbol *best = NULL;
    for (size_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        const bool covers =
            symbol->address != SYMBOL_NOWHERE && (uint64_t)(address - symbol->address) < symbol->size;
        if (covers && symbol->name[0] != '\0' && !symbol->equate &&
            (!best || symbol->address > best->address)) {
            best = symbol;
        }
    }
    return best;
}

void symbols_append_name(const Symbols *symbols, uint32_t address, Buffer *name) {
    const Symbol *symbol = symbols_at(symbols, address);
    if (symbol) {
        buffer_append_text(name, symbol->name);
    }
    if (symbol && symbol->address != address) {
        buffer_format(name, "+%" PRId64, address - symbol->address);
    }
}

ExprScope *symbols_scope(const Symbols *symbols, Error *error) {
    ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY, error);
    for (size_t i = 0; scope && i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        if (symbol->name[0] == '\0' || symbol->address == SYMBOL_NOWHERE) {
            continue;
        }
        if (!expr_scope_add_symbol(scope, symbol->name, (uint32_t)symbol->address, symbol->size, symbol->type,
                                   error)) {
            expr_scope_free(scope);
            return NULL;
        }
        expr_scope_set_rom_offset(scope, symbol->name, (int32_t)symbol->rom_offset);
    }
    return scope;
}
