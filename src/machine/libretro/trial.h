// The test that a core and game must pass before a search.
#pragma once

#include "machine/libretro/setup.h"
#include "machine/machine.h"

// Refuses a core and game that do not replay the same after a save and a load, in the same process and in
// another.
bool libretro_trial(const LibretroSetup *setup, const MachineTrial *trial, Error *error);
