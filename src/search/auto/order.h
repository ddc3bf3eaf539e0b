// In which order to take the items: a travelling salesman's problem on the distance map.
#pragma once

#include "search/auto/distance_map.h"

bool order_can_vary(const Subgoals *subgoals);
// A table like that of distance_map_gaps, from both layers. The caller frees it.
uint16_t *order_gaps(DistanceMap *map, const Subgoals *subgoals, const uint64_t start[LAYERS], Error *error);

// What passes have shown about the way from each subgoal to each other, where it took far longer than the map
// said. Zeroed, it holds nothing.
typedef struct {
    uint16_t frames[SUBGOAL_LIMIT + 1][SUBGOAL_LIMIT + 1];
} SlowLegs;

// `passed_at` is the MapGuide's, after a pass in that order. If all its states failed, `last_depth` is
// UINT32_MAX. Raises the gaps too.
void slow_legs_note(SlowLegs *legs, const Subgoals *subgoals, const uint8_t *order, const uint32_t *passed_at,
                    uint32_t last_depth, uint16_t *gaps);
// A wider pass may do better.
void slow_legs_fade(SlowLegs *legs);

// A `seed` other than 0 blurs the gaps a little, which gives another good order. Steps of a count stay where
// they are, and no item passes one.
bool order_improve(const Subgoals *subgoals, const uint16_t *gaps, uint64_t seed, uint8_t *order,
                   Error *error);
uint32_t order_cost(const Subgoals *subgoals, const uint16_t *gaps, const uint8_t *order);
