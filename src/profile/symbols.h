// Names for addresses, from .wch, .nl, .mlb, ld65 .dbg and VICE label files.
#pragma once

#include "base/buffer.h"
#include "expr/expr.h"

enum { SYMBOL_NOWHERE = -1 };

typedef struct {
    char *name;         // an identifier, unique in its set; "" for a place that has only a comment
    char *comment;      // lines end with \n; "" if there is none
    int64_t address;    // the CPU's; SYMBOL_NOWHERE for a ROM label whose file gives only its offset
    int64_t rom_offset; // in PRG, which tells the bank; SYMBOL_NOWHERE if it is not in ROM or not known
    uint32_t size;      // in bytes, at least 1
    ExprType type;      // of the value, or of an array's items
} Symbol;

// A zeroed set is empty.
typedef struct {
    Symbol *items;
    size_t count;
    size_t capacity;
} Symbols;

// These add to the set. The format goes by the file's name.
bool symbols_load(Symbols *symbols, const char *path, Error *error);
bool symbols_parse(Symbols *symbols, const char *path, const void *bytes, size_t size, Error *error);
void symbols_free(Symbols *symbols);

// Gives an address to each label that has only a ROM offset, and the reverse, where the cartridge's size and
// mapper leave no doubt.
void symbols_place(Symbols *symbols, const Rom *rom);

// NULL if there is none.
const Symbol *symbols_find(const Symbols *symbols, const char *name);
// The first named symbol that covers an address.
const Symbol *symbols_at(const Symbols *symbols, uint32_t address);

// A scope of the symbols that have an address, to be the outer scope of the caller's own.
ExprScope *symbols_scope(const Symbols *symbols, Error *error);
