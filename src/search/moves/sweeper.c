#include "search/moves/sweeper.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "base/threads.h"
#include "machine/libretro_machine.h"
#include "search/moves/rollout_runner.h"
#include "search/strategies.h"

// More rollouts in the air make fuller queues, until they no longer fit the processor's cache.
enum { ROLLOUTS_A_LANE = 128, FEWEST_ROLLOUTS = 8, FRAMES_BETWEEN_LOOKS = 16 };

// What a worker needs besides its rollouts, in states for each lane: the batch, and the savestates's tables
// and mark.
enum { STATES_A_LANE = 2, STATES_A_WORKER = 8 };

struct Sweeper {
    Threads *workers;
    RolloutRunner **runners;
    uint32_t count;
    uint32_t capacity; // of each worker

    const ShotSweep *sweep;
    const SweepWatch *watch;
    atomic_size_t next_trial;
    atomic_uint_least64_t steps;
    atomic_bool stopped;
};

// Sets the number of workers and their capacity. Memory comes before the number of threads asked for.
static bool size_sweeper(Sweeper *sweeper, const Batch *batch, const SearchOptions *options, Error *error) {
    const uint64_t states = search_budget(options) / 2 / batch->size;
    const uint64_t fixed = STATES_A_WORKER + STATES_A_LANE * batch->lanes;
    const uint64_t least = fixed + MAX(FEWEST_ROLLOUTS, 2 * batch->lanes);
    if (states < least) {
        return FAIL(error, "this game's states are too large for so little memory; raise --memory");
    }
    sweeper->count = (uint32_t)MIN(options->threads ? options->threads : system_cores(), states / least);
    sweeper->capacity =
        (uint32_t)MIN(states / sweeper->count - fixed, ROLLOUTS_A_LANE * MAX(batch->lanes, 2));
    return true;
}

static bool hire(Sweeper *sweeper, const MoveSpec *move, const MachineSpec *spec,
                 const SearchOptions *options, Error *error) {
    Machine *first = machine_open(spec, options->lanes, error);
    if (first && size_sweeper(sweeper, &first->batch, options, error)) {
        sweeper->runners = memory_new(sweeper->count, sizeof(RolloutRunner *), error);
    }
    if (!sweeper->runners) {
        machine_close(first);
        return false;
    }
    for (uint32_t i = 0; i < sweeper->count; i++) {
        Machine *machine = i == 0 ? first : machine_open(spec, options->lanes, error);
        sweeper->runners[i] = rollout_runner_open(move, machine, sweeper->capacity, error);
        if (!sweeper->runners[i]) {
            return false;
        }
    }
    sweeper->workers = threads_start(sweeper->count, error);
    return sweeper->workers != NULL;
}

Sweeper *sweeper_open(const MoveSpec *move, const MachineSpec *spec, const SearchOptions *options,
                      Error *error) {
    Sweeper *sweeper = memory_new(1, sizeof *sweeper, error);
    if (sweeper && !hire(sweeper, move, spec, options, error)) {
        sweeper_close(sweeper);
        return NULL;
    }
    return sweeper;
}

void sweeper_close(Sweeper *sweeper) {
    if (!sweeper) {
        return;
    }
    threads_stop(sweeper->workers);
    for (uint32_t i = 0; sweeper->runners && i < sweeper->count; i++) {
        rollout_runner_close(sweeper->runners[i]);
    }
    free(sweeper->runners);
    free(sweeper);
}

size_t sweeper_capacity(const Sweeper *sweeper) {
    return (size_t)sweeper->count * sweeper->capacity;
}

Machine *sweeper_machine(const Sweeper *sweeper) {
    return rollout_runner_machine(sweeper->runners[0]);
}

// A share is large, so that its shots have much in common, but leaves the other threads as much to do.
static uint32_t share_size(const Sweeper *sweeper) {
    const size_t even = (sweeper->sweep->count - 1) / sweeper->count + 1;
    const size_t shares = (even - 1) / (sweeper->capacity / 4) + 1;
    return (uint32_t)((even - 1) / shares + 1);
}

// Returns false if no trial is left.
static bool take_share(Sweeper *sweeper, RolloutRunner *runner, uint32_t share) {
    const size_t first = atomic_fetch_add(&sweeper->next_trial, share);
    if (first >= sweeper->sweep->count) {
        return false;
    }
    rollout_runner_add(runner, first, (uint32_t)MIN(share, sweeper->sweep->count - first));
    return true;
}

static void work(void *context, uint32_t worker) {
    Sweeper *sweeper = context;
    RolloutRunner *runner = sweeper->runners[worker];
    const SweepWatch *watch = sweeper->watch;
    const uint32_t share = share_size(sweeper);
    rollout_runner_begin(runner, sweeper->sweep);
    for (bool more = true, busy = true; (more || busy) && !sweeper->stopped;) {
        if (more && rollout_runner_room(runner) >= share) {
            more = take_share(sweeper, runner, share);
        }
        const uint64_t before = rollout_runner_steps(runner);
        busy = true;
        for (uint32_t frame = 0; busy && frame < FRAMES_BETWEEN_LOOKS; frame++) {
            busy = rollout_runner_advance(runner);
        }
        sweeper->steps += rollout_runner_steps(runner) - before;
        if (watch && worker == 0) {
            watch->show(watch->context, sweeper->steps);
        }
        if (watch && !watch->go_on(watch->context)) {
            sweeper->stopped = true;
        }
    }
}

bool sweeper_run(Sweeper *sweeper, const ShotSweep *sweep, const SweepWatch *watch) {
    sweeper->sweep = sweep;
    sweeper->watch = watch;
    sweeper->next_trial = 0;
    sweeper->stopped = false;
    if (sweep->count == 1) {
        work(sweeper, 0);
    } else if (sweep->count > 1) {
        threads_run(sweeper->workers, work, sweeper);
    }
    return !sweeper->stopped;
}

void sweeper_report(const Sweeper *sweeper, SearchResult *result) {
    result->steps = sweeper->steps;
    result->threads = sweeper->count;
    result->lanes = sweeper_machine(sweeper)->batch.lanes;
    result->work = (MachineWork){0};
    for (uint32_t i = 0; i < sweeper->count; i++) {
        const Machine *machine = rollout_runner_machine(sweeper->runners[i]);
        result->work.instructions += machine->work.instructions;
        result->work.lane_instructions += machine->work.lane_instructions;
        if (libretro_machine_failure(machine)) {
            error_set(&result->crash, "%s", libretro_machine_failure(machine));
        }
    }
}
