// A libretro core as a Machine, and what it offers beyond that interface.
//
// The core runs in a process of its own. When it dies or hangs, that step is `crashed` and leaves the state
// as it was, and the next step starts a new process. Every step counts as `polled`.
#pragma once

#include "machine/libretro/setup.h"
#include "machine/machine.h"

// Lanes run one after another. They save only the waking of the process for each step, and this many save
// nearly all of that.
enum { LIBRETRO_LANES = 16 };

// The setup must outlive the machine. There is one lane unless more are asked for.
Machine *libretro_machine_open(const LibretroSetup *setup, uint32_t lanes, Error *error);

// For a one-lane machine at power-on. From now on it plays as an ordinary front end does: with picture and
// sound on, and, unless states disturb the core, with no save or load. Its memory rows are still right after
// each step, but its state is good for nothing else. It does nothing to a machine of another kind.
void libretro_machine_play_straight(Machine *machine);

// Why the latest `crashed` step failed; NULL if there was none, or if the machine is of another kind.
const char *libretro_machine_failure(const Machine *machine);

// Refuses an address at which the core shows nothing, and which would always read as 0. On a machine of
// another kind, any address passes.
bool libretro_machine_check_address(const Machine *machine, uint32_t address, Error *error);
