// A libretro machine with its setup, for tests.
#pragma once

#include "machine/libretro_machine.h"
#include "mock/mock.h"
#include "support/support.h"

#define MOCK_CORE BUILD_DIR "/tests/mock_libretro.so"

typedef struct {
    LibretroSetup *setup;
    Machine *machine;
    uint8_t *kept; // a state put aside
} Rig;

// Writes game.mock, which holds `words`. `option` may be NULL.
LibretroRequest mock_request(const char *words, const LibretroOption *option);

Rig rig_open_lanes(LibretroRequest request, uint32_t lanes);
Rig rig_open(LibretroRequest request);
void rig_close(Rig *rig);
// The message with which the setup or the machine is refused.
const char *rig_refusal(LibretroRequest request);
// The message with which the trial is failed, or "" if it is passed.
const char *rig_trial(LibretroRequest request, MachineTrial trial);

// Returns whether the frame ran.
bool rig_try(const Rig *rig, Input input);
void rig_play(const Rig *rig, Input input, size_t frames);
uint8_t rig_read(const Rig *rig, uint32_t address);
Input rig_button(const Rig *rig, const char *name);

void rig_keep(const Rig *rig);
// Loads the state that `from` has kept.
void rig_load(const Rig *rig, const Rig *from);
