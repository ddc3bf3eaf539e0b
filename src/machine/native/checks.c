#include "machine/native/checks.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "machine/native_machine.h"
#include "machine/trial.h"

enum { SKIP_TRIAL_FRAMES = 120, FRAMES_A_PRESS = 4 };

// For each frame what is observed, or 0 once the program has failed.
static bool record(const NativeSetup *setup, const MachineTrial *trial, uint32_t skip_limit, uint64_t *hashes,
                   Error *error) {
    Machine *machine = native_machine_open_plain(setup, skip_limit, error);
    bool alive = true;
    for (size_t frame = 0; machine && frame < trial->start_frames; frame++) {
        alive = alive && !machine_step(machine, &trial->start[frame], 1).crashed;
        hashes[frame] = alive ? trial->observe(trial->observer, machine) : 0;
    }
    machine_close(machine);
    return machine != NULL;
}

static size_t first_difference(const uint64_t *a, const uint64_t *b, size_t count) {
    size_t frame = 0;
    while (frame < count && a[frame] == b[frame]) {
        frame++;
    }
    return frame;
}

// With the skips among the first `harmless` hooks play is the same, and with those among `harmful` it is not.
static bool find_culprit(const NativeSetup *setup, const MachineTrial *trial, uint64_t *plain,
                         uint64_t *skipping, Error *error) {
    uint32_t harmless = 0;
    uint32_t harmful = setup->order.hook_count;
    size_t frame = trial->start_frames;
    if (!record(setup, trial, 0, plain, error)) {
        return false;
    }
    for (uint32_t limit = harmful; limit > harmless; limit = (harmless + harmful) / 2) {
        if (!record(setup, trial, limit, skipping, error)) {
            return false;
        }
        const size_t differs = first_difference(plain, skipping, trial->start_frames);
        frame = differs < trial->start_frames ? differs : frame;
        *(differs < trial->start_frames ? &harmful : &harmless) = limit;
    }
    if (frame == trial->start_frames) {
        return true;
    }
    const NativeHook *hook = &setup->order.hooks[harmful - 1];
    const char *name = path_name(setup->order.path);
    return hook->kind == HOOK_SKIP
               ? FAIL(error, "skipping %s changes how %s plays, from frame %zu; take it out of `skip`",
                      hook->name, name, frame)
               : FAIL(error, "%s plays the same inputs differently each time, from frame %zu", name, frame);
}

bool native_check_skips(const NativeSetup *setup, const MachineTrial *trial, Error *error) {
    if (!trial->observe) {
        return true;
    }
    bool skips = false;
    for (uint32_t i = 0; i < setup->order.hook_count; i++) {
        skips |= setup->order.hooks[i].kind == HOOK_SKIP;
    }
    uint64_t *hashes = memory_new(2 * trial->start_frames, sizeof *hashes, error);
    const bool harmless =
        hashes && (!skips || find_culprit(setup, trial, hashes, hashes + trial->start_frames, error));
    free(hashes);
    return harmless;
}

static bool check_skips_at_random(const NativeSetup *setup, const Machine *machine, MachineTrial trial,
                                  Error *error) {
    Input *inputs = memory_new(trial.start_frames + SKIP_TRIAL_FRAMES, sizeof *inputs, error);
    for (size_t frame = 0; inputs && frame < trial.start_frames + SKIP_TRIAL_FRAMES; frame++) {
        inputs[frame] = frame < trial.start_frames
                            ? trial.start[frame]
                            : trial_input(machine, &trial, &(Random){frame / FRAMES_A_PRESS});
    }
    trial.start = inputs;
    trial.start_frames += SKIP_TRIAL_FRAMES;
    const bool harmless = inputs && native_check_skips(setup, &trial, error);
    free(inputs);
    return harmless;
}

bool native_trial(const NativeSetup *setup, const MachineTrial *trial, Error *error) {
    Error subject;
    error_set(&subject, "%s does not play", path_name(setup->order.path));
    TrialMachines machines = {
        .subject = subject.text,
        .advice = "it may read a file or a device in play. Skip or replace the function that does"};
    const bool passed = (machines.plain = native_machine_open_plain(setup, setup->order.hook_count, error)) &&
                        (machines.searchers[0] = native_machine_open(setup, 1, error)) &&
                        (machines.searchers[1] = native_machine_open(setup, 1, error)) &&
                        trial_run(&machines, trial, error) &&
                        check_skips_at_random(setup, machines.plain, *trial, error);
    trial_close(&machines);
    return passed;
}
