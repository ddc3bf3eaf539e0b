// The core's main property: a lane does what a console on its own would do, in every byte and cycle.
#pragma once

#include "base/random.h"
#include "nes/cartridge.h"

typedef struct {
    const char *name;
    const NesSetup *setup;
    const uint8_t *start; // NULL for power-on
    uint32_t lanes;
    uint32_t frames;
    Input buttons;   // those that may be pressed
    uint32_t change; // a lane takes a new input on one frame in this many
    uint64_t seed;
} Lockstep;

// Plays random inputs on a wide machine, and checks some of its lanes after every frame against one-lane
// machines that run their wait loops in full. Every third frame is run in two parts. Returns how many lanes
// paused between them.
uint32_t lockstep_check(const Lockstep *test);
