// A game made ready for moves: the opening has been played, and the costs of steering are known.
#pragma once

#include "search/moves/team.h"
#include "search/task.h"

typedef struct {
    const SearchTask *task;
    Move *move;
    Team *team;
    uint32_t state_size;
    Buffer opening; // its Inputs
    uint8_t *state; // room for one, to play into
    Start start;    // of the first move
} Player;

// Moves the task's start on past the opening. The options must give the memory. Close it even on failure.
bool player_open(Player *player, SearchTask *task, const SearchOptions *options, Error *error);
void player_close(Player *player);

// A sweep of whole moves under every rule, for the caller to add its trials to.
Sweep player_sweep(const Player *player);

// Plays one shot whatever comes of it, and moves `start` on, to the player's state. Only the last shot of a
// list stops at the goal. Appends the Inputs. Fails if the move runs into a limit.
bool player_play(Player *player, Shot shot, bool last, Start *start, Buffer *inputs, Error *error);

// Says which limit an outcome of MOVE_OVER_LIMIT ran into.
void player_explain_limit(const Move *move, const MoveSteps *steps, const MoveOutcome *outcome, Error *error);
