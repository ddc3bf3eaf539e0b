// Names for addresses, from .wch, .nl, .mlb, ld65 .dbg and plain label files.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "expr/expr.h"
#include "machine/nes/rom.h"

enum { SYMBOL_NOWHERE = -1 };

typedef struct {
    char *name;         // an identifier, unique in its set; "" for a place that has only a comment
    char *comment;      // may have several lines; "" if there is none
    int64_t address;    // the CPU's; SYMBOL_NOWHERE for a ROM label whose file gives only its offset
    int64_t rom_offset; // in PRG, which tells the bank; SYMBOL_NOWHERE if it is not in ROM or not known
    uint32_t size;      // in bytes, at least 1
    ExprType type;      // of the value, or of an array's items
    bool equate;        // assigned with =, so it may be no address at all
    bool local;         // an @label, which lies inside the routine before it
    bool has_fields;    // dots in its name are kept, as in hero.x
} Symbol;

static inline Symbol symbol_in_ram(int64_t address, ExprType type) {
    return (Symbol){.address = address, .rom_offset = SYMBOL_NOWHERE, .size = type.size, .type = type};
}

// A zeroed set is empty.
typedef struct {
    Symbol *items;
    size_t count;
    size_t capacity;
    json_t *places;           // a hash table from a name to its place in `items`
    const char *other_system; // if some labels are known not to be for the NES
    bool stripped;            // they are those of a program that has lost most of its own
    Buffer warnings;          // see base/warnings.h
} Symbols;

// These add to the set. The format goes by the file's name.
bool symbols_load(Symbols *symbols, const char *path, Error *error);
bool symbols_parse(Symbols *symbols, const char *path, const void *bytes, size_t size, Error *error);
// Makes an identifier of `name`, and copies `comment`; those in `symbol` are not read.
bool symbols_add(Symbols *symbols, Symbol symbol, Span name, Span comment, Error *error);
void symbols_free(Symbols *symbols);

// Gives an address to each label that has only a ROM offset, and the reverse, where the cartridge's size and
// mapper leave no doubt.
void symbols_place(Symbols *symbols, const Rom *rom);

// NULL if there is none.
const Symbol *symbols_find(const Symbols *symbols, const char *name);
// The named symbol that covers an address and begins nearest to it.
const Symbol *symbols_at(const Symbols *symbols, uint32_t address);
// Appends that symbol as "balls" or "balls+3"; nothing if there is none.
void symbols_append_name(const Symbols *symbols, uint32_t address, Buffer *name);

typedef enum { WATCH_BIZHAWK, WATCH_FCEUX } WatchDialect;

// Appends a .wch file. `system` is a Machine's.
bool symbols_format_wch(const Symbols *symbols, WatchDialect dialect, const char *system, Buffer *text,
                        Error *error);

// A scope of the symbols that have an address, to be the outer scope of the caller's own.
ExprScope *symbols_scope(const Symbols *symbols, Error *error);
