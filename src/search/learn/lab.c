#include "search/learn/lab.h"

#include <stdlib.h>

#include "base/memory.h"

enum { LONGEST_HOLD = 16, STRETCH = 64 };

bool lab_open(Lab *lab, const MachineSpec *spec, const uint8_t *roles, Error *error) {
    *lab = (Lab){.spec = spec, .machine = machine_open(spec, 0, error), .error = error};
    if (!lab->machine) {
        return false;
    }
    lab->size = lab->machine->batch.size;
    if (!(lab->roles = lab_new(lab, lab->size, 1))) {
        return false;
    }
    memcpy(lab->roles, roles, lab->size);
    lab->keyer = keyer_open(lab->roles, lab->size, lab->machine->stack_pointer_row, error);
    return lab->keyer && changes_create(&lab->changes, lab->size, error);
}

void lab_close(Lab *lab) {
    for (size_t i = 0; i < lab->blocks.size / sizeof(void *); i++) {
        free(((void **)lab->blocks.data)[i]);
    }
    buffer_free(&lab->blocks);
    if (lab->instance) {
        lab->evaluator->close(lab->instance);
    }
    changes_destroy(&lab->changes);
    keyer_close(lab->keyer);
    machine_close(lab->machine);
    *lab = (Lab){0};
}

bool lab_instance_evaluator(Lab *lab, const Evaluator *evaluator) {
    lab->evaluator = evaluator;
    lab->instance = evaluator->open(evaluator->context, lab->machine, lab->error);
    return lab->instance != NULL;
}

void *lab_new(Lab *lab, size_t count, size_t size) {
    void **block = (void **)buffer_extend(&lab->blocks, sizeof *block);
    if (!buffer_ok(&lab->blocks, lab->error)) {
        return NULL;
    }
    *block = memory_new(count, size, lab->error);
    return *block;
}

void lab_script(Lab *lab, Input *inputs, uint32_t frames) {
    for (uint32_t frame = 0; frame < frames;) {
        const Input held = lab->choices[random_below(&lab->random, lab->choice_count)];
        const uint32_t until = frame + 1 + random_below(&lab->random, LONGEST_HOLD);
        for (; frame < MIN(until, frames); frame++) {
            inputs[frame] = held;
        }
    }
}

static void load(Lab *lab, Trial *trials, uint32_t count) {
    Batch *batch = &lab->machine->batch;
    batch_fill(batch, trials->from);
    keyer_rebase(lab->keyer, trials->from);
    for (uint32_t lane = 0; lane < count; lane++) {
        Trial *trial = &trials[lane];
        if (trial->from != trials->from) {
            batch_put(batch, lane, trial->from);
        }
        batch_row(batch, trial->row)[lane] += trial->nudge;
        batch_touch(batch, trial->row);
        trial->history = 0;
        trial->over = false;
    }
}

static void step(Lab *lab, Trial *trials, uint32_t count, uint32_t frame, Rows watched) {
    const Batch *batch = &lab->machine->batch;
    const LaneSet active = lanes_first(count);
    Input inputs[LANES_LIMIT] = {0};
    Evaluation evaluation = {.active = active, .depth = lab->depth + frame + 1};
    for (uint32_t lane = 0; lane < count; lane++) {
        inputs[lane] = trials[lane].inputs[frame];
        evaluation.stage[lane] = trials[lane].stage;
    }
    const LaneSet crashed = machine_step(lab->machine, inputs, active).crashed;
    if (lab->instance) {
        evaluate_batch(lab->evaluator, lab->instance, lab->machine, &evaluation);
    }
    uint64_t keys[LANES_LIMIT];
    changes_find(&lab->changes, batch, active);
    keyer_hash(lab->keyer, batch, &lab->changes, active, keys);
    for (uint32_t lane = 0; lane < count; lane++) {
        Trial *trial = &trials[lane];
        const uint64_t end =
            (evaluation.failed | crashed) >> lane & 1 ? 1 : (evaluation.goal >> lane & 1) * 2;
        trial->stage = evaluation.stage[lane];
        trial->key = end ? end : keys[lane] + trial->stage;
        trial->history = trial->over ? trial->history : random_mix(trial->history + trial->key);
        trial->over |= end != 0;
        for (uint32_t i = 0; trial->trace && i < watched.count; i++) {
            trial->trace[(size_t)frame * watched.count + i] = batch_row(batch, watched.items[i])[lane];
        }
    }
    lab->steps += count;
}

void lab_play(Lab *lab, Trial *trials, size_t count, uint32_t frames, Rows watched) {
    const Batch *batch = &lab->machine->batch;
    for (size_t first = 0; first < count; first += batch->lanes) {
        const uint32_t lanes = (uint32_t)MIN(count - first, batch->lanes);
        load(lab, trials + first, lanes);
        for (uint32_t frame = 0; frame < frames; frame++) {
            step(lab, trials + first, lanes, frame, watched);
        }
        for (uint32_t lane = 0; lane < lanes; lane++) {
            if (trials[first + lane].to) {
                batch_get(batch, lane, trials[first + lane].to);
            }
        }
    }
}

// Whether a, with the first `count` suspects as b has them, goes another way than a does.
static bool parts_ways(Lab *lab, const Twins *twins, Rows suspects, uint32_t count, uint8_t *spare) {
    memcpy(spare, twins->a, lab->size);
    for (uint32_t i = 0; i < count; i++) {
        spare[suspects.items[i]] = twins->b[suspects.items[i]];
    }
    Trial trials[] = {{.from = twins->a, .inputs = twins->inputs, .stage = twins->stage},
                      {.from = spare, .inputs = twins->inputs, .stage = twins->stage}};
    lab_play(lab, trials, COUNT_OF(trials), twins->frames, (Rows){0});
    return trials[0].history != trials[1].history;
}

int32_t lab_blame(Lab *lab, const Twins *twins, Rows suspects, uint8_t *spare) {
    uint32_t harmless = 0;
    uint32_t harmful = suspects.count;
    if (!parts_ways(lab, twins, suspects, harmful, spare)) {
        return NO_ROW;
    }
    while (harmful - harmless > 1) {
        const uint32_t middle = (harmless + harmful) / 2;
        *(parts_ways(lab, twins, suspects, middle, spare) ? &harmful : &harmless) = middle;
    }
    return (int32_t)suspects.items[harmless];
}

uint32_t lab_next_difference(const Lab *lab, const uint8_t *a, const uint8_t *b, uint32_t row) {
    while (row < lab->size && a[row] == b[row]) {
        row += row % STRETCH == 0 && memcmp(a + row, b + row, STRETCH) == 0 ? STRETCH : 1;
    }
    return row;
}

bool lab_address(const Machine *machine, uint32_t row, uint32_t *address) {
    for (const MemoryArea *area = machine->areas; area < machine->areas + machine->area_count; area++) {
        if (row - area->row < area->size) {
            *address = area->address + (row - area->row);
            return true;
        }
    }
    return false;
}
