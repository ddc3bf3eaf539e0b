#include "search/beam/fork.h"

#include "base/memory.h"

enum { REST = 16 };

// Unforked, each batch of children would run the shared part. The parents' own batch costs up to two of
// those, because its lanes are less alike.
static bool pays(const Worker *worker, uint32_t jobs) {
    return jobs > 2 * worker->machine->batch.lanes;
}

bool fork_is_due(Fork *fork, const Worker *worker, uint32_t jobs) {
    const bool due = fork->rest == 0;
    fork->rest -= !due;
    return due && pays(worker, jobs);
}

void fork_review(Fork *fork, const Worker *worker, uint32_t jobs) {
    fork->rest = pays(worker, jobs) ? 0 : REST;
}

bool fork_make(Fork *fork, Worker *worker, uint32_t count, size_t slack, bool *made) {
    Machine *machine = worker->machine;
    const uint64_t before = machine->work.instructions;
    *made = machine->ops->begin_step(machine, lanes_first(count), &fork->halfway);
    fork->instructions = machine->work.instructions - before;
    if (*made) {
        changes_find(&worker->changes, &machine->batch, lanes_first(count));
        if (!arena_fit(&fork->delta, delta_size(&worker->changes, machine->batch.lanes), slack,
                       &worker->error)) {
            return false;
        }
        delta_write(fork->delta.bytes, &worker->changes, &machine->batch);
    }
    return true;
}

StepResult fork_step(const Fork *fork, Worker *worker, const uint32_t *parents, const Input *inputs,
                     uint32_t count) {
    Machine *machine = worker->machine;
    Halfway halfway = {0};
    uint32_t sources[LANES_LIMIT];
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        sources[lane] = parents[MIN(lane, count - 1)];
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        halfway.paused |= (fork->halfway.paused >> parents[lane] & 1) << lane;
        halfway.rolled |= (fork->halfway.rolled >> parents[lane] & 1) << lane;
    }
    delta_copy_lanes(fork->delta.bytes, sources, &machine->batch);
    worker->steps += count;
    return machine->ops->end_step(machine, inputs, lanes_first(count), halfway);
}
