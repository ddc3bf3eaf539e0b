// What a native program must pass before a search, and the hunt for a skip that changes play.
#pragma once

#include "machine/machine.h"
#include "machine/native/setup.h"

// Refuses a program that fails machine/trial.h, or whose skips change a short random play.
bool native_trial(const NativeSetup *setup, const MachineTrial *trial, Error *error);
// Fails, and names the function, if skipping changes what the trial observes during its start movie.
bool native_check_skips(const NativeSetup *setup, const MachineTrial *trial, Error *error);
