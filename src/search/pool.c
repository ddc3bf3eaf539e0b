#include "search/pool.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"

enum { POOL_SHARE = 10 };                                  // of the memory
enum { WORKER_BYTES = 256 << 10, WORKER_BYTES_A_ROW = 8 }; // what a worker touches besides its lanes

bool pool_open(WorkerPool *pool, const MachineSpec *spec, const SearchOptions *options, Error *error) {
    const uint32_t asked = MIN(options->threads ? options->threads : system_cores(), THREADS_LIMIT);
    *pool = (WorkerPool){.workers = memory_new(asked, sizeof *pool->workers, error)};
    if (!pool->workers || !worker_open(pool->workers, spec, options->lanes, error)) {
        return false;
    }
    const Machine *first = pool->workers->machine;
    pool->lanes = first->batch.lanes;
    pool->state_size = first->batch.size;
    pool->traits = first->traits;
    const uint64_t fitting = search_memory(options) / POOL_SHARE /
                             (WORKER_BYTES + (uint64_t)pool->state_size * (pool->lanes + WORKER_BYTES_A_ROW));
    for (pool->count = 1; pool->count < MIN(asked, fitting); pool->count++) {
        if (!worker_open(&pool->workers[pool->count], spec, options->lanes, error)) {
            return false;
        }
        pool->workers[pool->count].number = pool->count;
    }
    pool->threads = threads_start(pool->count, error);
    return pool->threads != NULL;
}

void pool_close(WorkerPool *pool) {
    threads_stop(pool->threads);
    for (uint32_t n = 0; n < pool->count; n++) {
        worker_close(&pool->workers[n]);
    }
    free(pool->workers);
    *pool = (WorkerPool){0};
}

bool pool_bind(WorkerPool *pool, const Evaluator *evaluator, const uint8_t *roles, Error *error) {
    for (uint32_t n = 0; n < pool->count; n++) {
        if (!worker_bind(&pool->workers[n], evaluator, roles, error)) {
            return false;
        }
    }
    return true;
}

void pool_unbind(WorkerPool *pool) {
    for (uint32_t n = 0; n < pool->count; n++) {
        worker_unbind(&pool->workers[n]);
    }
}

void pool_describe(const WorkerPool *pool, SearchResult *result) {
    result->threads = pool->count;
    result->lanes = pool->lanes;
    result->work = (MachineWork){0};
    for (const Worker *worker = pool->workers; worker < pool->workers + pool->count; worker++) {
        result->work.instructions += worker->machine->work.instructions;
        result->work.lane_instructions += worker->machine->work.lane_instructions;
        if (worker->lost > 0) {
            error_set(&result->crash, "%s", machine_failure(worker->machine));
        }
    }
}

uint64_t pool_steps(const WorkerPool *pool) {
    uint64_t steps = 0;
    for (uint32_t n = 0; n < pool->count; n++) {
        steps += pool->workers[n].steps;
    }
    return steps;
}

uint32_t pool_chunk(const WorkerPool *pool, size_t left) {
    // A call to a worker process costs as much as several quick steps.
    enum { LEAST_QUICK_CHUNK = 32 };
    const uint32_t least = pool->traits.slow ? 1 : LEAST_QUICK_CHUNK;
    uint32_t chunk = pool->lanes;
    while (pool->traits.serial && chunk > least && (size_t)chunk * 2 * (pool->count - 1) > left) {
        chunk /= 2;
    }
    return chunk;
}

typedef struct {
    WorkerPool *pool;
    WorkerJob *job;
    void *context;
} PoolCall;

static void run_job(void *context, uint32_t thread) {
    const PoolCall *call = context;
    Worker *worker = &call->pool->workers[thread];
    worker->failed = !call->job(call->context, worker);
}

bool pool_run(WorkerPool *pool, WorkerJob *job, void *context, bool at_once, Error *error) {
    PoolCall call = {pool, job, context};
    at_once = at_once && pool->count > 1;
    if (at_once) {
        threads_run(pool->threads, run_job, &call);
    }
    for (uint32_t n = 0; n < pool->count; n++) {
        if (!at_once) {
            run_job(&call, n);
        }
        if (pool->workers[n].failed) {
            *error = pool->workers[n].error;
            return false;
        }
    }
    return true;
}
