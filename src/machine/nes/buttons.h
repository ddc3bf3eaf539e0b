// The NES pads' buttons, by their bits in an Input. A pad is 8 bits, in the order that it sends them. The
// Four Score's pads 3 and 4 are the upper halves of pads 1 and 2.
#pragma once

#include "base/input.h"

enum { NES_PADS = 4 };

extern const char *const nes_button_names[INPUT_BUTTON_BITS];

// Pads count from 0.
static inline uint32_t nes_pad_shift(uint32_t pad) {
    return (pad & 1) * INPUT_PAD_BITS + (pad >> 1) * 8;
}

static inline uint8_t nes_pad(Input input, uint32_t pad) {
    return (uint8_t)(input >> nes_pad_shift(pad));
}
