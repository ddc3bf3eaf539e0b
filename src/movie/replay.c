#include "movie/replay.h"

Machine *replay_open(const MachineSpec *spec, Error *error) {
    Machine *machine = machine_open(spec, 1, error);
    if (machine) {
        machine_play_straight(machine);
    }
    return machine;
}

static bool run_frames(Machine *machine, const Movie *movie, size_t first, size_t end, FrameHook *hook,
                       void *context, Error *error) {
    for (size_t frame = first; frame < end; frame++) {
        const StepResult result = replay_step(machine, movie, frame);
        if (result.crashed && machine_failure(machine)) {
            return FAIL(error, "at frame %zu: %s", frame, machine_failure(machine));
        }
        if (hook && !hook(context, machine, frame, result, error)) {
            return false;
        }
    }
    return true;
}

bool replay_run(Machine *machine, const Movie *movie, size_t frames, FrameHook *hook, void *context,
                Error *error) {
    return run_frames(machine, movie, 0, frames, hook, context, error);
}

bool replay_rest(Machine *machine, const Movie *movie, size_t played, Error *error) {
    return run_frames(machine, movie, played, movie->frames, NULL, NULL, error);
}
