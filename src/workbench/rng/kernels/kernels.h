// A plan run on blocks of starting states in vector lanes: one node at a time, down a column of states.
#pragma once

#include "workbench/rng/plan.h"

// A block is a multiple of the widest vector.
enum { RNG_WIDEST_VECTOR = 16, RNG_BLOCK_LIMIT = 1024, RNG_KERNEL_STUCK = -1 };

typedef struct {
    const RngPlan *plan;
    uint32_t block;
    uint32_t *states;  // one column: the input
    uint32_t *columns; // one for each node, with the constants filled in
} RngBatch;

// Tries the `block` states from `first`, and leaves those that pass in `states`, in order. Returns how many,
// or RNG_KERNEL_STUCK if a deal gave up. For generators of up to 32 bits whose size is a power of two.
typedef int32_t RngKernel(const RngBatch *batch, uint32_t first);

extern RngKernel *const rng_kernel_portable;
extern RngKernel *const rng_kernel_avx2;
extern RngKernel *const rng_kernel_avx512;

RngKernel *rng_kernel_fastest(void);
