// The part of a graph that the conditions need, as a row of tests with the cheapest first. Each test starts
// again from the inputs, so nothing but the surviving candidates passes from one to the next.
#pragma once

#include "workbench/rng/graph.h"

enum { PLAN_STAGES_LIMIT = 24 };

typedef struct {
    Term *terms; // to work out, in order; no constants
    size_t count;
    Term test;
} RngPlanStage;

// Its nodes are the graph's live ones, numbered afresh. An advance's `first` is the index of its jump.
typedef struct {
    const RngGraph *graph;
    RngNode *nodes;
    size_t count;
    Term *items;
    RngJump *jumps;
    RngPlanStage stages[PLAN_STAGES_LIMIT];
    size_t stage_count;
} RngPlan;

// Passes the inputs for which `condition` is not 0. The graph must outlive the plan. Free it even on failure.
bool rng_plan_make(RngPlan *plan, RngGraph *graph, Term condition, Error *error);
void rng_plan_free(RngPlan *plan);

// Room for one thread to run rng_plan_passes in. The caller frees it.
uint64_t *rng_plan_values(const RngPlan *plan, Error *error);
// One candidate, with any generator. The vector code must agree with this.
bool rng_plan_passes(const RngPlan *plan, uint64_t *values, const uint64_t *inputs);
