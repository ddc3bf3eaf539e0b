// The cells that exploring has reached, each with the best state seen there and the whole way to it.
#pragma once

#include "search/changes.h"
#include "search/search.h"
#include "search/speeds.h"

// One input, held for some frames.
typedef struct {
    uint16_t code;
    uint16_t frames;
} HeldInput;

// Its holds follow it, and then its state, as a one-lane Delta from the start state. All that is one
// allocation.
typedef struct {
    uint64_t name; // a hash of the place, or the state's key
    uint64_t carried;
    uint32_t size; // in bytes
    uint32_t frames;
    int32_t score;
    int32_t x;
    int32_t y;
    uint32_t visits;
    uint32_t stage;
    uint32_t hold_count;
    bool novel;     // it is kept for a new value (novelty.h), under a name of its own
    uint8_t doomed; // no input from it has made a difference, or all have failed
} Cell;

static inline HeldInput *cell_holds(const Cell *cell) {
    return (HeldInput *)(cell + 1);
}

static inline Delta *cell_state(const Cell *cell) {
    return (Delta *)(cell_holds(cell) + cell->hold_count);
}

// A coordinate shifted right by this much gives its cell.
uint32_t cell_shift(const Speeds *speeds, uint32_t axis);

// Further on by stage and score, or as far in fewer frames.
bool cell_beats(const Cell *a, const Cell *b);

// Whether the archive would take `cell` in place of the one that it holds of that name.
static inline bool cell_replaces(const Cell *cell, const Cell *held) {
    return held->doomed || cell_beats(cell, held);
}

// The way to a cell. The caller frees its inputs.
bool cell_route(const Cell *cell, const SearchProblem *problem, Route *route, Error *error);

// Zeroed, it is empty.
typedef struct {
    Cell **cells;
    size_t count;
    size_t capacity;
    uint32_t *index; // by name: 1 + the place in `cells`, or 0
    size_t index_size;
    uint64_t bytes;
} CellArchive;

void cells_free(CellArchive *archive);
Cell *cells_find(const CellArchive *archive, uint64_t name);
// Takes over the cell, and keeps it if it is new or beats the one of its name.
bool cells_offer(CellArchive *archive, Cell *cell, Error *error);
