// Draws one line on the canvas. A search has none.
#pragma once

#include "machine/nes/lane.h"

struct Canvas {
    uint32_t colours[8][64]; // by emphasis
    uint32_t pixels[VISIBLE_LINES][SCREEN_WIDTH];
};

// Released with free().
Canvas *canvas_new(Error *error);

// `address` is the scroll address at the line's start.
void render_line(Lane *lane, int32_t line, uint32_t address);
