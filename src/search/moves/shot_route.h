// Routes made of shots. All those of a search share one tree, so each costs only its own last shots.
#pragma once

#include "search/moves/plan.h"

typedef struct {
    uint32_t node;     // in the tree; 0 for the route with no shot
    uint64_t identity; // a hash of its shots
    uint32_t level;    // how many it has finished
    uint32_t stage;
    MoveTotals totals;
    uint32_t exit_key; // if its last shot ends a level
    bool reaches_goal;
} ShotRoute;

// Adds a plan's shots to a route. `tree` begins empty.
bool shot_route_extend(Buffer *tree, ShotRoute *route, const ShotPlan *plan, Error *error);
// The goal counts first, then levels, stages and gain, and last the frames.
bool shot_route_beats(const ShotRoute *route, const ShotRoute *other);

// Whether a route begins with all the shots of another.
bool shot_route_follows(const Buffer *tree, const ShotRoute *route, const ShotRoute *earlier);
// The shots that it adds to a route which it follows. The caller frees them.
Shot *shot_route_shots(const Buffer *tree, const ShotRoute *route, const ShotRoute *earlier, size_t *count,
                       Error *error);
