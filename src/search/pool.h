// The threads of a search, each with a machine, an instance at the evaluator and the means to hash a batch.
#pragma once

#include "base/threads.h"
#include "search/key.h"
#include "search/search.h"

typedef struct {
    uint32_t number;
    const SearchProblem *problem;
    Machine *machine;
    void *instance;
    Changes changes;
    Keyer *keyer;
    uint64_t steps;
    uint64_t lost; // steps on which a libretro core died
    bool failed;
    Error error;
} Worker;

typedef struct {
    Worker *workers;
    uint32_t count;
    uint32_t lanes;
    bool serial; // the lanes of a machine run one after another, so an empty one costs nothing
    uint32_t state_size;
    uint8_t *roles; // if the problem has none
    Threads *threads;
} WorkerPool;

// Hires fewer workers than asked if they would not fit in their share of the memory.
bool pool_open(WorkerPool *pool, const SearchProblem *problem, const SearchOptions *options, Error *error);
// Harmless on a zeroed pool.
void pool_close(WorkerPool *pool);
// Sets what the result says about threads, lanes and crashes.
void pool_describe(const WorkerPool *pool, SearchResult *result);
uint64_t pool_steps(const WorkerPool *pool);
// How many of the states that are left a worker should take at once: a power of two, at most `lanes`.
uint32_t pool_chunk(const WorkerPool *pool, size_t left);

// It reports a failure in progress->error.
typedef bool WorkerJob(void *context, Worker *worker);

// Runs the job once for each worker: at the same time, or one by one if it is too small to be worth waking
// them.
bool pool_run(WorkerPool *pool, WorkerJob *job, void *context, bool at_once, Error *error);

// Steps these lanes, and counts the steps.
StepResult worker_run(Worker *worker, const Input *inputs, LaneSet active);
// Evaluates the evaluation's active lanes after a step. A crash is a failure. Returns the lanes that read a
// pad.
LaneSet worker_evaluate(Worker *worker, StepResult result, Evaluation *evaluation);
// Both of those.
LaneSet worker_step(Worker *worker, const Input *inputs, Evaluation *evaluation);
// Evaluates the problem's start state, in lane 0.
void worker_evaluate_start(Worker *worker, Evaluation *evaluation);
// Makes `base` the base of the worker's batch, and puts it in every lane.
void worker_rebase(Worker *worker, const uint8_t *base);
// Finds the changes of the active lanes, and their keys.
void worker_hash(Worker *worker, const Evaluation *evaluation, uint64_t *keys);
