// What a route must do on its way to the goal, besides moving: items to take and counts to run through.
//
// They are found by experiment. A byte is frozen and the route is played again. If the player still goes the
// same way but the goal does not come, the goal rests on that byte.
#pragma once

#include "search/auto/route_trace.h"

enum { SUBGOAL_LIMIT = 250, CONTEXT_LIMIT = 16 };

// It is passed when the masked byte is within the range.
typedef struct {
    uint32_t row;
    uint8_t mask;
    uint8_t low;
    uint8_t high;
    bool is_item;    // it lies in one place, and may be taken before or after other items
    uint8_t trigger; // from 1. The steps of a count share one, since what made one step can make the next
    uint32_t frame;  // where the route passes it
} Subgoal;

typedef struct {
    Subgoal items[SUBGOAL_LIMIT]; // in the route's order
    uint32_t count;
    // Bytes that change back and forth, but decide what the same move does, such as a checkpoint flag.
    uint32_t context[CONTEXT_LIMIT];
    uint32_t context_count;
    bool ends_alone; // after the last subgoal the goal comes whatever is pressed
    uint32_t first_control;
    uint32_t last_control;
} Subgoals;

// The route must reach the goal. `suspects` marks rows that exploring needed to tell places apart.
bool subgoals_find(Subgoals *subgoals, Tracer *tracer, const RouteTrace *route, const uint8_t *suspects,
                   Error *error);

bool subgoals_read(const Subgoals *subgoals, uint32_t row);
// In any order.
bool subgoals_equal(const Subgoals *one, const Subgoals *other);
LaneSet subgoal_passed(const Subgoal *subgoal, const Batch *batch);
