// The test that a core and game must pass before a search.
#pragma once

#include "machine/libretro/setup.h"

typedef struct {
    const Input *start; // the movie that leads to where the search begins
    size_t start_frames;
    const uint8_t *start_state; // what a machine made of that movie; needed if it has any frames
    const Input *choices;       // the inputs that the search will try; if there are none, any buttons
    size_t choice_count;
} LibretroTrial;

// Refuses a core and game that do not replay the same after a save and a load, in the same process and in
// another.
bool libretro_trial(const LibretroSetup *setup, const LibretroTrial *trial, Error *error);
