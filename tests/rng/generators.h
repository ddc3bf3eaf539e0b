// Random generators of every kind, for property tests.
#pragma once

#include "base/random.h"
#include "workbench/rng/generator.h"

// Many of them cannot be reversed, or have short cycles. `bits` is at least 2.
Generator random_generator(Random *random, uint32_t bits);
uint64_t random_state(Random *random, const Generator *generator);
