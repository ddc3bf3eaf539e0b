// The part of a graph that the wishes need, as a row of tests with the cheapest first. Each test starts again
// from the inputs, so nothing but the surviving candidates passes from one to the next.
#pragma once

#include "workbench/rng/graph.h"

enum { PLAN_STAGES_LIMIT = 24 };

typedef struct {
    Term *terms; // to work out, in order; no constants
    size_t count;
    Term test;
} Stage;

// Its nodes are the graph's live ones, numbered afresh. An advance's `first` is the index of its leap.
typedef struct {
    const Graph *graph;
    Node *nodes;
    size_t count;
    Term *items;
    Leap *leaps;
    Stage stages[PLAN_STAGES_LIMIT];
    size_t stage_count;
} Plan;

// Passes the inputs for which `wish` is not 0. The graph must outlive the plan. Free it even on failure.
bool rng_plan_make(Plan *plan, Graph *graph, Term wish, Error *error);
void rng_plan_free(Plan *plan);

// Room for one thread to run rng_plan_passes in. The caller frees it.
uint64_t *rng_plan_values(const Plan *plan, Error *error);
// One candidate, with any generator. The vector code must agree with this.
bool rng_plan_passes(const Plan *plan, uint64_t *values, const uint64_t *inputs);
