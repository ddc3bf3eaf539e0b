// What `verify` shares with the commands that can verify their result.
#pragma once

#include "cli/command.h"
#include "movie/game.h"

#define FCEUX_OPTION                                                                                         \
    { "fceux", "PROGRAM", "the FCEUX to run (default: the installed one)", 0 }

// Plays `movie` in FCEUX. Prints the verdict, or with --json adds its fields to `object`. STATUS_NO is a
// desync.
Status call_verify(const Call *call, const Game *game, const Movie *movie, json_t *object, Error *error);
