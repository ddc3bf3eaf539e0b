// Plays a sweep's shots in the lanes of one worker.
//
// An outcome depends only on its shot and its start: not on the lane, on what else is being played, or on how
// often the rollout had to wait.
#pragma once

#include "search/moves/rollouts.h"
#include "search/worker.h"

typedef struct {
    const MoveSpec *move;
    const ShotSweep *sweep;
    Worker *worker;
    Rollouts rollouts;
    Delta *before_probe;

    int32_t frames[LANES_LIMIT];
    const uint8_t *starts[LANES_LIMIT];
    ExprValue values[PROFILE_SLOTS + PARAMETER_LIMIT];
    ExprContext move_context; // start(...) reads the state in which the move began
    ExprContext goal_context; // start(...) reads `origin`
} RolloutRunner;

// It plays up to `capacity` shots at once. It points into itself. Close it even on failure.
bool rollout_runner_open(RolloutRunner *runner, const MoveSpec *move, Worker *worker, const uint8_t *origin,
                         uint32_t capacity, Error *error);
// Harmless on a zeroed one.
void rollout_runner_close(RolloutRunner *runner);

// Drops what it was playing. The sweep has a shot. Hand its shots over with rollouts_add.
void rollout_runner_begin(RolloutRunner *runner, const ShotSweep *sweep);
// Plays one frame. Returns false once every shot that it was given has its outcome.
bool rollout_runner_advance(RolloutRunner *runner);
