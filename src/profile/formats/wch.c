// RAM watch lists. Two tab-separated formats share the name:
//     BizHawk:  address  size  type  big-endian  domain  note     after a "SystemID" line
//     FCEUX:    index  address  size  type  big-endian  note      after a blank line and a count
// Published lists have broken rows, which both emulators pass over, so those are only warnings.
#include <ctype.h>
#include <stdio.h>

#include "profile/formats/formats.h"

// Where a BizHawk memory domain lies in the CPU's address space.
typedef struct {
    const char *system;
    const char *name;
    uint32_t address;
} Domain;

static const Domain domains[] = {
    {"NES", "RAM", 0},           {"NES", "WRAM", 0x6000},     {"NES", "Battery RAM", 0x6000},
    {"GB", "WRAM", 0xC000},      {"GB", "HRAM", 0xFF80},      {"GB", "CartRAM", 0xA000},
    {"GBC", "WRAM", 0xC000},     {"GBC", "HRAM", 0xFF80},     {"GBC", "CartRAM", 0xA000},
    {"GBA", "EWRAM", 0x2000000}, {"GBA", "IWRAM", 0x3000000}, {"SNES", "WRAM", 0x7E0000},
};

static bool add_domain(Span system, Span domain, int64_t *address, Error *error) {
    for (size_t i = 0; i < COUNT_OF(domains); i++) {
        if (span_is(system, domains[i].system) && span_is(domain, domains[i].name)) {
            *address += domains[i].address;
            return true;
        }
    }
    return span_is(domain, "System Bus") ||
           FAIL(error, "the memory '%.*s' is not one that the CPU can address", SPAN_ARGS(domain));
}

static Span next_cell(Span *row) {
    return span_trim(span_cut(row, '\t'));
}

typedef struct {
    Symbol symbol; // its size is 0 for a separator
    Span note;
} Row;

static bool read_row(Span cells, Span system, Row *row, Error *error) {
    Span address = next_cell(&cells);
    Span size = next_cell(&cells);
    const bool fceux = size.length > 1;
    if (fceux) {
        address = size;
        size = next_cell(&cells);
    }
    *row = (Row){.symbol = symbol_at(0)};
    row->symbol.size = span_is(size, "b") ? 1 : span_is(size, "w") ? 2 : span_is(size, "d") ? 4 : 0;
    if (row->symbol.size == 0) {
        // A small s is the type of a row that has lost its size.
        return (size.length == 1 && size.start[0] == 'S') ||
               FAIL(error, "a row needs an address, a tab, and the size b, w or d");
    }
    const Span type = next_cell(&cells);
    const Span order = next_cell(&cells);
    if (type.length > 1 || order.length > 1) {
        return FAIL(error, "after the size come a letter for the type, and 0 or 1 for the byte order");
    }
    row->symbol.type.size = (uint8_t)row->symbol.size;
    row->symbol.type.is_signed = span_is(type, "s");
    row->symbol.type.big_endian = span_is(order, "1") && row->symbol.size > 1;
    const Span domain = fceux ? span_of("System Bus") : next_cell(&cells);
    row->note = span_trim(cells);
    return symbols_hex(address, &row->symbol.address, error) &&
           add_domain(system, domain, &row->symbol.address, error);
}

// A note may be empty, or in a script that gives no identifier.
static bool add_row(Symbols *symbols, const Row *row, Error *error) {
    bool named = false;
    for (size_t i = 0; i < row->note.length; i++) {
        named |= isalnum((unsigned char)row->note.start[i]) != 0;
    }
    char fallback[24];
    snprintf(fallback, sizeof fallback, "ram_%04X", (uint32_t)row->symbol.address);
    return symbols_add(symbols, row->symbol, named ? row->note : span_of(fallback), row->note, error);
}

bool symbols_read_wch(Symbols *symbols, const char *path, Lines *lines, Error *error) {
    Span system = span_of("NES");
    bool count_is_due = true;
    size_t good = 0;
    size_t bad = 0;
    for (Span line; symbols_next_line(lines, &line);) {
        Span rest = line;
        const Span word = span_cut(&rest, ' ');
        int64_t count = 0;
        Row row;
        if (span_is(word, "SystemID")) {
            system = span_trim(rest);
            count_is_due = false;
            for (size_t i = 0; i < COUNT_OF(domains) && !span_is(system, "NES"); i++) {
                symbols->other_system =
                    span_is(system, domains[i].system) ? domains[i].system : symbols->other_system;
            }
        } else if (span_is(word, "Domain") ||
                   (count_is_due && good == 0 && text_integer(line, 0, INT32_MAX, &count, error))) {
            continue;
        } else if (!read_row(line, system, &row, error)) {
            symbols_leave_out(symbols, path, lines, error->text);
            bad++;
        } else if (row.symbol.size > 0) {
            good++;
            if (!add_row(symbols, &row, error)) {
                return false;
            }
        }
    }
    return good > 0 || bad == 0 || FAIL(error, "no line of it is a watch of FCEUX or BizHawk");
}

static char size_letter(ExprType type) {
    return type.size == 1 ? 'b' : type.size == 2 ? 'w' : 'd';
}

bool symbols_format_wch(const Symbols *symbols, WatchDialect dialect, const char *system, Buffer *text,
                        Error *error) {
    if (dialect == WATCH_FCEUX) {
        buffer_format(text, "\n%zu\n", symbols->count);
    } else {
        buffer_format(text, "SystemID %s\n", system);
    }
    for (size_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        const ExprType type = symbol->type;
        if (type.size == 3) {
            return FAIL(error, "a .wch file cannot hold a value of 24 bits");
        }
        if (dialect == WATCH_FCEUX) {
            buffer_format(text, "%05zX\t", i);
        }
        buffer_format(text, "%04X\t%c\t%c\t%d\t%s%s\n", (uint32_t)symbol->address, size_letter(type),
                      type.is_signed ? 's' : 'u', type.big_endian,
                      dialect == WATCH_FCEUX ? "" : "System Bus\t", symbol->name);
    }
    return buffer_ok(text, error);
}
