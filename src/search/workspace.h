// What all searches in one game share, so that a small search costs no thread start, no machine set-up and no
// replay from power-on.
#pragma once

#include "movie/game.h"
#include "search/greenzone.h"
#include "search/pool.h"

// Searches point into it, so it must not be moved.
typedef struct {
    Game *game;
    // One lane. It has played the game's movie from power-on, and is kept there to confirm a result.
    Machine *machine;
    uint8_t *start;      // the state after the game's movie
    WorkerPool pool;     // for SearchOptions.pool
    Greenzone greenzone; // its origin is `start`
} Workspace;

// Takes over the game, even on failure, and plays its movie. Goes by the options' threads, lanes, memory and
// time. Close the workspace either way.
bool workspace_open(Workspace *workspace, Game *game, const SearchOptions *options, Error *error);
// Harmless on a zeroed workspace.
void workspace_close(Workspace *workspace);
