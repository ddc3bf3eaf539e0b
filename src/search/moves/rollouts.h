// The shots that one thread has in the air, and which of them are in its machine's lanes.
//
// A rollout is one state, with all the shots that have pressed the same buttons so far. Far more rollouts are
// kept than there are lanes. Those that wait are sorted into queues of rollouts that run the same code, and
// the lanes serve one queue at a time, because a batch costs the union of its lanes' paths.
#pragma once

#include "search/moves/savestate_pool.h"
#include "search/moves/step.h"
#include "search/moves/sweep.h"

typedef struct RolloutShot RolloutShot;
struct RolloutShot {
    RolloutShot *next;
    size_t trial;
    StepProgress progress;
    Input wish;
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

// Rollouts that are still shared go first, since they feed the others. The rest queue by their step.
enum { QUEUE_SHARED, QUEUE_COUNT = MOVE_STEP_LIMIT + 2 };

typedef struct {
    Rollout *first;
    uint32_t count;
} RolloutQueue;

typedef struct {
    SavestatePool savestates;
    Rollout *all; // a rollout's index is its slot in the savestates
    RolloutShot *all_shots;
    Rollout *spare;
    RolloutShot *spare_shots;
    uint32_t spare_shot_count;

    Rollout *in_lane[LANES_LIMIT];
    LaneSet live;

    RolloutQueue queues[QUEUE_COUNT];
    uint32_t waiting; // in all of them
    uint32_t serving;
    RolloutQueue ended; // they succeeded, and have yet to be judged
} Rollouts;

// There is room for `capacity` shots. Destroy it even on failure.
bool rollouts_create(Rollouts *rollouts, Batch *batch, uint32_t capacity, Error *error);
void rollouts_destroy(Rollouts *rollouts);
// Forgets all rollouts. The coming ones are near twins of `state`.
void rollouts_reset(Rollouts *rollouts, const uint8_t *state);

// Queues one rollout for `count` trials from `first` on, which have the same start.
void rollouts_add(Rollouts *rollouts, const MoveStart *start, size_t first, uint32_t count);
// Queues `copy` as a new rollout, with the lane's state.
void rollouts_fork(Rollouts *rollouts, uint32_t lane, const Rollout *copy);
// Fills the free lanes, and swaps rollouts that are out of step with the rest for waiting ones that are not.
void rollouts_fill_lanes(Rollouts *rollouts);

// These free a lane. Its rollout goes to its queue, joins the ended ones, or is over.
void rollouts_suspend(Rollouts *rollouts, uint32_t lane);
void rollouts_end(Rollouts *rollouts, uint32_t lane);
void rollouts_drop(Rollouts *rollouts, uint32_t lane);

// With all lanes free, fills them with ended rollouts.
void rollouts_load_ended(Rollouts *rollouts);
