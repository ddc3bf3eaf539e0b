// `rng identify ROM MOVIE`: where the generator is, and who uses it.
#pragma once

#include "cli/options/code.h"
#include "workbench/rng/users.h"

// Prints the place and its users, or with --json adds them to `fields`. Samples are taken if it finds a
// place.
bool rng_search_game(const Call *call, uint32_t most_draws, RngIdentity *identity, RngSamples *samples,
                     json_t *fields, Error *error);
