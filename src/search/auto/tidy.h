// Takes the presses that do nothing out of a route.
#pragma once

#include "search/auto/route_trace.h"

// A press goes if the player then moves the same way, and the game's state is soon the same. The route still
// reaches the goal on the same frame.
bool route_tidy(Tracer *tracer, Route *route, double deadline, Error *error);
