// Finds a byte that runs down as the player goes, and ends the run if it runs out.
#pragma once

#include "search/auto/subgoals.h"

enum { FUEL_SCALE = 256 };

typedef struct {
    uint32_t row;
    uint32_t frames; // that FUEL_SCALE units last on the route; 0 if there is no such byte
} Fuel;

// The route reaches the goal just the same with the byte frozen, and not at all with the byte nearly spent.
bool fuel_find(Fuel *fuel, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals, Error *error);
