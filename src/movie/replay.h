// Plays a movie on a one-lane machine. Past its end the game coasts, with nothing held.
#pragma once

#include "machine/spec.h"
#include "movie/movie.h"

// A one-lane machine that will only go forward from power-on. One whose state is to be taken, as for the
// start of a search, comes from machine_open instead.
Machine *replay_open(const MachineSpec *spec, Error *error);

static inline StepResult replay_step(Machine *machine, const Movie *movie, size_t frame) {
    const Input input = movie_input(movie, frame);
    return machine_step(machine, &input, 1);
}

enum { STACK_SIZE = 0x100 };

// The first memory area, which is work RAM.
static inline const uint8_t *replay_ram(const Machine *machine) {
    return batch_row(&machine->batch, machine->areas[0].row);
}

// Called after each frame has run. Returning false ends the replay as a failure.
typedef bool FrameHook(void *context, Machine *machine, size_t frame, StepResult result, Error *error);

// Runs frames 0 to `frames` - 1 on a machine at power-on. `hook` may be NULL. A jammed NES plays on; a
// libretro core that dies is a failure.
bool replay_run(Machine *machine, const Movie *movie, size_t frames, FrameHook *hook, void *context,
                Error *error);
// Runs on to the movie's end, on a machine that has played that many of its frames.
bool replay_rest(Machine *machine, const Movie *movie, size_t played, Error *error);
