// Calls one of a game's routines on every combination of some values, a lane for each, and keeps those that
// pass a test. What is kept, and its order, do not depend on threads or lanes.
#pragma once

#include "machine/spec.h"
#include "workbench/sweep/routine.h"
#include "workbench/sweep/setting.h"

enum { SWEEP_SHOWN_LIMIT = 64 };

typedef struct {
    uint64_t combinations;
    uint64_t tried;
    uint64_t kept;
    uint64_t stopped; // did not return, or come to a stop, in time, and so are not kept
} SweepCounts;

typedef struct {
    const MachineSpec *spec; // of an NES
    const Machine *start;    // one lane, in the state that each call starts from
    const SweepRoutine *routine;
    uint64_t cycle_limit;
    const SweepSettings *settings;
    const Expr *keep; // NULL keeps every call that returns. Expressions come from a sweep_scope()
    Expr *const *shown;
    size_t shown_count;
    uint32_t threads;
    uint32_t lanes; // 0 for the fastest

    // Both are called on the caller's thread. `found` gets what is kept, in order, until it returns false.
    bool (*found)(void *context, uint64_t combination, const int64_t *shown);
    void (*progress)(void *context, const SweepCounts *counts);
    void *context;
} SweepRequest;

// Adds the registers, pc and flags after the call, and start(...) for memory as it was set.
ExprScope *sweep_scope(const ExprScope *symbols, Error *error);

bool sweep_run(const SweepRequest *sweep, SweepCounts *counts, Error *error);
