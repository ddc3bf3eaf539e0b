// A scenario played through: either for one starting state and given waits, with every draw, or with those
// left open, to search for them.
#pragma once

#include <jansson.h>

#include "workbench/rng/find.h"
#include "workbench/rng/runner.h"
#include "workbench/rng/scenario.h"

// One event as it went.
typedef struct {
    const RngEvent *event;
    json_t *results; // NULL in a search
    Term state;      // after it
    Term draws;
    size_t draws_end; // in the runner's log
    size_t conditions_end;
} PlayedEvent;

typedef struct {
    const ScenarioWord *word;
    Term term;
} RngCondition;

typedef struct {
    const Scenario *scenario;
    EventRunner runner;
    PlayedEvent *events;
    size_t event_count, event_capacity;
    RngCondition *conditions;
    size_t condition_count, condition_capacity;
    Term draws; // in all
    // The keys that were given as ranges.
    const ScenarioWord *wait_words[FIND_WAITS_LIMIT];
    WaitRange wait_ranges[FIND_WAITS_LIMIT];
    size_t wait_count;
    const char *const *given_waits; // ends with NULL; NULL in a search
} ScenarioRun;

// These fill a zeroed ScenarioRun, which must be freed even on failure.
// The scenario's start must be known. `waits` has one number for each range, and ends with NULL.
bool scenario_run_play(ScenarioRun *run, const Scenario *scenario, const char *const *waits, Error *error);
bool scenario_run_prepare_search(ScenarioRun *run, const Scenario *scenario, Error *error);
void scenario_run_free(ScenarioRun *run);

static inline uint64_t scenario_run_number(const ScenarioRun *run, Term term) {
    return run->runner.graph.nodes[term].number;
}

static inline Term scenario_run_last_state(const ScenarioRun *run) {
    return runner_get(&run->runner, VARIABLE_STATE);
}

// In a played run: whether every condition came true, and it ended on the scenario's `finish`.
bool scenario_run_is_met(const ScenarioRun *run);
// In a run prepared for a search: true, with the reason, if a condition fails whatever the draws are.
bool scenario_run_is_impossible(const ScenarioRun *run, Error *reason);

typedef struct {
    uint64_t first, last; // starting states
    uint32_t threads;
    FindEngine engine;
} FindOptions;

// Searches a prepared run for its waits, if it has any, or else for starting states.
bool scenario_run_find(ScenarioRun *run, const FindOptions *options, FindResults *findings, Error *error);
