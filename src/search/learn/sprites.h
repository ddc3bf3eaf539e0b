// Compares the sprites of two trials.
#pragma once

#include "search/learn/position.h"

typedef struct {
    int pixels[POSITION_AXES];       // the commonest move along each axis alone; 0 if there is none
    uint64_t sprites[POSITION_AXES]; // which of the first table's moved that way
} SpriteShift;

// Games shuffle their sprites to share out flicker, so a sprite is known by its looks. Its slot counts
// only when it has not moved the other way at all, as when it begins to fall and takes another pose.
SpriteShift sprites_shift(const SpriteTable *table, const uint8_t *before, const uint8_t *after);

// How far a sprite is from another. False if either is off the screen.
bool sprites_gaps(const SpriteTable *table, const uint8_t *sprite, const uint8_t *other, int *gaps);
