#include "search/moves/steer.h"

#include <stdlib.h>

#include "base/memory.h"

// A game may show the last press this many frames late.
enum { SETTLE_FRAMES = 4, LONGEST_PLAN = INT32_MAX };

int64_t steer_gap(uint32_t wrap, int32_t from, int32_t to) {
    const int64_t gap = (int64_t)to - from;
    if (wrap == 0) {
        return gap;
    }
    const int64_t up = (gap % wrap + wrap) % wrap;
    return 2 * up <= wrap ? up : up - wrap;
}

SteerPlan steer_plan(const SteerCosts *costs, int64_t gap) {
    const int64_t steps = (llabs(gap) + (costs->unit - 1) / 2) / costs->unit;
    if (steps == 0) {
        return (SteerPlan){0};
    }
    const int64_t mashing = costs->tap * (steps - 1) + 1;
    const int64_t holding = costs->delay + costs->repeat * (steps - 1) + 1;
    const bool hold = costs->repeat != 0 && holding < mashing;
    return (SteerPlan){.direction = gap > 0 ? 1 : -1,
                       .steps = (uint32_t)steps,
                       .hold = hold,
                       .frames = (uint32_t)MIN(hold ? holding : mashing, LONGEST_PLAN)};
}

int32_t steer_next(Steering *steering, const SteerCosts *costs, int64_t gap, bool lagged) {
    if (2 * llabs(gap) <= costs->unit) {
        return STEER_ARRIVED;
    }
    if (lagged && steering->clock > 0) {
        steering->clock--;
    }
    if (steering->plan.direction == 0 || steering->clock >= steering->plan.frames + SETTLE_FRAMES) {
        *steering = (Steering){.plan = steer_plan(costs, gap)};
    }
    const SteerPlan *plan = &steering->plan;
    const uint32_t clock = steering->clock++;
    return clock < plan->frames && (plan->hold || clock % costs->tap == 0) ? plan->direction : 0;
}
