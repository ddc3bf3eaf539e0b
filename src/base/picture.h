#pragma once

#include <stdint.h>

// One screen, row by row from the top, each pixel 0xRRGGBB. It does not own the pixels.
typedef struct {
    uint32_t width;
    uint32_t height;
    const uint32_t *pixels;
} Picture;
