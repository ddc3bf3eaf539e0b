// The test that a machine which runs foreign code must pass before a search: it must play the same when its
// states are saved, loaded and handed from process to process.
#pragma once

#include "base/random.h"
#include "machine/machine.h"

// One-lane machines at power-on.
typedef struct {
    Machine *plain; // it never goes back
    Machine *searchers[2];
    const char *subject; // begins the message: "the core X does not replay Y"
    const char *advice;  // ends it
} TrialMachines;

bool trial_run(const TrialMachines *machines, const MachineTrial *trial, Error *error);
void trial_close(TrialMachines *machines);

// One of the trial's choices.
Input trial_input(const Machine *machine, const MachineTrial *trial, Random *random);
