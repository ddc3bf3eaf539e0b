// Where a state leads: the length of its cycle, and how many steps away another state is.
#pragma once

#include "workbench/rng/generator.h"

typedef struct {
    uint32_t tail; // steps before the cycle begins; 0 for a generator that can be reversed
    Wide period;
} Orbit;

Orbit orbit_of(const Generator *generator, uint64_t state);

// The fewest steps forwards from `from` to `to`; `reached` is false if no number of steps gets there.
// Fails if the period has a prime factor that is too large to search.
bool orbit_distance(const Generator *generator, uint64_t from, uint64_t to, uint64_t *steps, bool *reached,
                    Error *error);

// The same by plain stepping, for the draws of one frame. -1 if it takes more than `limit` steps.
int64_t orbit_walk(const Generator *generator, uint64_t from, uint64_t to, uint32_t limit);
