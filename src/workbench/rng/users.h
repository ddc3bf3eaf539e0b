// The code that draws from a generator.
#pragma once

#include "workbench/rng/locate.h"

enum { RNG_USERS_LIMIT = 256 };

typedef enum { RNG_DRAWS, RNG_READS, RNG_WRITES } RngUse;

// A call of the stepper, or an instruction elsewhere that uses the state.
typedef struct {
    RngUse use;
    CodePlace place;
    CodePlace routine; // that it is in; the same as `place` in the main loop
    uint64_t count;
    size_t first_frame;
} RngUser;

typedef struct {
    RngUser items[RNG_USERS_LIMIT]; // by use, and then the busiest first
    size_t count;
} RngUsers;

// Also takes the state after each frame.
bool rng_find_users(const Game *game, size_t frames, const RngPlace *place, RngUsers *users,
                    RngSamples *samples, Error *error);
