#include "search/speeds.h"

#include "base/memory.h"
#include "base/random.h"

enum { FADING = 64 };

void speeds_add(Speeds *sum, const Speeds *more) {
    for (uint32_t i = 0; i < 2 * SPEED_SCALES; i++) {
        sum->moves[i % 2][i / 2] += more->moves[i % 2][i / 2];
    }
}

void speeds_fade(Speeds *speeds) {
    for (uint32_t i = 0; i < 2 * SPEED_SCALES; i++) {
        speeds->moves[i % 2][i / 2] -= speeds->moves[i % 2][i / 2] / FADING;
    }
}

// Goes by the speed that three quarters of the moves stay within, so a wrap or a warp does not count.
uint32_t speeds_place_shift(const Speeds *speeds, uint32_t axis) {
    uint64_t moves = 0;
    for (uint32_t scale = 1; scale < SPEED_SCALES; scale++) {
        moves += speeds->moves[axis][scale];
    }
    uint32_t scale = 0;
    for (uint64_t slower = 0; slower < moves - moves / 4;) {
        slower += speeds->moves[axis][++scale];
    }
    return MIN(scale, 31);
}

uint64_t place_hash(const uint32_t shifts[2], int32_t x, int32_t y, uint32_t zone, uint16_t stage) {
    const uint64_t cell = (uint64_t)((uint32_t)x >> shifts[0]) << 32 | (uint32_t)y >> shifts[1];
    return random_mix(cell + ((uint64_t)zone << 16 | stage) * 0x9E3779B97F4A7C15U);
}
