// A movie that can be edited and played from any frame. Savestates along it make a seek cheap.
//
// Frames count from the greenzone's origin: "at frame n" is the state after n inputs. The savestates are
// evenly spaced, and when they would pass the memory limit, every second one is dropped.
#pragma once

#include "search/worker.h"

typedef struct {
    Worker worker; // one lane, at frame `at`. Bind an evaluator to it for greenzone_step
    Input *inputs;
    uint32_t frames;
    uint32_t at;

    size_t input_capacity;
    uint8_t *savestates; // at frames 0, spacing, 2 * spacing, ...
    uint32_t saved;
    uint32_t savestate_limit;
    uint32_t spacing;
} Greenzone;

// `origin` is a whole state. The savestates take at most `memory` bytes, but there are always two or more.
// Close it either way.
bool greenzone_open(Greenzone *greenzone, const MachineSpec *spec, const uint8_t *origin, uint64_t memory,
                    Error *error);
// Harmless on a zeroed one.
void greenzone_close(Greenzone *greenzone);

// Makes these inputs the whole movie. The savestates before the first changed frame stay. The machine moves
// only if it stood after that frame.
bool greenzone_load(Greenzone *greenzone, const Input *inputs, uint32_t frames, Error *error);
// Goes to any frame of the movie, forwards or back. Nothing is evaluated on the way.
void greenzone_seek(Greenzone *greenzone, uint32_t frame);
// Plays `input` as the next frame. If the movie had another input there, it now ends with this one.
// `evaluation` may be NULL; see worker_step. Only memory can fail.
bool greenzone_step(Greenzone *greenzone, Input input, Evaluation *evaluation, Error *error);

// The state at frame `at`, until the machine next moves. Do not write to it.
static inline const uint8_t *greenzone_state(const Greenzone *greenzone) {
    return greenzone->worker.machine->batch.rows;
}
