// The auto strategy over a whole problem: its levels, one after another. Without `level` there is one.
//
// With no time limit there is one sweep through the levels. With one, a quick sweep comes first, to have a
// route and to learn how long the game is, and a second sweep shares out the time that is left.
#pragma once

#include "search/auto/playthrough.h"
#include "search/auto/solver.h"
#include "search/checkpoint.h"

typedef struct {
    AutoRun run;
    const SearchProblem *problem;
    Tracer tracer;
    Playthrough current; // of the sweep in progress, up to the entry into the level that is next
    Playthrough best;    // empty until it reaches the goal
    Buffer joined;       // levels that are searched together with the one before, as int32_t
    uint32_t sweeps;     // that have ended
    uint32_t retreats;   // how often it has gone back, since it last got further
    CheckpointClock checkpoint_clock;
} GameSearch;

// A solver between two rounds. The map only grows, so its sizes say what it was.
typedef struct {
    PassPlan plan;
    Route best;
    uint32_t cells[LAYERS];
    uint64_t edges[LAYERS];
    uint64_t triggers;
} SolverSnapshot;

// saving.c
// It shares the solver's route.
SolverSnapshot solver_snapshot(const Solver *solver);
// `solver` may be NULL. A checkpoint that cannot be written is a mishap, and no error.
void game_save(GameSearch *game, const Solver *solver, const SolverSnapshot *snapshot);
// Sets `*reader` if a level was under way: give that to solver_resume, and close it.
bool game_resume(GameSearch *game, CheckpointReader **reader, Error *error);
bool solver_resume(Solver *solver, CheckpointReader *reader, Error *error);

// level.c
typedef struct {
    Effort effort;
    double deadline;         // for its passes. A first route may take all the time that there is
    CheckpointReader *saved; // may be NULL
} LevelRequest;

// Extends `current` through the next level. If there is no route, sets `*end` to the reason, and extends it
// to the furthest state.
bool game_play_level(GameSearch *game, LevelRequest request, SearchEnd *end, Error *error);
// The entry at which the search that led to this one began.
uint32_t game_entry_before(const GameSearch *game, uint32_t entry);
// The frame of `best` at which the search that began in this level ended, or 0 if `best` has no such level.
uint32_t game_old_exit(const GameSearch *game, int32_t level);
