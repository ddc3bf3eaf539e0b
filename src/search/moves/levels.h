// Takes a game's levels one after another. A profile without `level` has only one.
#pragma once

#include "search/moves/rounds.h"

// When a level has no route, the search goes back one level, then two, up to this many. Each time the beam
// is twice as wide, so it brings exits that have not been tried.
enum { LEVEL_RETRIES = 3 };

// Leaves its result in rounds->best. `widest` is what the planner can serve. Returns false on an error, and
// once the planner has stopped.
bool levels_play(MoveRounds *rounds, uint32_t width, uint32_t widest, Error *error);
