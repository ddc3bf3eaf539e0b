#include "search/moves/sweeper.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"

// More rollouts make fuller queues, until they no longer fit the processor's cache.
enum { ROLLOUTS_A_LANE = 128, FEWEST_ROLLOUTS = 8, MOST_ROLLOUTS = 1024, FRAMES_BETWEEN_LOOKS = 16 };

// Besides its rollouts, a runner takes as much as a state for each lane and this many more.
enum { STATES_A_RUNNER = 9 };

typedef struct {
    Sweeper *sweeper;
    const ShotSweep *sweep;
    const SweepWatch *watch;
    uint32_t chunk;
    atomic_size_t next_shot;
    atomic_uint_least64_t steps;
    atomic_bool stopped;
} SweepJob;

bool sweeper_open(Sweeper *sweeper, const MoveSpec *move, const SearchTask *task, const uint8_t *origin,
                  uint64_t budget, Error *error) {
    WorkerPool *pool = &task->workspace->pool;
    const uint64_t states = budget / 2 / pool->state_size / pool->count;
    const uint64_t fixed = STATES_A_RUNNER + pool->lanes;
    if (states < fixed + FEWEST_ROLLOUTS) {
        return FAIL(error, "this game's states are too large for so little memory; raise --memory");
    }
    *sweeper =
        (Sweeper){pool, memory_new(pool->count, sizeof(RolloutRunner), error),
                  (uint32_t)MIN(states - fixed, MIN(ROLLOUTS_A_LANE * MAX(pool->lanes, 2), MOST_ROLLOUTS))};
    bool ok = sweeper->runners && pool_bind(pool, NULL, task->problem.roles, error);
    for (uint32_t i = 0; ok && i < pool->count; i++) {
        ok = rollout_runner_open(&sweeper->runners[i], move, &pool->workers[i], origin, sweeper->capacity,
                                 error);
    }
    return ok;
}

void sweeper_close(Sweeper *sweeper) {
    for (uint32_t i = 0; sweeper->runners && i < sweeper->pool->count; i++) {
        rollout_runner_close(&sweeper->runners[i]);
    }
    free(sweeper->runners);
}

static bool play_chunks(void *context, Worker *worker) {
    SweepJob *job = context;
    RolloutRunner *runner = &job->sweeper->runners[worker->number];
    const ShotSweep *sweep = job->sweep;
    rollout_runner_begin(runner, sweep);
    for (bool busy = true; (busy || job->next_shot < sweep->count) && !job->stopped;) {
        const size_t first = runner->rollouts.room >= job->chunk
                                 ? atomic_fetch_add(&job->next_shot, job->chunk)
                                 : sweep->count;
        if (first < sweep->count) {
            rollouts_add(&runner->rollouts, sweep->shots, first,
                         (uint32_t)MIN(job->chunk, sweep->count - first));
        }
        const uint64_t before = worker->steps;
        busy = true;
        for (uint32_t frame = 0; busy && frame < FRAMES_BETWEEN_LOOKS; frame++) {
            busy = rollout_runner_advance(runner);
        }
        job->steps += worker->steps - before;
        if (job->watch && worker->number == 0) {
            job->watch->show(job->watch->context, job->steps);
        }
        if (job->watch && !job->watch->go_on(job->watch->context)) {
            job->stopped = true;
        }
    }
    return true;
}

bool sweeper_run(Sweeper *sweeper, const ShotSweep *sweep, const SweepWatch *watch) {
    if (sweep->count == 0) {
        return true;
    }
    // A chunk is large, so that its shots have much in common, but leaves the other workers as much to do.
    const size_t share = (sweep->count - 1) / sweeper->pool->count + 1;
    const size_t chunks = (share - 1) / (sweeper->capacity / 4) + 1;
    SweepJob job = {sweeper, sweep, watch, (uint32_t)((share - 1) / chunks + 1),
                    .steps = pool_steps(sweeper->pool)};
    Error never;
    const bool ran = sweep->count == 1 ? play_chunks(&job, sweeper->pool->workers)
                                       : pool_run(sweeper->pool, play_chunks, &job, true, &never);
    return ran && !job.stopped;
}
