// Threads, each with a worker. A pool lasts: one search after another binds its evaluator and key to it.
#pragma once

#include "base/threads.h"
#include "search/search.h"
#include "search/worker.h"

struct WorkerPool {
    Worker *workers; // between searches, their machines may be used for anything
    uint32_t count;
    uint32_t lanes;
    uint32_t state_size;
    MachineTraits traits;
    Threads *threads;
};

// Goes by the options' threads, lanes and memory. There are fewer workers than asked if they would not fit in
// their share of the memory. Close the pool either way.
bool pool_open(WorkerPool *pool, const MachineSpec *spec, const SearchOptions *options, Error *error);
// Harmless on a zeroed pool.
void pool_close(WorkerPool *pool);

// worker_bind and worker_unbind, for every worker. Unbind either way.
bool pool_bind(WorkerPool *pool, const Evaluator *evaluator, const uint8_t *roles, Error *error);
void pool_unbind(WorkerPool *pool);

// Sets what the result says about threads, lanes, work and crashes since the pool was bound.
void pool_describe(const WorkerPool *pool, SearchResult *result);
uint64_t pool_steps(const WorkerPool *pool);
// How many of the states that are left a worker should take at once: a power of two, at most `lanes`.
uint32_t pool_chunk(const WorkerPool *pool, size_t left);

// It reports a failure in worker->error.
typedef bool WorkerJob(void *context, Worker *worker);

// Runs the job once for each worker: at the same time, or one by one if it is too small to be worth waking
// the threads. Worker 0 runs on the caller's thread.
bool pool_run(WorkerPool *pool, WorkerJob *job, void *context, bool at_once, Error *error);
