// Plays sweeps on all threads.
#pragma once

#include "search/moves/trial.h"
#include "search/search.h"

typedef struct Team Team;

// Uses the options' threads and lanes, and up to half of their search_budget().
Team *team_open(const Move *move, const MachineSpec *spec, const SearchOptions *options, Error *error);
void team_close(Team *team);

// Called often, on the caller's thread, with the frames emulated so far. Returning false ends the sweep.
typedef bool TeamWatch(void *context, uint64_t steps);

// Fills the outcomes, and returns true, unless `watch` ends it. `watch` may be NULL.
bool team_sweep(Team *team, const Sweep *sweep, TeamWatch *watch, void *context);

// One of its machines. Between sweeps it may be used for anything.
Machine *team_machine(const Team *team);
// Sets the result's steps, threads, lanes and work.
void team_report(const Team *team, SearchResult *result);
