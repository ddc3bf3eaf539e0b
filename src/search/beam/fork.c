#include "search/beam/fork.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/turn.h"

enum { REST = 16 };
// In instructions: what keeping the parents costs, and about what the chips add to the shared part.
enum { KEEPING_COST = 600, CHIPS_COST = 200 };

bool fork_create(Fork *fork, uint32_t state_size, Error *error) {
    *fork = (Fork){.rows = memory_new(state_size / 64, sizeof *fork->rows, error)};
    return fork->rows && states_create(&fork->states, state_size, error);
}

void fork_destroy(Fork *fork) {
    states_destroy(&fork->states);
    arena_free(&fork->scratch);
    free(fork->rows);
}

static bool keep_parents(Fork *fork, Hand *hand, uint32_t count, size_t slack) {
    const Batch *batch = &hand->machine->batch;
    States *states = &fork->states;
    changes_find(&hand->changes, batch, lanes_first(count));
    memset(fork->rows, 0, batch->size / 8);
    changes_add_rows(&hand->changes, fork->rows);
    states_shape(states, batch->base, fork->rows);
    if (!states_reserve(states, count, 1, slack, &hand->error) ||
        !arena_fit(&fork->scratch, turner_footprint(states), slack, &hand->error)) {
        return false;
    }
    const Turner turner = turner_place(states, fork->scratch.bytes);
    Pen pen = {0};
    turn_batch(&turner, batch, lanes_first(count));
    for (uint32_t lane = 0; lane < count; lane++) {
        pen_advance(&pen, turner_squeeze(&turner, lane, states_place(states, &pen, lane)));
    }
    states_finish(states, slack);
    return true;
}

// Unforked, each batch of children would run the shared part. The parents' own batch costs about two of
// those, because its lanes are less alike.
static int64_t batches_saved(const Hand *hand, uint32_t parents) {
    return (int64_t)(parents * hand->problem->input_count / hand->machine->batch.lanes) - 2;
}

bool fork_is_due(Fork *fork, const Hand *hand, uint32_t count) {
    const bool due = fork->rest == 0;
    fork->rest -= !due;
    return due && batches_saved(hand, count) > 0;
}

bool fork_make(Fork *fork, Hand *hand, uint32_t count, size_t slack, bool *made) {
    Machine *machine = hand->machine;
    const uint64_t before = machine->work.instructions;
    *made = machine->ops->begin_step(machine, lanes_first(count), &fork->halfway);
    fork->instructions = machine->work.instructions - before;
    if (*made && !keep_parents(fork, hand, count, slack)) {
        return false;
    }
    const int64_t saved =
        batches_saved(hand, lanes_count(fork->halfway.paused)) * (int64_t)(fork->instructions + CHIPS_COST);
    fork->rest = *made && saved >= KEEPING_COST ? 0 : REST;
    return true;
}

StepResult fork_step(const Fork *fork, Hand *hand, const uint32_t *parents, const Input *inputs,
                     uint32_t count) {
    Machine *machine = hand->machine;
    Halfway halfway = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        halfway.paused |= (fork->halfway.paused >> parents[lane] & 1) << lane;
        halfway.rolled |= (fork->halfway.rolled >> parents[lane] & 1) << lane;
    }
    states_load(&fork->states, &machine->batch, parents, count);
    hand->steps += count;
    return machine->ops->end_step(machine, inputs, lanes_first(count), halfway);
}
