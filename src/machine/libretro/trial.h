// The test that a core and game must pass before a search.
#pragma once

#include "machine/libretro/host.h"
#include "machine/machine.h"

// Refuses a core that says its states are not good enough, or that fails machine/trial.h.
bool libretro_trial(const LibretroHost *host, const MachineTrial *trial, Error *error);
