// The score of every shot of a sweep, by its first two parameters.
#pragma once

#include "search/moves/planner.h"

typedef struct {
    uint32_t columns; // the first parameter's grid
    uint32_t rows;    // the second's; 1 if there is none
    float *scores;    // the best over any further parameters; 0 with no gain, and NAN where all failed
} HeatMap;

// Sweeps the main grid from `start`. The caller frees the scores. Returns false on an error, and once the
// planner has stopped.
bool heat_map_sweep(ShotPlanner *planner, const MoveStart *start, HeatMap *map, Error *error);
