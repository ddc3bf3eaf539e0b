// A map with its sections, and the chests that the section scheme can lose.
#pragma once

#include "base/picture.h"
#include "workbench/pack/map.h"

// Levels stand side by side as far as a terminal has room, with gaps between the sections.
void drawing_write_text(const TileMap *map, Buffer *text);

// Returns the picture's pixels, for the caller to free.
uint32_t *drawing_paint(const TileMap *map, Picture *picture, Error *error);
