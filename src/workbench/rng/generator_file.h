// A generator as it is written in a game's rng.lua.
#pragma once

#include "profile/script.h"
#include "workbench/rng/generator.h"

// `root` is the table of a game's rng.lua.
bool generator_read(const ScriptValue *root, Generator *generator, Error *error);
// `game` is a shipped game's name or the path of a file.
bool generator_load(const char *game, Generator *generator, Error *error);

// Lua has no unsigned numbers, so a 64-bit value may come as a negative number or as text.
bool generator_read_state(const Generator *generator, const ScriptValue *value, uint64_t *state,
                          Error *error);

// The table that describes a generator's step, on one line.
void generator_describe(const Generator *generator, Buffer *text);
