// Finds routes that are as short as the best, or nearly, and leave another state behind: other luck, health
// or position. They come from small changes to the best route, tried in lanes.
#pragma once

#include "search/auto/route_trace.h"

// Fills up to `wanted` of them: the shortest first, and among equals the most different. The caller frees the
// inputs of the `*count` routes either way.
bool other_routes_find(Tracer *tracer, const Route *best, OtherRoute *others, uint32_t wanted,
                       uint32_t *count, Error *error);
