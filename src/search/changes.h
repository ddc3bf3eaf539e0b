// How the lanes of a batch differ from its base: all that hashing and storing need to look at.
#pragma once

#include "base/batch.h"

typedef struct {
    uint32_t *varying; // rows in which the lanes disagree
    uint32_t varying_count;
    uint32_t *uniform; // rows in which they agree with each other, but not with the base
    uint8_t *values;   // one for each uniform row
    uint32_t uniform_count;
} Changes;

bool changes_create(Changes *changes, uint32_t state_size, Error *error);
void changes_destroy(Changes *changes);
// Only the active lanes count. There must be one. If all are, rows that turn out to hold the base are marked
// untouched again.
void changes_find(Changes *changes, const Batch *batch, LaneSet active);

// A set of rows is one bit a row, in state_size / 64 words.
void changes_add_rows(const Changes *changes, uint64_t *row_set);

// A copy of the changes and their bytes, in one piece: a whole batch put aside without being transposed.
typedef struct {
    uint32_t lanes;
    uint32_t varying_count;
    uint32_t uniform_count;
    uint32_t rows[]; // varying, then uniform; then the varying rows' bytes; then the uniform values
} Delta;

// A multiple of 4.
size_t delta_size(const Changes *changes, uint32_t lanes);
void delta_write(Delta *delta, const Changes *changes, const Batch *batch);

// Gives each lane of a batch like the delta's own the state of lane sources[n]. They must never decrease.
void delta_copy_lanes(const Delta *delta, const uint32_t *sources, Batch *batch);

static inline const uint8_t *delta_bytes(const Delta *delta) {
    return (const uint8_t *)(delta->rows + delta->varying_count + delta->uniform_count);
}
