// Brings a value to a target with two buttons: the shorter way round, by mashing or by holding, whichever is
// faster.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// N steps take tap * (N - 1) + 1 frames by mashing, and delay + repeat * (N - 1) + 1 by holding.
typedef struct {
    uint32_t unit; // what one step adds to the value
    uint32_t tap;
    uint32_t delay;
    uint32_t repeat; // 0 if a held button does not repeat
} SteerCosts;

typedef struct {
    int32_t direction; // 1, -1, or 0 when there is nothing to do
    uint32_t steps;
    bool hold;
    uint32_t frames;
} SteerPlan;

// `to` - `from`. A value that goes round after `wrap` (if not 0) takes the shorter way, and up in a tie.
int64_t steer_gap(uint32_t wrap, int32_t from, int32_t to);
// Mashing wins a tie.
SteerPlan steer_plan(const SteerCosts *costs, int64_t gap);

// A plan being carried out. Start it zeroed.
typedef struct {
    SteerPlan plan;
    uint32_t clock;
} Steering;

enum { STEER_ARRIVED = 2 };

// The direction to press on the next frame, 0 for none, or STEER_ARRIVED. `lagged` says that the game did not
// read the last frame's input. A plan that does not arrive is followed by another, so wrong costs only lose
// time.
int32_t steer_next(Steering *steering, const SteerCosts *costs, int64_t gap, bool lagged);
