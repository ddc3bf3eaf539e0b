// A plan run on blocks of starting states in vector lanes: one node at a time, down a column of states.
#pragma once

#include "workbench/rng/plan.h"

// A block is a multiple of the widest vector.
enum { SIEVE_WIDEST = 16, SIEVE_BLOCK_LIMIT = 1024, SIEVE_STUCK = -1 };

typedef struct {
    const Plan *plan;
    uint32_t block;
    uint32_t *states;  // one column: the input
    uint32_t *columns; // one for each node, with the constants filled in
} Sieve;

// Tries the `block` states from `first`, and leaves those that pass in `states`, in order. Returns how many,
// or SIEVE_STUCK if a deal gave up. For generators of up to 32 bits whose size is a power of two.
typedef int32_t SieveKernel(const Sieve *sieve, uint32_t first);

extern SieveKernel *const rng_sieve_portable;
extern SieveKernel *const rng_sieve_avx2;
extern SieveKernel *const rng_sieve_avx512;

SieveKernel *rng_sieve_fastest(void);
