// The loops that touch every byte of every state. They are written once, in vectors.inc, and compiled for
// each instruction set; scalar.c serves one lane, and is what the tests compare the others with.
#pragma once

#include "base/batch.h"

// Records are moved in tiles of this many bytes.
enum { KERNEL_TILE = 16 };

// A row's share of the two halves of a key.
typedef struct {
    const uint8_t *bytes;
    uint32_t weights[2];
} KeyTerm;

typedef struct {
    // Byte c of records[lane] goes to row columns[c], for c from `start` to `end`, which are multiples of
    // KERNEL_TILE.
    void (*load)(const Batch *batch, const uint32_t *columns, uint32_t start, uint32_t end,
                 const uint8_t *const *records);
    // rows[c][lane] goes to byte c of records[lane], likewise. It may also move lanes that are not wanted, so
    // every lane needs a record.
    void (*store)(const uint8_t *const *rows, uint32_t start, uint32_t end, uint8_t *const *records,
                  uint32_t lanes, LaneSet wanted);
    // Sets differs[i] to whether the active lanes disagree in row rows[i].
    void (*compare)(const Batch *batch, const uint32_t *rows, uint32_t count, LaneSet active,
                    uint8_t *differs);
    // sums[half][lane] is the sum of byte times weight, modulo 2^32.
    void (*weigh)(const KeyTerm *terms, uint32_t count, uint32_t lanes, uint32_t sums[2][LANES_LIMIT]);
} Kernels;

extern const Kernels kernels_scalar, kernels_portable, kernels_avx2, kernels_avx512;

// The fastest that this computer has for that many lanes.
const Kernels *kernels_for(uint32_t lanes);
