// The colours of a picture, numbered as they are met.
#pragma once

#include <stdint.h>

enum { PALETTE_SIZE = 256, PALETTE_SLOTS = 1024, PALETTE_FULL = -1 };

// A zeroed one is empty.
typedef struct {
    uint32_t colours[PALETTE_SIZE];
    uint32_t count;
    uint16_t slots[PALETTE_SLOTS]; // a hash table of index + 1
} Palette;

// PALETTE_FULL if the colour is new and there is no room.
static inline int palette_index(Palette *palette, uint32_t colour) {
    uint32_t slot = colour * 0x9E3779B1U >> 22;
    for (; palette->slots[slot]; slot = (slot + 1) % PALETTE_SLOTS) {
        if (palette->colours[palette->slots[slot] - 1] == colour) {
            return palette->slots[slot] - 1;
        }
    }
    if (palette->count == PALETTE_SIZE) {
        return PALETTE_FULL;
    }
    palette->colours[palette->count++] = colour;
    palette->slots[slot] = (uint16_t)palette->count;
    return (int)palette->count - 1;
}
