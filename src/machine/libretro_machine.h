// A libretro core as a Machine.
//
// The core runs in a process of its own. When it dies or hangs, that step is `crashed` and leaves the state
// as it was, and the next step starts a new process. Every step counts as `polled`.
#pragma once

#include "machine/libretro/setup.h"
#include "machine/spec.h"

// Lanes run one after another. They save only the waking of the process for each step, and this many save
// nearly all of that.
enum { LIBRETRO_LANES = 16 };

// The setup must outlive the machine. There is one lane unless more are asked for.
Machine *libretro_machine_open(const LibretroSetup *setup, uint32_t lanes, Error *error);

extern const MachineBackend libretro_backend;
