// Plays sweeps on all threads.
#pragma once

#include "search/moves/trial.h"
#include "search/search.h"

typedef struct Team Team;

// Uses the options' threads and lanes, and up to half of their search_budget().
Team *team_open(const Move *move, const MachineSpec *spec, const SearchOptions *options, Error *error);
void team_close(Team *team);

typedef struct {
    void *context;
    // Called often, on every thread. Returning false ends the sweep.
    bool (*go_on)(void *context);
    // Called on the caller's thread, with the frames emulated so far.
    void (*show)(void *context, uint64_t steps);
} TeamWatch;

// Fills the outcomes, and returns true, unless `watch` ends it. `watch` may be NULL.
bool team_sweep(Team *team, const Sweep *sweep, const TeamWatch *watch);

// How many shots it can have in the air at once.
size_t team_capacity(const Team *team);
// One of its machines. Between sweeps it may be used for anything.
Machine *team_machine(const Team *team);
// Sets the result's steps, threads, lanes, work and crash.
void team_report(const Team *team, SearchResult *result);
