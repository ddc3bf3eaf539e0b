// Many near-twin states, stored as their differences from one base.
//
// The rows in which any of them differs are the columns. A state's bytes in all columns are its image. A few
// odd states, such as those that are loading a room, can add thousands of columns that the others leave
// alone. So a record holds only the tiles of an image that differ from the base's: for each run of tiles a
// mask, and then the tiles that it names.
#pragma once

#include <stdatomic.h>

#include "search/arena.h"
#include "search/kernels/kernels.h"

typedef uint8_t Tile __attribute__((vector_size(KERNEL_TILE), aligned(1), may_alias));
typedef uint32_t TileSet; // of one run

enum { RUN_TILES = 32, RUN_BYTES = RUN_TILES * KERNEL_TILE };

typedef struct {
    uint32_t size;
    uint32_t stride;     // how many columns there are: whole tiles
    uint32_t *columns;   // the row of each, ascending
    uint32_t *column_of; // by row; good only for the rows in `columns`
    uint8_t *plain;      // the image of a record with no tiles
    uint8_t *base;       // for batches: at first that record's state, until states_settle
    TileSet *moved;      // for each run, the tiles in which the base has left `plain`
    Arena offsets;       // of each state's record
    Arena records;
    uint8_t before[64];    // the threads keep changing what follows, and only read the rest
    atomic_size_t claimed; // bytes of `records`
    uint8_t after[64];
} States;

bool states_create(States *states, uint32_t size, Error *error);
void states_destroy(States *states);

// The stride that a set of rows (changes.h) needs.
uint32_t states_stride(const uint64_t *row_set, uint32_t size);

static inline uint32_t states_runs(uint32_t stride) {
    return (stride + RUN_BYTES - 1) / RUN_BYTES;
}

static inline size_t states_longest_record(uint32_t stride) {
    return states_runs(stride) * sizeof(TileSet) + stride;
}

// Forgets all states. The next ones differ from `base` only in `row_set`.
void states_shape(States *states, const uint8_t *base, const uint64_t *row_set);
// Makes room for `count` states, which that many threads may write at once. For `slack`, see arena_fit.
bool states_reserve(States *states, size_t count, uint32_t threads, size_t slack, Error *error);
// Instead of that, for one thread that does not know the count: call it before each state.
bool states_grow(States *states, size_t count, Error *error);
// For when all are written: gives back the room that they did not need.
void states_finish(States *states, size_t slack);

static inline const uint8_t *states_record(const States *states, size_t index) {
    return (const uint8_t *)states->records.bytes + ((const size_t *)states->offsets.bytes)[index];
}

// One thread's place in the records. It starts zeroed, after each states_reserve.
typedef struct {
    size_t at;
    size_t end;
    size_t written;
} RecordCursor;

// Writes the record of an image whose tiles are `gap` bytes apart, and returns its size, a multiple of 4.
// Only the `tiles` are looked at, or all if that is NULL.
size_t states_encode(const States *states, const uint8_t *image, size_t gap, const TileSet *tiles,
                     uint8_t *record);
// Returns where to write that state's record. Give its size to cursor_advance afterwards.
uint8_t *states_place(States *states, RecordCursor *cursor, size_t index);

static inline void cursor_advance(RecordCursor *cursor, size_t size) {
    cursor->at += size;
    cursor->written += size;
}

size_t states_record_size(const States *states, const uint8_t *record);
// Writes a state's image.
void states_decode(const States *states, size_t index, uint8_t *image);

// Puts state indexes[n] in lane n, for n below `count`. The other lanes hold copies of one of them. The
// batch's base must be that of the states: call batch_fill once after each states_shape or _settle.
void states_load(const States *states, Batch *batch, const uint32_t *indexes, uint32_t count);

// `votes` has a word for each column, and a byte of it counts the voters that differ from `plain` in one bit.
// So the votes of up to 255 states can be added in any order, and as whole words.
void states_vote(const States *states, size_t index, uint64_t *votes);
// Gives the base each bit that most voters have, so that the children of most states stay near it.
void states_settle(States *states, const uint64_t *votes, uint64_t voters);
