// A game made ready for moves: the opening has been played, and the costs of steering are known.
#pragma once

#include "search/moves/sweeper.h"
#include "search/task.h"

typedef struct {
    const SearchTask *task;
    MoveSpec *move;
    Sweeper *sweeper;
    uint32_t state_size;
    Buffer opening;  // its Inputs
    uint8_t *state;  // room for one, to play into
    MoveStart start; // of the first move
} MovePlayer;

// Moves the task's start on past the opening. The options must give the memory. Close it even on failure.
bool player_open(MovePlayer *player, SearchTask *task, const SearchOptions *options, Error *error);
void player_close(MovePlayer *player);

// A sweep of whole moves under every rule, for the caller to add its trials to.
ShotSweep player_sweep(const MovePlayer *player);

// Plays one shot whatever comes of it, and moves `start` on, to the player's state. Only the last shot of a
// list stops at the goal. Appends the Inputs. Fails if the move runs into a limit.
bool player_play(MovePlayer *player, Shot shot, bool last, MoveStart *start, Buffer *inputs, Error *error);

// Says which limit an outcome of MOVE_OVER_LIMIT ran into.
void player_explain_limit(const MoveSpec *move, const MoveSteps *steps, const MoveOutcome *outcome,
                          Error *error);
