// In which order to take the items: a travelling salesman's problem on the distance map.
#pragma once

#include "search/auto/distance_map.h"

bool order_can_vary(const Subgoals *subgoals);
// A table like that of distance_map_gaps, from both layers. The caller frees it.
uint16_t *order_gaps(DistanceMap *map, const Subgoals *subgoals, const uint64_t start[LAYERS], Error *error);
// A `seed` other than 0 blurs the gaps a little, which gives another good order. Steps of a count stay where
// they are, and no item passes one.
bool order_improve(const Subgoals *subgoals, const uint16_t *gaps, uint64_t seed, uint8_t *order,
                   Error *error);
