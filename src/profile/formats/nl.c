// FCEUX's name lists: "$C000#name#comment", or "$0300/10#name#" for an array of 0x10 bytes. A line that
// begins with a backslash goes on with the comment.
#include <string.h>

#include "base/file.h"
#include "profile/formats/formats.h"

// FCEUX counts in these, whatever the mapper's own bank size.
enum { BANK_SIZE = 0x4000, FIRST_ROM_ADDRESS = 0x8000 };

// From a name such as game.nes.1F.nl; SYMBOL_NOWHERE for game.nes.ram.nl.
static int64_t bank_of(const char *path) {
    const char *name = path_name(path);
    const char *end = name + strlen(name) - strlen(".nl");
    const char *start = end;
    while (start > name && start[-1] != '.') {
        start--;
    }
    Error not_a_bank;
    int64_t bank = 0;
    return start > name && symbols_hex((Span){start, (size_t)(end - start)}, &bank, &not_a_bank)
               ? bank
               : SYMBOL_NOWHERE;
}

static bool read_place(Span place, int64_t bank, Symbol *symbol, Error *error) {
    int64_t size = 1;
    if (!symbols_hex(span_cut(&place, '/'), &symbol->address, error) ||
        (place.length > 0 && !symbols_hex(place, &size, error))) {
        return false;
    }
    symbol->size = size > 0 ? (uint32_t)size : 1;
    if (bank != SYMBOL_NOWHERE && symbol->address >= FIRST_ROM_ADDRESS) {
        symbol->rom_offset = bank * BANK_SIZE + symbol->address % BANK_SIZE;
    }
    return true;
}

static void read_comment(Span first, Lines *lines, Buffer *comment) {
    buffer_append(comment, first.start, first.length);
    Lines ahead = *lines;
    for (Span line; lines_next(&ahead, &line) && line.length > 0 && line.start[0] == '\\'; *lines = ahead) {
        buffer_format(comment, "\n%.*s", (int)line.length - 1, line.start + 1);
    }
}

bool symbols_read_nl(Symbols *symbols, const char *path, Lines *lines, Error *error) {
    const int64_t bank = bank_of(path);
    for (Span line; symbols_next_line(lines, &line);) {
        Symbol symbol = symbol_at(0);
        if (!memchr(line.start, '#', line.length)) {
            return FAIL(error, "a line must look like $C000#name#comment");
        }
        if (!read_place(span_cut(&line, '#'), bank, &symbol, error)) {
            return false;
        }
        const Span name = span_cut(&line, '#');
        Buffer comment = {0};
        read_comment(line, lines, &comment);
        const bool added = buffer_ok(&comment, error) &&
                           symbols_add(symbols, symbol, name, span_of(buffer_text(&comment)), error);
        buffer_free(&comment);
        if (!added) {
            return false;
        }
    }
    return true;
}
