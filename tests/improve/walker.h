// A game whose best routes can be worked out by hand: Right adds 1 to x, and Left takes 1 off.
#pragma once

#include "support/support.h"

// The lines of start.fm2. The game reads the pad in every frame after them.
enum { WALKER_START = 8, WALKER_CLOCK = 4 }; // and the clock after them

// Writes start.fm2, and walker.nes with code that runs after each move. That code can use `player` and
// `clock`, and finds $12, $20 and $30 cleared.
void walker_build(const char *rules);
// Writes walker.lua, which has the variables x and clock and these further fields, and the game if it is
// missing.
void walker_write(const char *fields);
// Writes a movie: the start, then runs of one button such as "10R 5. 2L".
void walker_movie(const char *path, const char *runs);
// The lines of a movie after the start, as one of R, L and . each.
const char *walker_inputs(const char *path);
