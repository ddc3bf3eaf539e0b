#include "machine/libretro/trial.h"

#include "base/file.h"
#include "machine/libretro_machine.h"
#include "machine/trial.h"

static bool check_quirks(const CoreLayout *layout, const char *core, Error *error) {
    if (layout->first_length == 0) {
        return FAIL(
            error,
            "the core %s cannot save states of this game in its first %d frames, and a search needs them",
            core, CORE_BOOT_LIMIT);
    }
    if (layout->incomplete) {
        return FAIL(error, "the core %s says that its saved states are incomplete, so it cannot search",
                    core);
    }
    // Even one thread changes process: to get back to power-on, and after a crash.
    return !layout->single_session ||
           FAIL(error, "the core %s says that its states are good in one process only, so it cannot search",
                core);
}

static bool open_machines(const LibretroSetup *setup, TrialMachines *machines, Error *error) {
    if (!(machines->plain = libretro_machine_open(setup, 1, error))) {
        return false;
    }
    machine_play_straight(machines->plain);
    for (size_t i = 0; i < COUNT_OF(machines->searchers); i++) {
        if (!(machines->searchers[i] = libretro_machine_open(setup, 1, error))) {
            return false;
        }
        if (machines->searchers[i]->batch.size != machines->plain->batch.size) {
            return FAIL(error, "the core %s starts with states of another size each time",
                        path_name(setup->core_path));
        }
    }
    return true;
}

bool libretro_trial(const LibretroHost *host, const MachineTrial *trial, Error *error) {
    const char *core = path_name(host->setup->core_path);
    Error subject;
    error_set(&subject, "the core %s does not replay %s", core, path_name(host->setup->rom_path));
    TrialMachines machines = {.subject = subject.text,
                              .advice = host->layout.always_reloads
                                            ? "try another core"
                                            : "try another core, or the core option host_reload=always"};
    const bool passed = check_quirks(&host->layout, core, error) &&
                        open_machines(host->setup, &machines, error) && trial_run(&machines, trial, error);
    trial_close(&machines);
    return passed;
}
