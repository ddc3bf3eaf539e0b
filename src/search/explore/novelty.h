// The values that each byte of memory has been seen to take, after Iterated Width (Lipovetzky, Ramirez and
// Geffner, 2015). A state with a new value in a byte that has had few is worth keeping, wherever the player
// is.
#pragma once

#include "search/explore/cells.h"

typedef struct {
    uint8_t values[7];
    uint8_t count; // past the size of `values`, no value is new
} SeenValues;

// One for each row, with the start's values. The caller frees them.
SeenValues *novelty_start(const SearchProblem *problem, uint32_t state_size, Error *error);
// Returns whether the cell had a new value.
bool novelty_add(SeenValues *seen, const Cell *cell);
// The lanes that have a new value. The batch's base must be the start.
LaneSet novelty_find(const SeenValues *seen, const Batch *batch, LaneSet lanes);
