// The instructions that use a range of addresses, as the code map shows them.
#pragma once

#include "machine/nes/opcodes.h"
#include "workbench/code/map.h"

typedef enum { XREF_READ, XREF_WRITE, XREF_MODIFY, XREF_CALL, XREF_JUMP, XREF_KINDS } XrefKind;

// How the instruction gets to the range. The surest come first.
typedef enum {
    XREF_DIRECT,
    XREF_POINTER,  // the range holds the pointer that it uses
    XREF_INDEXED,  // for some value of the index
    XREF_INDIRECT, // through a pointer, which only running the game shows
    XREF_STACK,
    XREF_WAYS
} XrefWay;

extern const char *const xref_kind_names[XREF_KINDS];
extern const char *const xref_way_names[XREF_WAYS];

typedef struct {
    uint16_t first;
    uint16_t last;
    uint32_t reach;     // the largest index that is thought likely
    uint32_t kinds;     // a bit for each XrefKind that is wanted
    uint32_t rom_start; // if the size is not 0, the rest of PRG is not wanted
    uint32_t rom_size;
} XrefQuery;

typedef struct {
    int32_t offset; // of the instruction in PRG; NOT_IN_ROM if it ran from RAM
    uint16_t address;
    uint8_t bytes[3];
    XrefKind kind;
    XrefWay way;
    bool guessed;   // it only looks like code
    uint32_t index; // the least that gets it there
    uint64_t count; // of its accesses in a movie
    size_t first_frame;
} Xref;

typedef struct {
    Xref *items;
    size_t count;
    size_t capacity;
} Xrefs;

// RAM and the PPU's registers are also found at their mirrors.
bool xref_covers(const XrefQuery *query, uint32_t address);

static inline bool xref_in_other_bank(const XrefQuery *query, int32_t offset) {
    return query->rom_size > 0 && offset != NOT_IN_ROM &&
           (uint32_t)offset - query->rom_start >= query->rom_size;
}

XrefKind xref_kind_of(Access access);
bool xrefs_add(Xrefs *refs, const Xref *ref, Error *error);

// Adds to `refs`, which may hold those that a movie showed, and sorts them with the likeliest first.
bool xrefs_find(Xrefs *refs, const CodeMap *map, const XrefQuery *query, Error *error);
void xrefs_free(Xrefs *refs);
