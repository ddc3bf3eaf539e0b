// An animated GIF that loops. Each picture stores only what changed since the one before.
#pragma once

#include "base/error.h"
#include "base/picture.h"

typedef struct Gif Gif;

Gif *gif_begin(const char *path, Error *error);
// Shows the picture for that long. All pictures are scaled to the size of the first.
bool gif_add(Gif *gif, Picture picture, double seconds, Error *error);
// The file takes the place of `path` only now.
bool gif_commit(Gif *gif, Error *error);
// Harmless on NULL.
void gif_free(Gif *gif);
