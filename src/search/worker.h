// A machine, with the evaluator and the state key of the search that is using it.
#pragma once

#include "search/evaluator.h"
#include "search/key.h"

typedef struct {
    uint32_t number; // in its pool
    Machine *machine;
    const Evaluator *evaluator;
    void *instance; // the evaluator's
    Changes changes;
    Keyer *keyer;
    uint64_t steps; // since it was bound
    uint64_t lost;  // of those, the steps on which the emulator itself died
    bool failed;
    Error error; // of a job that fails
} Worker;

// Close it either way.
bool worker_open(Worker *worker, const MachineSpec *spec, uint32_t lanes, Error *error);
// Harmless on a zeroed worker.
void worker_close(Worker *worker);

// Sets the evaluator and the key, a RowRole for each row, and starts the counts from zero. Either may be
// NULL. Both must last until the worker is unbound, bound again or closed.
bool worker_bind(Worker *worker, const Evaluator *evaluator, const uint8_t *roles, Error *error);
void worker_unbind(Worker *worker);

// Runs a frame in the evaluation's active lanes, and evaluates them if there is an evaluator. A lane that
// crashes has failed. The caller sets `depth`. Returns the lanes in which another input could give another
// state.
LaneSet worker_step(Worker *worker, const Input *inputs, Evaluation *evaluation);
// The two halves of that. For a state that was loaded and not stepped, evaluate with a zeroed result.
StepResult worker_run(Worker *worker, const Input *inputs, LaneSet active);
LaneSet worker_evaluate(Worker *worker, StepResult result, Evaluation *evaluation);

// Makes `base` the base of the worker's batch, and puts it in every lane. Keys need this after each bind.
void worker_rebase(Worker *worker, const uint8_t *base);
// Finds the changes of the active lanes, and their keys.
void worker_hash(Worker *worker, const Evaluation *evaluation, uint64_t *keys);
