// What the parts of one auto search share: its clock, its counts, and the way to run a beam.
#pragma once

#include "search/strategies.h"

typedef struct {
    const SearchOptions *options;
    SearchResult *result; // its counts and findings grow as the search goes on
    SearchProgress progress;
    uint32_t reports;
    double began;
    double now; // since then; the same on all ranks
} AutoRun;

// Times count from the start of the run. A deadline of 0 is none.
bool auto_is_past(AutoRun *run, double deadline);
// Why auto_is_past held.
static inline SearchEnd auto_stop_reason(const AutoRun *run) {
    return run->result->interrupted ? SEARCH_INTERRUPTED : SEARCH_OUT_OF_TIME;
}

// Fewer steps on a slow machine.
uint64_t auto_scale_steps(const AutoRun *run, uint64_t steps);
// Of the memory, the distance map may take this. A beam takes the rest.
uint64_t auto_map_memory(const AutoRun *run);

// Logs and shows where a part of the search stands. Its steps are those that are not yet in the result's.
void auto_report(AutoRun *run, SearchProgress part);
// Adds the pool's work since it was bound to the result, and unbinds it.
void auto_release_pool(AutoRun *run);

typedef struct {
    double deadline; // a pass that has max_frames is narrowed to get there in time
    uint32_t patience;
    uint64_t max_steps;
    bool (*between_frames)(void *context, uint32_t depth, Error *error); // may be NULL
    void *context;
} BeamLimits;

typedef struct {
    SearchEnd end;
    Route route; // with its blank frames, if it coasts; the caller frees it
    bool dropped;
    bool narrowed;
    uint32_t depth;
} BeamOutcome;

// One pass of a beam, or an exhaustive search.
bool auto_run_beam(AutoRun *run, const SearchProblem *problem, BeamLimits limits, BeamOutcome *outcome,
                   Error *error);
