// Carries out an event's steps on a graph. Where a step depends on luck, both ways go into the graph, so its
// counts and table rows must be known beforehand. A loop may run for a wait's unknown length.
#pragma once

#include "workbench/rng/graph.h"
#include "workbench/rng/rules.h"

enum { RUNNER_WORK_LIMIT = 1 << 27 };

typedef enum { HOLDS_NOTHING, HOLDS_NUMBER, HOLDS_LIST, HOLDS_UNEVEN_LIST } VariableKind;

typedef struct {
    VariableKind holds; // an uneven list's length depends on luck or on a wait
    Term *terms;        // a number has one
    size_t count, capacity;
    bool dealt; // the list is a whole deal from this pool and state
    DrawPool pool;
    Term dealt_from;
} RngVariable;

typedef struct {
    uint64_t state; // after the draw
    const char *by;
    uint32_t frame;
    uint32_t max;
    uint32_t value;
    bool repeat; // it was thrown away and drawn again
} RngDraw;

// A term of a variable, after each iteration of a loop of unknown length.
typedef struct {
    uint32_t variable;
    size_t index;
    Term *history;
} LoopHistory;

typedef struct {
    RngRules *rules;
    RngGraph graph;
    RngVariable variables[VARIABLES_LIMIT];
    uint64_t work;
    uint64_t unlikely_draws; // the part of the most draws possible that takes absurd runs of repeats
    bool logging;            // only with a known state and no waits
    RngDraw *draws;
    size_t draw_count, draw_capacity;
    // While in a loop of unknown length.
    size_t iteration, iteration_count;
    LoopHistory *histories;
    size_t history_count, history_capacity;
} EventRunner;

void runner_close(EventRunner *runner);

bool runner_set(EventRunner *runner, uint32_t variable, Term term, Error *error);
void runner_clear(EventRunner *runner, uint32_t variable, VariableKind holds);
bool runner_append(EventRunner *runner, uint32_t variable, Term term, Error *error);

static inline Term runner_get(const EventRunner *runner, uint32_t variable) {
    return runner->variables[variable].terms[0];
}

static inline bool runner_count_work(EventRunner *runner, Error *error) {
    return ++runner->work <= RUNNER_WORK_LIMIT ||
           FAIL(error, "the scenario is too long: it takes more than %d calculations", RUNNER_WORK_LIMIT);
}

// Turns an expression over the variables into a term.
bool runner_translate(EventRunner *runner, const Expr *expr, Term *term, Error *error);
bool runner_run(EventRunner *runner, const RngEvent *event, Error *error);
