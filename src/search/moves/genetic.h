// Refines a position's best plans by breeding them, which reaches the values that the grids step over.
#pragma once

#include "search/moves/planner.h"

// The memory that it takes while it runs.
uint64_t genetic_footprint(const MovePlayer *player);

// The position's ranking is the population. The result depends only on the position and the profile's seed.
// Returns false on an error, and once the planner has stopped.
bool genetic_refine(ShotPlanner *planner, MovePosition *position, Error *error);
