// Plays round after round, keeping a beam of positions. A beam of one is the greedy choice.
#pragma once

#include "search/moves/planner.h"

// Shots from the opening on, and where they lead.
typedef struct {
    Buffer shots;
    uint32_t stage;
    MoveTotals totals;
    bool finishes;
} ShotRoute;

typedef struct {
    ShotPlanner *planner;
    const uint8_t *roles; // as in SearchProblem, but not NULL
    uint32_t width;
    uint32_t allowed; // frames after the opening

    // The pass improves on `best`, and gives up on what cannot beat it.
    ShotRoute *best;
    // Kept up to date, for the planner's watch.
    uint32_t round;
    uint32_t positions;
    ShotPlan leader;

    SearchEnd end; // why the beam ran empty, unless `best` finishes
} MovesPass;

// Opens a planner that can serve passes of up to this width.
bool rounds_open_planner(ShotPlanner *planner, MovePlayer *player, uint32_t width, Error *error);
// The memory that a pass takes for each position of its width.
uint64_t rounds_position_footprint(const MovePlayer *player);

// Returns false on an error, and once the planner has stopped.
bool rounds_play(MovesPass *pass, Error *error);
