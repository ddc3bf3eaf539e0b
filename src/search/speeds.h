// How fast a position changes, which decides how large a "place" is, whatever the game's units.
#pragma once

#include <stdint.h>

enum { SPEED_SCALES = 33 };

// Moves along x and along y, counted by the bit length of their size.
typedef struct {
    uint64_t moves[2][SPEED_SCALES];
} Speeds;

static inline void speeds_note(Speeds *speeds, uint32_t axis, uint32_t move) {
    const uint32_t size = move >> 31 ? 0 - move : move;
    speeds->moves[axis][63 - __builtin_clzll((uint64_t)size * 2 + 1)]++;
}

void speeds_add(Speeds *sum, const Speeds *more);
// Lets the counts shrink a little, so that later ones matter more.
void speeds_fade(Speeds *speeds);

// A coordinate shifted right by this much gives a place that takes a frame or two to cross. Larger ones would
// trap their best states in the corner nearest the goal.
uint32_t speeds_place_shift(const Speeds *speeds, uint32_t axis);

uint64_t place_hash(const uint32_t shifts[2], int32_t x, int32_t y, uint32_t zone, uint16_t stage);
