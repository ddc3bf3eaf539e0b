// A generator's state as it was seen from frame to frame: typed, logged, or watched in a movie.
#pragma once

#include "base/text.h"
#include "expr/expr.h"
#include "movie/game.h"

enum { SAMPLES_LIMIT = 1 << 24 };

// A zeroed RngSamples is empty. The caller frees `at`.
typedef struct {
    uint64_t *at;
    size_t count, capacity;
} RngSamples;

bool rng_samples_add(RngSamples *samples, uint64_t value, Error *error);
// Takes numbers with blanks or commas between them. A negative one is a 32-bit state that was read as signed.
bool rng_samples_parse(RngSamples *samples, Span text, Error *error);
// A list of numbers, or the `column` of a table with a header line, parted by commas, semicolons or tabs.
bool rng_samples_load(RngSamples *samples, const char *path, const char *column, Error *error);
// One sample after each frame. `high`, which may be NULL, gives the bits above the low 32.
bool rng_samples_watch(RngSamples *samples, const Game *game, size_t frames, const Expr *high,
                       const Expr *low, Error *error);
