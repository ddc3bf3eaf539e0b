// What expressions ask about a frame, besides memory: `lag`, `presses`, the input, `ran` and `wrote`.
//
// A machine that has watchpoints keeps the answers in some more rows of its state. So they are saved, loaded
// and compared with the rest of it, and a machine that has none does no work for them.
#pragma once

#include "base/batch.h"
#include "base/input.h"

// From the machine's `watchpoint_row`. Numbers have their low byte first.
enum {
    WATCHPOINT_LAG = 0,
    WATCHPOINT_PRESSES = 4,
    WATCHPOINT_INPUT = 8,
    WATCHPOINT_PREVIOUS_INPUT = 12,
    WATCHPOINT_RANGES = 16, // a row for each
    WATCHPOINT_ROWS = 64,
    WATCHPOINT_RANGE_LIMIT = WATCHPOINT_ROWS - WATCHPOINT_RANGES,
};

enum { WATCHPOINT_ANY = -1 };

typedef struct {
    bool writes; // or else runs
    uint16_t first;
    uint16_t last;
    int32_t bank;       // of code in ROM, or WATCHPOINT_ANY
    int32_t rom_offset; // of `first`, which also tells the bank; or WATCHPOINT_ANY
} WatchedRange;

// A zeroed set is empty.
typedef struct {
    bool lag;
    bool presses;
    bool input;
    bool previous_input;
    WatchedRange ranges[WATCHPOINT_RANGE_LIMIT];
    uint32_t range_count;
} Watchpoints;

// If so, the input changes the state even in a lag frame.
static inline bool watchpoints_keep_input(const Watchpoints *watchpoints) {
    return watchpoints->presses || watchpoints->input || watchpoints->previous_input;
}

// `watchpoints` may be NULL.
static inline bool watchpoints_any(const Watchpoints *watchpoints) {
    return watchpoints &&
           (watchpoints->lag || watchpoints_keep_input(watchpoints) || watchpoints->range_count > 0);
}

// Gives the range's row, and adds it if it is new.
bool watchpoints_add_range(Watchpoints *watchpoints, WatchedRange range, uint32_t *row, Error *error);

// A machine calls these around each frame, and sets the ranges' rows to 1 during it. `first_row` is its
// `watchpoint_row`.
void watchpoints_begin_frame(const Watchpoints *watchpoints, const Batch *batch, uint32_t first_row,
                             LaneSet lanes);
void watchpoints_end_frame(const Watchpoints *watchpoints, const Batch *batch, uint32_t first_row,
                           LaneSet lanes, const Input *inputs, LaneSet polled);
