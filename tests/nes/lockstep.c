#include "nes/lockstep.h"

#include <stdlib.h>

enum { CHECKED_LANES = 4 };

// In two parts, unless that fails.
static StepResult step_in_parts(Machine *machine, const Input *inputs, LaneSet active, uint32_t *paused) {
    const size_t size = batch_footprint(&machine->batch);
    void *before = malloc(size);
    assert_present(before);
    memcpy(before, machine->batch.rows, size);
    Halfway halfway;
    const bool begun = machine->ops->begin_step(machine, active, &halfway);
    if (!begun) {
        memcpy(machine->batch.rows, before, size);
    }
    free(before);
    *paused += begun ? lanes_count(halfway.paused) : 0;
    return begun ? machine->ops->end_step(machine, inputs, active, halfway)
                 : machine_step(machine, inputs, active);
}

uint32_t lockstep_check(const Lockstep *test) {
    NesSetup plain = *test->setup;
    plain.runs_idle_loops = true;
    Machine *wide = machine_for(test->setup, test->lanes);
    const uint32_t lanes = wide->batch.lanes;
    Random random = {test->seed};
    Machine *singles[CHECKED_LANES];
    const uint32_t checked[CHECKED_LANES] = {0, lanes - 1, random_below(&random, lanes),
                                             random_below(&random, lanes)};
    for (size_t i = 0; i < CHECKED_LANES; i++) {
        singles[i] = machine_for(&plain, 1);
        if (test->start) {
            batch_fill(&singles[i]->batch, test->start);
            batch_fill(&wide->batch, test->start);
        }
    }
    Input inputs[LANES_LIMIT] = {0};
    uint32_t paused = 0;
    for (uint32_t frame = 0; frame < test->frames; frame++) {
        const bool in_parts = frame % 3 == 1;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const Input commands =
                random_below(&random, 40) == 0 && !in_parts ? 0 : INPUT_RESET | INPUT_POWER;
            inputs[lane] &= ~(INPUT_RESET | INPUT_POWER);
            inputs[lane] = random_below(&random, test->change) == 0
                               ? random_next(&random) & test->buttons & ~commands
                               : inputs[lane];
        }
        const LaneSet active = lanes_first(lanes) & (frame % 8 == 7 ? random_next(&random) : UINT64_MAX);
        const StepResult result =
            in_parts ? step_in_parts(wide, inputs, active, &paused) : machine_step(wide, inputs, active);
        const char *where = format_text("%s, frame %u", test->name, frame);
        for (size_t i = 0; i < CHECKED_LANES; i++) {
            const StepResult alone = machine_step(singles[i], &inputs[checked[i]], active >> checked[i] & 1);
            assert_same_state(wide, checked[i], singles[i], where);
            assert_int_equal(result.polled >> checked[i] & 1, alone.polled);
            assert_int_equal(result.crashed >> checked[i] & 1, alone.crashed);
        }
    }
    for (size_t i = 0; i < CHECKED_LANES; i++) {
        machine_close(singles[i]);
    }
    machine_close(wide);
    return paused;
}
