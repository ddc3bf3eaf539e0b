#include "search/greenzone.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

enum { FIRST_SPACING = 16, FEWEST_SAVESTATES = 2, MOST_SAVESTATES = 4096 };

static uint8_t *savestate(const Greenzone *greenzone, uint32_t number) {
    return greenzone->savestates + (size_t)number * greenzone->worker.machine->batch.size;
}

bool greenzone_open(Greenzone *greenzone, const MachineSpec *spec, const uint8_t *origin, uint64_t memory,
                    Error *error) {
    *greenzone = (Greenzone){.spacing = FIRST_SPACING, .saved = 1};
    if (!worker_open(&greenzone->worker, spec, 1, error)) {
        return false;
    }
    Batch *batch = &greenzone->worker.machine->batch;
    // An even number, so that the frame which finds them full is one that the wider spacing keeps.
    greenzone->savestate_limit =
        (uint32_t)MIN(MAX(memory / batch->size, FEWEST_SAVESTATES), MOST_SAVESTATES) / 2 * 2;
    greenzone->savestates = memory_new(greenzone->savestate_limit, batch->size, error);
    if (greenzone->savestates) {
        memcpy(greenzone->savestates, origin, batch->size);
        batch_fill(batch, origin);
    }
    return greenzone->savestates != NULL;
}

void greenzone_close(Greenzone *greenzone) {
    worker_close(&greenzone->worker);
    free(greenzone->inputs);
    free(greenzone->savestates);
    *greenzone = (Greenzone){0};
}

static void count_frame(Greenzone *greenzone) {
    const Batch *batch = &greenzone->worker.machine->batch;
    if (++greenzone->at != (uint64_t)greenzone->saved * greenzone->spacing) {
        return;
    }
    if (greenzone->saved == greenzone->savestate_limit) {
        greenzone->saved /= 2;
        greenzone->spacing *= 2;
        for (uint32_t i = 1; i < greenzone->saved; i++) {
            memcpy(savestate(greenzone, i), savestate(greenzone, 2 * i), batch->size);
        }
    }
    batch_get(batch, 0, savestate(greenzone, greenzone->saved++));
}

static void restore(Greenzone *greenzone, uint32_t number) {
    batch_fill(&greenzone->worker.machine->batch, savestate(greenzone, number));
    greenzone->at = number * greenzone->spacing;
}

static void truncate_movie(Greenzone *greenzone, uint32_t frames) {
    greenzone->frames = frames;
    greenzone->saved = MIN(greenzone->saved, frames / greenzone->spacing + 1);
    if (greenzone->at > frames) {
        restore(greenzone, greenzone->saved - 1);
    }
}

bool greenzone_load(Greenzone *greenzone, const Input *inputs, uint32_t frames, Error *error) {
    if (!memory_reserve(&greenzone->inputs, &greenzone->input_capacity, frames, sizeof(Input), error)) {
        return false;
    }
    uint32_t same = 0;
    while (same < MIN(frames, greenzone->frames) && inputs[same] == greenzone->inputs[same]) {
        same++;
    }
    truncate_movie(greenzone, same);
    for (; greenzone->frames < frames; greenzone->frames++) {
        greenzone->inputs[greenzone->frames] = inputs[greenzone->frames];
    }
    return true;
}

void greenzone_seek(Greenzone *greenzone, uint32_t frame) {
    assert(frame <= greenzone->frames);
    const uint32_t nearest = MIN(frame / greenzone->spacing, greenzone->saved - 1);
    if (greenzone->at > frame || greenzone->at < nearest * greenzone->spacing) {
        restore(greenzone, nearest);
    }
    while (greenzone->at < frame) {
        worker_run(&greenzone->worker, &greenzone->inputs[greenzone->at], 1);
        count_frame(greenzone);
    }
}

bool greenzone_step(Greenzone *greenzone, Input input, Evaluation *evaluation, Error *error) {
    const uint32_t at = greenzone->at;
    if (at == greenzone->frames || greenzone->inputs[at] != input) {
        if (!memory_reserve(&greenzone->inputs, &greenzone->input_capacity, (size_t)at + 1, sizeof(Input),
                            error)) {
            return false;
        }
        truncate_movie(greenzone, at);
        greenzone->inputs[greenzone->frames++] = input;
    }
    worker_step(&greenzone->worker, &input, evaluation ? evaluation : &(Evaluation){.active = 1});
    count_frame(greenzone);
    return true;
}
