// Plays sweeps on all threads.
#pragma once

#include "search/moves/sweep.h"
#include "search/search.h"

typedef struct Sweeper Sweeper;

// Uses the options' threads and lanes, and up to half of their search_budget().
Sweeper *sweeper_open(const MoveSpec *move, const MachineSpec *spec, const SearchOptions *options,
                      Error *error);
void sweeper_close(Sweeper *sweeper);

typedef struct {
    void *context;
    // Called often, on every thread. Returning false ends the sweep.
    bool (*go_on)(void *context);
    // Called on the caller's thread, with the frames emulated so far.
    void (*show)(void *context, uint64_t steps);
} SweepWatch;

// Fills the outcomes, and returns true, unless `watch` ends it. `watch` may be NULL.
bool sweeper_run(Sweeper *sweeper, const ShotSweep *sweep, const SweepWatch *watch);

// How many shots it can have in the air at once.
size_t sweeper_capacity(const Sweeper *sweeper);
// One of its machines. Between sweeps it may be used for anything.
Machine *sweeper_machine(const Sweeper *sweeper);
// Sets the result's steps, threads, lanes, work and crash.
void sweeper_report(const Sweeper *sweeper, SearchResult *result);
