// The frames of a movie in which the game fell behind.
#pragma once

#include "workbench/code/calls.h"

// Frames in a row that are alike.
typedef struct {
    size_t first;
    size_t last;
    bool lag;        // the game did not read the pads
    bool late;       // it had not come to a wait loop by the end of the frame
    CodePlace place; // where it was at the end of the first
} LagStretch;

typedef struct {
    LagStretch *stretches;
    size_t count;
    size_t capacity;
    size_t lag_frames;
    size_t late_frames;
    bool tells_late; // not so for a game that works while it waits, which would seem late nearly always
} LagList;

// The caller frees `stretches` either way.
bool lag_list(LagList *list, const Game *game, size_t first_frame, size_t end_frame, Error *error);
