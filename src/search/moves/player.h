// A game made ready for moves: the opening has been played, and the costs of steering are known.
#pragma once

#include "search/moves/sweeper.h"

typedef struct {
    const SearchTask *task;
    MoveSpec *move;
    Sweeper sweeper;
    uint32_t state_size;
    Buffer opening;  // its Inputs
    uint8_t *origin; // the state after it
    uint8_t *state;  // one to play into
    MoveStart start; // of the first move
} MovePlayer;

// From now on the task tests nothing during the opening, and its start(...) reads `origin`, which must
// last until the task's result is written. Close the player even on failure.
bool player_open(MovePlayer *player, SearchTask *task, const SearchOptions *options, Error *error);
void player_close(MovePlayer *player);

// Where a list of shots that is being played has got to.
typedef struct {
    MoveStart start;
    uint8_t *state; // each move ends in it
    Buffer *inputs; // may be NULL
    int64_t gain;
} ShotReplay;

// At the first move. The opening is appended to `inputs`.
ShotReplay player_begin(MovePlayer *player, Buffer *inputs);
// Plays one shot whatever comes of it. Only the last shot of a list stops at the goal. Fails if the move runs
// into a limit.
bool player_play(MovePlayer *player, ShotReplay *replay, Shot shot, bool last, Error *error);
bool player_play_all(MovePlayer *player, ShotReplay *replay, const Shot *shots, size_t count, Error *error);

// Says which limit an outcome of MOVE_OVER_LIMIT ran into.
void player_explain_limit(const MoveSpec *move, const MoveSteps *steps, const MoveOutcome *outcome,
                          Error *error);
