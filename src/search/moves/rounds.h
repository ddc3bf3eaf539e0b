// Plays round after round, keeping a beam of positions. A beam of one is the greedy choice.
#pragma once

#include "search/moves/planner.h"

// Shots from the opening on, and where they lead.
typedef struct {
    Buffer shots;
    uint32_t stage;
    Tally tally;
    bool finishes;
} Line;

typedef struct {
    Planner *planner;
    const uint8_t *roles; // as in SearchProblem, but not NULL
    uint32_t width;
    uint32_t allowed; // frames after the opening

    // The pass improves on `best`, and gives up on what cannot beat it.
    Line *best;
    // Kept up to date, for the planner's watch.
    uint32_t round;
    uint32_t positions;
    Plan leader;

    SearchEnd end; // why the beam ran empty, unless `best` finishes
} Pass;

// Opens a planner that can serve passes of up to this width.
bool rounds_open_planner(Planner *planner, Player *player, uint32_t width, Error *error);
// The memory that a pass takes for each position of its width.
uint64_t rounds_position_footprint(const Player *player);

// Returns false on an error, and once the planner has stopped.
bool rounds_play(Pass *pass, Error *error);
