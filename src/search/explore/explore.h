// Exploring, a round at a time.
#pragma once

#include <stdatomic.h>

#include "search/explore/rollout.h"
#include "search/explore/saving.h"

typedef struct {
    const SearchProblem *problem;
    const SearchOptions *options;
    WorkerPool *pool; // bound to the problem
    ExploreRecord record;
    CellArchive archive;
    Cell *finish;
    const Cell *best;
    uint32_t finer; // how often a cell's sides have been halved
    uint32_t depth; // the most frames to any cell
    SeenValues *seen;
    ExploreRollout *rollouts;
    Speeds *speeds; // for each worker
    ExploreRound round;
    atomic_size_t claimed;
    atomic_bool abandoned;
    double began;
} Explorer;

// Sets `*present` if it goes on from a checkpoint. Close it either way.
bool explorer_open(Explorer *explorer, const SearchProblem *problem, const SearchOptions *options,
                   bool *present, Error *error);
void explorer_close(Explorer *explorer);

// From now on, a state that has a new value in some byte is kept, whatever its place.
bool explorer_keep_novel(Explorer *explorer, Error *error);
// A round that is cut short leaves no trace.
bool explorer_round(Explorer *explorer, Error *error);
// Plays a route that was found in another way, and keeps the cells along it.
bool explorer_add_route(Explorer *explorer, const Route *route, Error *error);
// For when the evaluator's answers or `finer` have changed. The problem must have a position.
bool explorer_rename(Explorer *explorer, Error *error);
// Drops every second cell of those that are not the newest in their place.
bool explorer_thin(Explorer *explorer, Error *error);
// Whether another round might pass the memory limit.
bool explorer_is_full(const Explorer *explorer);
