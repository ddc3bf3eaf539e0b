// Finds the generator in an NES game's memory, by watching its code in a movie.
#pragma once

#include "workbench/code/calls.h"
#include "workbench/rng/identify.h"

enum { RNG_BYTES_LIMIT = 8 };

typedef struct {
    uint16_t address; // the lowest of its bytes
    uint32_t size;    // 0 if nothing looks like a generator
    bool big_endian;
    CodePlace stepper; // the routine that steps it; or, if that is the main loop, an instruction that does
} RngPlace;

// If no formula fits, `place` may still name the likeliest bytes, and the error says why.
bool rng_locate(const Game *game, size_t frames, uint32_t most_draws, RngPlace *place, RngIdentity *identity,
                Error *error);
