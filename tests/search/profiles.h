// Profiles for the built-in game, in the scratch folder.
#pragma once

#include <stdint.h>

// Writes the game's files and NAME.lua, in which `fields` replace or add to those of a short beam search.
void write_profile(const char *name, const char *fields);

// The two movies must hold the same inputs.
void assert_same_inputs(const char *a, const char *b);

// The expression's value after that many frames of a movie of the built-in game.
int64_t watched(const char *movie, const char *expression, int64_t frames);
