// Finds the few bytes that tell states apart, so that a beam does not fill with twins.
//
// At points along a route, random play shows which bytes differ between nearby states. Each is then given
// such another value. A byte that often differs, and never changes where the player goes, is left out of the
// key.
#pragma once

#include "search/auto/subgoals.h"

enum { POSE_LIMIT = 8 };

// Bytes that often steer the player and take few values, such as a heading.
typedef struct {
    uint32_t rows[POSE_LIMIT];
    uint32_t count;
} Pose;

// `roles` arrives as the problem's. Counts in `steering`, for each row, how often it was seen to steer the
// player.
bool twins_hide(Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals, uint8_t *roles,
                uint8_t *steering, Error *error);
bool pose_choose(Pose *pose, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals,
                 const uint8_t *steering, Error *error);
