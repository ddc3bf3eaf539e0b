// One machine plays as a replay does. Beside it, two others do what a search does: they stray from each
// state, come back to it, and hand it to one another. The game's memory must stay the same.
#include "machine/trial.h"

#include <stdlib.h>

#include "base/memory.h"

enum { TRIAL_FRAMES = 60, STRAY_EVERY = 3, HAND_OVER_EVERY = 10 };

typedef struct {
    const TrialMachines *machines;
    const MachineTrial *trial;
    Machine *turn;
    uint8_t *state;
    uint8_t *roles;
    Random random;
} Bench;

Input trial_input(const Machine *machine, const MachineTrial *trial, Random *random) {
    if (trial->choice_count > 0) {
        return trial->choices[random_next(random) % trial->choice_count];
    }
    const uint32_t chosen = random_below(random, INPUT_BUTTON_BITS);
    Input input = (Input)1 << chosen | (random_next(random) & (PAD_A | PAD_RIGHT));
    FOR_EACH_LANE(bit, input) {
        input &= ~((Input)(machine->button_names[bit] == NULL) << bit);
    }
    return input;
}

static bool step(Machine *machine, Input input, size_t frame, Error *error) {
    return !machine_step(machine, &input, 1).crashed ||
           FAIL(error, "at frame %zu: %s", frame, machine_failure(machine));
}

static bool compare(const Bench *bench, size_t frame, Error *error) {
    const Machine *machine = bench->machines->plain;
    const uint8_t *plain = machine->batch.rows;
    const uint8_t *loaded = bench->turn->batch.rows;
    if (!machine_roles(machine, plain, bench->roles, error)) {
        return false;
    }
    for (const MemoryArea *area = machine->areas; area < machine->areas + machine->area_count; area++) {
        const bool same = memcmp(plain + area->row, loaded + area->row, area->size) == 0;
        for (uint32_t row = area->row; !same && row < area->row + area->size; row++) {
            if (plain[row] != loaded[row] && bench->roles[row] != ROLE_HIDDEN) {
                return FAIL(error,
                            "%s the same after a save and a load: at frame %zu, $%X is $%02X, but $%02X in "
                            "plain play. A search would find routes that do not play back; %s",
                            bench->machines->subject, frame, area->address + row - area->row, loaded[row],
                            plain[row], bench->machines->advice);
            }
        }
    }
    return true;
}

static bool play_start(Bench *bench, Error *error) {
    const MachineTrial *trial = bench->trial;
    for (size_t frame = 0; frame < trial->start_frames; frame++) {
        if (!step(bench->machines->plain, trial->start[frame], frame, error)) {
            return false;
        }
    }
    batch_fill(&bench->turn->batch, trial->start_state);
    return compare(bench, trial->start_frames - 1, error);
}

// A stray step may crash; the search will survive that too.
static void stray(Bench *bench, bool hand_over) {
    Machine *const *searchers = bench->machines->searchers;
    const Input input = trial_input(bench->turn, bench->trial, &bench->random);
    batch_get(&bench->turn->batch, 0, bench->state);
    machine_step(bench->turn, &input, 1);
    if (hand_over) {
        bench->turn = searchers[bench->turn == searchers[0]];
    }
    batch_fill(&bench->turn->batch, bench->state);
}

static bool play(Bench *bench, Error *error) {
    const MachineTrial *trial = bench->trial;
    if (trial->start_frames > 0 && !play_start(bench, error)) {
        return false;
    }
    for (size_t i = 0; i < TRIAL_FRAMES; i++) {
        const Input input = trial_input(bench->turn, trial, &bench->random);
        const size_t frame = trial->start_frames + i;
        if (i % STRAY_EVERY == 1 || i % HAND_OVER_EVERY == 1) {
            stray(bench, i % HAND_OVER_EVERY == 1);
        }
        // Where even plain play crashes there is no more to compare, and no reason to refuse.
        if (!step(bench->machines->plain, input, frame, &(Error){0})) {
            return true;
        }
        if (!step(bench->turn, input, frame, error) || !compare(bench, frame, error)) {
            return false;
        }
    }
    return true;
}

bool trial_run(const TrialMachines *machines, const MachineTrial *trial, Error *error) {
    const uint32_t size = machines->plain->batch.size;
    Bench bench = {machines, trial, machines->searchers[0], .state = memory_new(2, size, error)};
    bench.roles = bench.state ? bench.state + size : NULL;
    const bool passed = bench.state && play(&bench, error);
    free(bench.state);
    return passed;
}

void trial_close(TrialMachines *machines) {
    machine_close(machines->plain);
    machine_close(machines->searchers[0]);
    machine_close(machines->searchers[1]);
}
