// Changes to memory during a movie: 'FRAME: PLACE=VALUE', or 'FIRST..LAST: PLACE=VALUE'.
#pragma once

#include "workbench/sweep/setting.h"

typedef struct {
    size_t first_frame;
    size_t last_frame;
    uint32_t row;
    uint8_t value;
} Poke;

// A zeroed list is empty. The caller frees `items`.
typedef struct {
    Poke *items;
    size_t count;
    size_t capacity;
} Pokes;

// A place is written as in a sweep. `frames` is the length of the replay.
bool pokes_add(Pokes *pokes, const char *text, const ExprScope *symbols, const Machine *machine,
               size_t frames, Error *error);
// For a one-lane machine that has just run that frame.
void pokes_apply(const Pokes *pokes, Machine *machine, size_t frame);
