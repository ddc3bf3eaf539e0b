// Follows a hook while the game runs, and makes a row of each change: the values, the timer, and the draws
// that the generator has made.
#pragma once

#include <jansson.h>

#include "workbench/live/probe.h"

// What a row needs to know about those before it. Zeroed, there were none.
typedef struct {
    bool has_state;
    uint64_t state;
    bool has_frame;
    int64_t frame;
    int64_t draws_in_frame; // since the timer last moved; -1 if they could not be counted
} MonitorHistory;

// An object with the same keys in the same order for every sample; null where there is no answer.
// Without a history, the draws are left out.
json_t *monitor_row(const Hook *hook, const HookSample *sample, MonitorHistory *history);

typedef struct {
    const HookProbe *probe;
    const Expr *condition; // rows for which it is 0 are left out; may be NULL
    double interval;       // between looks
    double seconds;        // in all
    uint64_t most_rows;
    bool (*show)(void *context, double seconds, json_t *row, bool valid); // false ends the run
    void *context;
} Monitor;

// Runs until the time is up, the rows are all shown or the user interrupts. Fails when the process goes.
bool monitor_run(const Monitor *monitor, Error *error);
