// Where the lanes of a batch stand in a frame that has been run only as far as no input matters.
#pragma once

#include "base/batch.h"

typedef struct {
    LaneSet paused; // the others have ended the frame
    LaneSet rolled; // the machine's own note; it must follow a state that moves to another lane
} Halfway;
