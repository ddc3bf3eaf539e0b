// Chooses which steps of a replay to show.
#pragma once

#include "workbench/code/condition.h"

enum { TRACE_BEFORE_LIMIT = 100000 };

// The conditions may be NULL.
typedef struct {
    size_t first_frame;
    size_t end_frame;
    StepCondition *start; // nothing is shown until it holds
    StepCondition *when;
    StepCondition *stop; // the step for which it holds is the last
    uint32_t before;     // steps to show ahead of each chosen one...
    uint32_t after;      // ...and behind it
    uint64_t most;       // steps to choose
    // `access` is the one to show with the step, or NULL. `gap` tells that steps have been left out since the
    // last one shown. False ends the trace.
    bool (*show)(void *context, const CodeStep *step, const NesAccess *access, bool chosen, bool gap);
    void *context;
} Trace;

bool trace_run(const Game *game, const Trace *trace, uint64_t *chosen, Error *error);
