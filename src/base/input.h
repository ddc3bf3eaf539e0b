// What is held during one frame, on any system.
#pragma once

#include <stdint.h>

// Bits 0-15 are pad 1 and bits 16-31 pad 2. Bits 32-61 are keyboard keys.
typedef uint64_t Input;

enum { INPUT_PAD_BITS = 16, INPUT_FIRST_KEY = 32, INPUT_BUTTON_BITS = 62 };
// The first 8 bits of a pad mean the same on every system.
enum { PAD_A = 1, PAD_B = 2, PAD_SELECT = 4, PAD_START = 8 };
enum { PAD_UP = 16, PAD_DOWN = 32, PAD_LEFT = 64, PAD_RIGHT = 128 };

// These act at the start of their frame, power first.
#define INPUT_RESET ((Input)1 << 62)
#define INPUT_POWER ((Input)1 << 63)
