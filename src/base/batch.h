// Several machine states side by side. A state is `size` plain bytes; row r holds byte r of every lane.
//
// Invariant: where touched[r] is 0, every lane of row r equals base[r]. Whoever writes to a row sets its
// flag. That lets the states of a search, which are near twins, be loaded and stored by their few
// differences.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { LANES_LIMIT = 64 };

// Bit n stands for lane n.
typedef uint64_t LaneSet;

typedef struct {
    uint32_t lanes;
    uint32_t size;    // a multiple of 64
    uint8_t *rows;    // size * lanes bytes, aligned to 64
    uint8_t *base;    // size bytes
    uint8_t *touched; // size bytes, each 0 or 1
} Batch;

bool batch_create(Batch *batch, uint32_t lanes, uint32_t size, Error *error);
void batch_destroy(Batch *batch);

static inline uint8_t *batch_row(const Batch *batch, uint32_t row) {
    return batch->rows + (size_t)row * batch->lanes;
}

static inline LaneSet lanes_first(uint32_t count) {
    return count >= LANES_LIMIT ? ~(LaneSet)0 : ((LaneSet)1 << count) - 1;
}

// Makes `state` the base and puts it in every lane.
void batch_fill(Batch *batch, const uint8_t *state);
void batch_put(Batch *batch, uint32_t lane, const uint8_t *state);
void batch_get(const Batch *batch, uint32_t lane, uint8_t *state);
