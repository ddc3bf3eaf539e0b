// Plays sweeps on all workers of a pool.
#pragma once

#include "search/moves/rollout_runner.h"
#include "search/task.h"

typedef struct {
    WorkerPool *pool;
    RolloutRunner *runners; // one for each worker
    uint32_t capacity;      // shots that each of them plays at once
} Sweeper;

// Binds the pool of the task's workspace, and uses up to half of `budget`. In `goal` and `fail`, start(...)
// reads `origin`. Close it even on failure.
bool sweeper_open(Sweeper *sweeper, const MoveSpec *move, const SearchTask *task, const uint8_t *origin,
                  uint64_t budget, Error *error);
// Harmless on a zeroed one.
void sweeper_close(Sweeper *sweeper);

static inline size_t sweeper_capacity(const Sweeper *sweeper) {
    return (size_t)sweeper->pool->count * sweeper->capacity;
}

typedef struct {
    void *context;
    // Called often, on every thread. Returning false ends the sweep.
    bool (*go_on)(void *context);
    // Called on the caller's thread, with the frames emulated so far.
    void (*show)(void *context, uint64_t steps);
} SweepWatch;

// Fills the outcomes, and returns true, unless `watch` ends it. `watch` may be NULL.
bool sweeper_run(Sweeper *sweeper, const ShotSweep *sweep, const SweepWatch *watch);
