// How the rng commands show events, runs and the results of a search.
#pragma once

#include "workbench/rng/scenario_run.h"

// The event's results, with "draws", "state" and "wishes".
json_t *scenario_run_event_json(const ScenarioRun *run, size_t index);
void scenario_run_print_event(const ScenarioRun *run, size_t index);

void scenario_run_print(const ScenarioRun *run, bool each_draw);
void scenario_run_print_json(const ScenarioRun *run, bool each_draw);

// Results are printed as they come, as JSON too.
typedef struct {
    const ScenarioRun *run;
    bool json;
    uint64_t printed;
} FindPrinter;

FindVisitor find_print_result;
void find_print_end(const FindPrinter *printer, const FindResults *findings, double seconds);

// The settings and events of a game. It compiles them all, so it also checks the file.
json_t *rules_json(RngRules *rules, Error *error);
void rules_print(json_t *description);
