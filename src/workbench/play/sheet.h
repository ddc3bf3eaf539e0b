// A contact sheet: screenshots in rows, each under its frame's number.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/picture.h"

enum { SHEET_LIMIT = 400 };

// Set `count`, and leave the rest zeroed. The caller frees `pixels`.
typedef struct {
    size_t count;
    size_t added;
    uint32_t columns;
    uint32_t cell_width; // those of the first picture; a later one is cut to fit
    uint32_t cell_height;
    uint32_t *pixels;
} Sheet;

bool sheet_add(Sheet *sheet, Picture picture, size_t frame, Error *error);
Picture sheet_picture(const Sheet *sheet);
