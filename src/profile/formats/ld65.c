// The debug files that the ld65 linker writes with --dbgfile.
#include <stdlib.h>

#include "base/memory.h"
#include "profile/formats/formats.h"

enum { SEGMENT_LIMIT = 1 << 16, FIRST_CARTRIDGE_ADDRESS = 0x6000 };

// The value of `key` in key=value,key="value"; empty if it is absent.
static Span attribute(Span list, const char *key) {
    while (list.length > 0) {
        const Span name = span_trim(span_cut(&list, '='));
        const bool quoted = list.length > 0 && list.start[0] == '"';
        if (quoted) {
            span_cut(&list, '"');
        }
        const Span value = span_cut(&list, quoted ? '"' : ',');
        if (span_is(name, key)) {
            return value;
        }
        if (quoted) {
            span_cut(&list, ',');
        }
    }
    return span_of("");
}

// Leaves the number alone if the key is absent.
static bool read_number(Span list, const char *key, int64_t high, int64_t *number, Error *error) {
    const Span text = attribute(list, key);
    return text.length == 0 || text_integer(text, 0, high, number, error);
}

typedef struct {
    int64_t start;
    int64_t file_offset; // 0 if it is not in the file
    bool unseen;         // the header or CHR, which the CPU cannot address
} Segment;

static bool read_segment(Span list, Segment *segments, Error *error) {
    int64_t id = 0;
    Segment segment = {0};
    if (!read_number(list, "id", SEGMENT_LIMIT - 1, &id, error) ||
        !read_number(list, "start", UINT32_MAX, &segment.start, error) ||
        !read_number(list, "ooffs", UINT32_MAX, &segment.file_offset, error)) {
        return false;
    }
    segment.unseen =
        attribute(list, "ooffs").length > 0 && segment.start == 0 && span_is(attribute(list, "type"), "ro");
    segments[id] = segment;
    return true;
}

static bool read_symbol(Symbols *symbols, Span list, const Segment *segments, Error *error) {
    Symbol symbol = symbol_at(SYMBOL_NOWHERE);
    int64_t id = SEGMENT_LIMIT;
    int64_t size = 1;
    if (!read_number(list, "val", INT64_MAX, &symbol.address, error) ||
        !read_number(list, "seg", SEGMENT_LIMIT - 1, &id, error) ||
        !read_number(list, "size", UINT32_MAX, &size, error)) {
        return false;
    }
    if (symbol.address == SYMBOL_NOWHERE && !span_is(attribute(list, "type"), "imp")) {
        return FAIL(error, "this symbol is not an import, but has no val=");
    }
    const Segment *segment = &segments[id];
    if (symbol.address == SYMBOL_NOWHERE || symbol.address > UINT32_MAX || segment->unseen) {
        return true;
    }
    symbol.size = (uint32_t)MAX(size, 1);
    symbol.equate = id == SEGMENT_LIMIT;
    if (segment->file_offset >= ROM_HEADER_SIZE &&
        symbol.address >= MAX(segment->start, FIRST_CARTRIDGE_ADDRESS)) {
        symbol.rom_offset = symbol.address - segment->start + segment->file_offset - ROM_HEADER_SIZE;
    }
    return symbols_add(symbols, symbol, attribute(list, "name"), span_of(""), error);
}

// Segments come before symbols in the file.
bool symbols_read_dbg(Symbols *symbols, const char *path, Lines *lines, Error *error) {
    static const char *const unneeded[] = {"csym", "file",  "info", "lib", "line",
                                           "mod",  "scope", "span", "type"};
    Span line;
    if (!symbols_next_line(lines, &line) || !span_is(symbols_next_word(&line), "version") ||
        !span_is(attribute(line, "major"), "2")) {
        return FAIL(error, "this is not version 2 of ld65's debug format; link with cc65 2.14 or later");
    }
    Segment *segments = memory_new(SEGMENT_LIMIT + 1, sizeof *segments, error); // the last stands for none
    bool ok = segments != NULL;
    while (ok && symbols_next_line(lines, &line)) {
        const Span kind = symbols_next_word(&line);
        if (span_is(kind, "seg")) {
            ok = read_segment(line, segments, error);
        } else if (span_is(kind, "sym")) {
            ok = read_symbol(symbols, line, segments, error);
        } else if (!span_is_any(kind, unneeded, COUNT_OF(unneeded))) {
            symbols_leave_out(symbols, path, lines, "it does not begin with a word of ld65's debug format");
        }
    }
    free(segments);
    return ok;
}
