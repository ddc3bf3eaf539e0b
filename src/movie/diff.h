// Lines two movies up by their inputs, so that a frame gained early does not make all the rest differ.
#pragma once

#include "movie/edit.h"

// Either range may be empty. Before and after it the movies have the same inputs.
typedef struct {
    FrameRange a;
    FrameRange b;
} MovieChange;

typedef struct {
    MovieChange *changes; // in order; the caller frees them
    size_t count;
    size_t capacity;
} MovieDiff;

// The buttons must be on the same bits. `diff` starts zeroed.
bool movie_diff(const Movie *a, const Movie *b, MovieDiff *diff, Error *error);
