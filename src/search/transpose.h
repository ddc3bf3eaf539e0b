// Turns rows into the images of their lanes (states.h), from which records are written.
#pragma once

#include "search/changes.h"
#include "search/states.h"

typedef struct {
    const States *states;
    uint32_t lanes;                 // of the batches
    uint8_t (*splats)[LANES_LIMIT]; // a row full of each byte value
    uint8_t *blocks;                // for each tile, that tile of every lane
    const uint8_t **rows;           // for each column
    TileSet *tiles;                 // those that were turned: the others are the base's
} Transposer;

size_t transposer_footprint(const States *states, uint32_t lanes);
// `memory` is aligned to 64. The states must not have been settled since they were shaped.
Transposer transposer_place(const States *states, uint32_t lanes, void *memory);

// Each replaces the last. The batch, or the one that the delta came from, must have the states' base.
void transpose_batch(const Transposer *transposer, const Batch *batch, LaneSet wanted);
void transpose_delta(const Transposer *transposer, const Delta *delta, LaneSet wanted);

// Writes the record of a wanted lane, and returns its size.
size_t transposer_encode(const Transposer *transposer, uint32_t lane, uint8_t *record);
