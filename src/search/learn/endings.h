// Suggests goals for a movie that plays something through.
#pragma once

#include "search/learn/learn.h"

// Fills the findings's endings: bytes of work RAM that seldom change, and take a new value as the movie ends.
bool endings_find(const Game *game, Findings *findings, Error *error);
