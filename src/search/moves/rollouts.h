// The shots that one worker is playing, and which of them are in its machine's lanes.
//
// A rollout is one state, with all the shots that have pressed the same buttons so far. There are far more
// rollouts than lanes. Those that wait are queued by their step of the move, and the lanes serve one queue at
// a time, because lanes are fastest when they all run the same code.
#pragma once

#include "search/moves/savestate_pool.h"
#include "search/moves/step.h"
#include "search/moves/sweep.h"

typedef struct RolloutShot RolloutShot;
struct RolloutShot {
    RolloutShot *next;
    size_t index; // in the sweep
    StepProgress progress;
    Input input; // that it wants next
};

typedef struct Rollout Rollout;
struct Rollout {
    Rollout *next;
    RolloutShot *shots;
    const MoveStart *start;
    MoveOutcome outcome; // so far
    uint32_t elapsed;    // frames in this step
    Input input;         // for the next frame, if `decided`
    bool decided;
    bool lagged;
};

// Rollouts that are still shared go first, since they feed the others.
enum { QUEUE_SHARED, QUEUE_COUNT = MOVE_STEP_LIMIT + 2 };

typedef struct {
    Rollout *first;
    uint32_t count;
} RolloutQueue;

typedef struct {
    SavestatePool savestates;
    Rollout *all; // a rollout's index is its savestate's slot
    RolloutShot *all_shots;
    Rollout *spare;
    RolloutShot *spare_shots;
    uint32_t room; // for more shots

    Rollout *in_lane[LANES_LIMIT];
    LaneSet live;

    RolloutQueue queues[QUEUE_COUNT];
    uint32_t waiting; // in all of them
    uint32_t serving;
    RolloutQueue ended; // they succeeded, and have yet to be evaluated
} Rollouts;

// There is room for `capacity` shots. Destroy it even on failure.
bool rollouts_create(Rollouts *rollouts, Batch *batch, uint32_t capacity, Error *error);
void rollouts_destroy(Rollouts *rollouts);
// Forgets all rollouts. Call it when the batch has been filled with a new base.
void rollouts_reset(Rollouts *rollouts);

// Queues `count` of a sweep's shots from `first` on: one rollout for each run of shots with the same start.
void rollouts_add(Rollouts *rollouts, const SweepShot *shots, size_t first, uint32_t count);
// Queues `copy` as a new rollout, with the lane's state.
void rollouts_fork(Rollouts *rollouts, uint32_t lane, const Rollout *copy);
// Fills the free lanes, and swaps rollouts that are at another step than the rest for ones that are not.
void rollouts_fill_lanes(Rollouts *rollouts);
// Sends the running rollouts back to their queues, and fills the lanes with ended ones.
void rollouts_load_ended(Rollouts *rollouts);

// These free a lane. Its rollout joins the ended ones, or is forgotten.
void rollouts_end(Rollouts *rollouts, uint32_t lane);
void rollouts_drop(Rollouts *rollouts, uint32_t lane);
