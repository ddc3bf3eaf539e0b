// Finds the few bytes that tell states apart, so that a beam does not fill with twins.
//
// At points along a route, random play shows which bytes differ between nearby states. Each is then given
// such another value. A byte that often differs, and never changes where the player goes, is left out of the
// key.
#pragma once

#include "search/auto/subgoals.h"

enum { STEERING_POINTS = 32 };

// At how many of the points a byte...
typedef struct {
    uint8_t differed;
    uint8_t steered; // changed where the player went
    uint8_t strayed; // by more than a fraction of a position would
} Steering;

// Fills one for each row. `shifts` lead from x and y to about a pixel.
bool steering_find(Steering *steering, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals,
                   const uint32_t shifts[2], Error *error);

static inline bool steering_makes_twins(Steering steering) {
    enum { OFTEN = 3 };
    return steering.differed >= OFTEN && steering.steered == 0;
}
