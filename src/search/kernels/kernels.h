// The loops that touch every byte of every state. They are written once, in kernels.inc, and compiled for
// each instruction set; scalar.c serves one lane, and is what the tests compare the others with.
#pragma once

#include "search/changes.h"

// Records are moved in tiles of this many bytes.
enum { KERNEL_TILE = 16 };

// Where a lane's tile is in a block: in the order in which vectors of any width hold them.
static inline size_t kernel_tile_offset(uint32_t lane, uint32_t lanes) {
    return lane % KERNEL_TILE * lanes + lane / KERNEL_TILE * KERNEL_TILE;
}

// A row's share of the two halves of a key.
typedef struct {
    const uint8_t *bytes;
    uint32_t weights[2];
} KeyTerm;

typedef struct {
    // Byte c of spreads[lane] goes to row columns[c], which is touched, for each c in the set of `tiles`.
    void (*tiles_to_rows)(const Batch *batch, const uint32_t *columns, uint32_t tiles,
                          const uint8_t *const *records);
    // rows[c][lane] goes to byte c of the lane's tile in the block. Lanes that are not wanted may be moved
    // too.
    void (*rows_to_tiles)(const uint8_t *const *rows, uint32_t lanes, LaneSet wanted, uint8_t *block);
    // Lane n of each of the delta's varying rows gets the byte of lane sources[n], which never decrease.
    void (*copy_lanes)(const Delta *delta, const uint32_t *sources, const Batch *batch);
    // What changes_find does.
    void (*find_changes)(Changes *changes, const Batch *batch, LaneSet active);
    // sums[half][lane] is the sum of byte times weight, modulo 2^32.
    void (*sum_key_terms)(const KeyTerm *terms, uint32_t count, uint32_t lanes,
                          uint32_t sums[2][LANES_LIMIT]);
} StateKernels;

#define STATE_KERNELS                                                                                        \
    { tiles_to_rows, rows_to_tiles, copy_lanes, find_changes, sum_key_terms }

extern const StateKernels kernels_scalar, kernels_portable, kernels_avx2, kernels_avx512;

// The fastest that this computer has for that many lanes.
const StateKernels *kernels_for(uint32_t lanes);
