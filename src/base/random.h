// Seeded random numbers that are the same on every machine (SplitMix64).
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

// A one-to-one scramble in which every input bit reaches every output bit.
static inline uint64_t random_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31);
}

// The inverse.
static inline uint64_t random_unmix(uint64_t value) {
    value = (value ^ (value >> 31) ^ (value >> 62)) * 0x319642B2D24D8EC3U;
    value = (value ^ (value >> 27) ^ (value >> 54)) * 0x96DE1B173F119089U;
    return value ^ (value >> 30) ^ (value >> 60);
}

static inline uint64_t random_next(Random *random) {
    random->state += 0x9E3779B97F4A7C15U;
    return random_mix(random->state);
}

static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}
