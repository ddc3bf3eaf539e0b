// Plays round after round, keeping a beam of positions. A beam of one is the greedy choice.
#pragma once

#include "search/moves/planner.h"

enum { EXIT_LIMIT = 64 };

// Routes that have just finished the same level, each in a different state. The best is first.
typedef struct {
    ShotRoute routes[EXIT_LIMIT];
    uint32_t count;
} LevelExits;

typedef struct {
    ShotPlanner *planner;
    uint32_t allowed; // frames after the opening
    Buffer tree;      // of all routes
    ShotRoute best;   // a pass gives up on what cannot beat it

    void (*before_round)(void *context); // it may use the player
    void *context;

    // The level that is being searched; without `level`, the whole game.
    const LevelExits *entries;
    const MoveStart *starts; // one for each entry
    LevelExits exits;
    uint32_t slack;     // an exit may take this many times as long as the best one, on top of that
    ShotRoute furthest; // in it. That of one pass tells the next how many frames a gain is worth

    // Kept up to date, for the planner's watch.
    uint32_t width;
    uint32_t round;
    uint32_t positions;
    ShotRoute leader;

    SearchEnd end; // why the beam ran empty
} MoveRounds;

// Opens a planner that can serve passes of up to this width.
bool rounds_open_planner(ShotPlanner *planner, MovePlayer *player, uint32_t width, Error *error);
// The memory that a pass takes for each position of its width.
uint64_t rounds_position_footprint(const MovePlayer *player);

// One pass through the level, from as many entries as the width, for as many exits. Returns false on an
// error, and once the planner has stopped.
bool rounds_play(MoveRounds *rounds, uint32_t width, Error *error);
