// Several machine states side by side. A state is `size` plain bytes; row r holds byte r of every lane.
//
// Invariant: where touched[r] is 0, every lane of row r equals base[r]. Whoever writes to a row calls
// batch_touch. That lets the states of a search, which are near twins, be loaded and stored by their few
// differences.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

enum { LANES_LIMIT = 64 };
// Most rows never change, so they are looked at, and skipped, this many at a time.
enum { BATCH_STRETCH = 64 };
enum { BATCH_SPAN = BATCH_STRETCH * 64 }; // the flags of a span's stretches are read at once

// Bit n stands for lane n.
typedef uint64_t LaneSet;

typedef struct {
    uint32_t lanes;
    uint32_t size;      // a multiple of 64
    uint8_t *rows;      // size * lanes bytes, aligned to 64
    uint8_t *base;      // size bytes
    uint8_t *touched;   // size bytes, each 0 or 1
    uint8_t *stretches; // likewise for each stretch of rows: 0 only if none of them is touched
} Batch;

bool batch_create(Batch *batch, uint32_t lanes, uint32_t size, Error *error);
void batch_destroy(Batch *batch);

// For a batch in memory of the caller's, which must begin as zeros: set `lanes` and `size` first.
size_t batch_footprint(const Batch *batch);
void batch_place(Batch *batch, void *memory);

static inline void batch_touch(const Batch *batch, uint32_t row) {
    batch->touched[row] = 1;
    batch->stretches[row / BATCH_STRETCH] = 1;
}

static inline uint8_t *batch_row(const Batch *batch, uint32_t row) {
    return batch->rows + (size_t)row * batch->lanes;
}

// Puts the value in every lane of a row, without touching it.
static inline void batch_spread(const Batch *batch, uint32_t row, uint8_t value) {
    if (batch->lanes == LANES_LIMIT) { // a constant size is filled inline
        memset(batch_row(batch, row), value, LANES_LIMIT);
    } else if (batch->lanes == 1) {
        *batch_row(batch, row) = value;
    } else {
        memset(batch_row(batch, row), value, batch->lanes);
    }
}

static inline LaneSet lanes_first(uint32_t count) {
    return count >= LANES_LIMIT ? ~(LaneSet)0 : ((LaneSet)1 << count) - 1;
}

static inline uint32_t lanes_count(LaneSet lanes) {
    return (uint32_t)__builtin_popcountll(lanes);
}

// There must be one.
static inline uint32_t lanes_lowest(LaneSet lanes) {
    return (uint32_t)__builtin_ctzll(lanes);
}

// From 64 bytes that are each 0 or 1.
static inline LaneSet lanes_of_flags(const uint8_t *flags) {
    LaneSet lanes = 0;
#ifdef __SSE2__
    typedef char Flags __attribute__((vector_size(16), aligned(1), may_alias));
#pragma GCC unroll 4
    for (uint32_t i = 0; i < LANES_LIMIT; i += sizeof(Flags)) {
        lanes |= (LaneSet)(uint32_t)__builtin_ia32_pmovmskb128(-*(const Flags *)(flags + i)) << i;
    }
#else
#pragma GCC unroll 8
    for (uint32_t i = 0; i < LANES_LIMIT; i += 8) {
        uint64_t word = 0;
        memcpy(&word, flags + i, sizeof word);
        lanes |= (word * 0x0102040810204080U) >> 56 << i;
    }
#endif
    return lanes;
}

// The other way, for eight lanes: bit n goes to byte n of the word.
static inline uint64_t flags_of_lanes(uint8_t lanes) {
    const uint64_t every_byte = 0x0101010101010101U;
    return ((lanes * every_byte & 0x8040201008040201U) + 0x7F * every_byte) >> 7 & every_byte;
}

// From the lowest lane up. Do not leave it by `break`.
// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name being declared
#define FOR_EACH_LANE(lane, set)                                                                             \
    for (LaneSet lane##_left = (set); lane##_left; lane##_left &= lane##_left - 1)                           \
        for (uint32_t lane = lanes_lowest(lane##_left), lane##_once = 1; lane##_once; lane##_once = 0)
// NOLINTEND(bugprone-macro-parentheses)

static inline void batch_set(const Batch *batch, uint32_t row, LaneSet lanes, uint8_t value) {
    batch_touch(batch, row);
    FOR_EACH_LANE(lane, lanes) {
        batch_row(batch, row)[lane] = value;
    }
}

// Goes through the first rows of the stretches that may hold touched rows. Do not leave it by `break`.
// NOLINTBEGIN(bugprone-macro-parentheses): `first` is a name being declared
#define FOR_EACH_STRETCH(first, batch)                                                                       \
    for (uint32_t span = 0; span < (batch).size; span += BATCH_SPAN)                                         \
        FOR_EACH_LANE(stretch, lanes_of_flags((batch).stretches + span / BATCH_STRETCH))                     \
    for (uint32_t first = span + stretch * BATCH_STRETCH, once = 1; once; once = 0)
// NOLINTEND(bugprone-macro-parentheses)

// Makes `state` the base and puts it in every lane.
void batch_fill(Batch *batch, const uint8_t *state);
void batch_put(Batch *batch, uint32_t lane, const uint8_t *state);
void batch_get(const Batch *batch, uint32_t lane, uint8_t *state);

// Lists the touched rows in ascending order, and returns how many there are. `rows` holds batch->size.
uint32_t batch_touched_rows(const Batch *batch, uint32_t *rows);
// Puts the base back in every lane.
void batch_reset(Batch *batch);
