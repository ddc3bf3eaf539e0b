// Chooses the bytes that say where the player is heading, such as a direction or a speed. They join the
// position and its change in the cells of the map's second layer.
#pragma once

#include "search/auto/twins.h"

enum { POSE_LIMIT = 8 };

typedef struct {
    uint32_t rows[POSE_LIMIT];
    uint32_t count;
} Pose;

bool pose_choose(Pose *pose, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals,
                 const Steering *steering, Error *error);
