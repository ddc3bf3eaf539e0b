// Pictures as PNG, with no loss.
#pragma once

#include "base/buffer.h"
#include "base/picture.h"

// Appends the bytes of a whole file.
bool png_encode(Picture picture, Buffer *bytes, Error *error);
bool png_save(Picture picture, const char *path, Error *error);
