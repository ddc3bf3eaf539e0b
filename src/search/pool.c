#include "search/pool.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "machine/libretro_machine.h"

enum { POOL_SHARE = 10 };                                  // of the memory
enum { WORKER_BYTES = 256 << 10, WORKER_BYTES_A_ROW = 8 }; // what a worker touches besides its lanes

static bool open_machine(Worker *worker, const SearchProblem *problem, uint32_t lanes, Error *error) {
    worker->problem = problem;
    worker->machine =
        (problem->open_machine ? problem->open_machine : machine_open)(problem->spec, lanes, error);
    return worker->machine != NULL;
}

static bool equip(Worker *worker, const uint8_t *roles, Error *error) {
    const Evaluator *evaluator = &worker->problem->evaluator;
    const uint32_t size = worker->machine->batch.size;
    worker->keyer = keyer_open(roles, size, worker->machine->stack_pointer_row, error);
    if (!worker->keyer || !changes_create(&worker->changes, size, error)) {
        return false;
    }
    worker->instance = evaluator->open(evaluator->context, worker->machine, error);
    return worker->instance != NULL;
}

bool pool_open(WorkerPool *pool, const SearchProblem *problem, const SearchOptions *options, Error *error) {
    const uint32_t asked = MIN(options->threads ? options->threads : system_cores(), THREADS_LIMIT);
    const bool serial = problem->spec->libretro;
    const uint32_t lanes = serial && options->lanes == 0 ? LIBRETRO_LANES : options->lanes;
    *pool = (WorkerPool){.workers = memory_new(asked, sizeof *pool->workers, error), .serial = serial};
    if (!pool->workers || !open_machine(pool->workers, problem, lanes, error)) {
        return false;
    }
    const Machine *first = pool->workers->machine;
    pool->lanes = first->batch.lanes;
    pool->state_size = first->batch.size;
    const uint64_t fitting = options->memory / POOL_SHARE /
                             (WORKER_BYTES + (uint64_t)pool->state_size * (pool->lanes + WORKER_BYTES_A_ROW));
    pool->count = (uint32_t)MIN(asked, MAX(fitting, 1));
    if (!problem->roles) {
        pool->roles = memory_new(pool->state_size, 1, error);
        if (!pool->roles || !machine_roles(first, problem->start, pool->roles, error)) {
            return false;
        }
    }
    for (uint32_t n = 0; n < pool->count; n++) {
        Worker *worker = &pool->workers[n];
        worker->number = n;
        if ((n > 0 && !open_machine(worker, problem, lanes, error)) ||
            !equip(worker, problem->roles ? problem->roles : pool->roles, error)) {
            return false;
        }
    }
    pool->threads = threads_start(pool->count, error);
    return pool->threads != NULL;
}

void pool_close(WorkerPool *pool) {
    threads_stop(pool->threads);
    for (Worker *worker = pool->workers; worker && worker < pool->workers + pool->count && worker->machine;
         worker++) {
        if (worker->instance) {
            worker->problem->evaluator.close(worker->instance);
        }
        keyer_close(worker->keyer);
        changes_destroy(&worker->changes);
        machine_close(worker->machine);
    }
    free(pool->workers);
    free(pool->roles);
    *pool = (WorkerPool){0};
}

void pool_describe(const WorkerPool *pool, SearchResult *result) {
    result->threads = pool->count;
    result->lanes = pool->lanes;
    for (const Worker *worker = pool->workers; worker < pool->workers + pool->count; worker++) {
        result->work.instructions += worker->machine->work.instructions;
        result->work.lane_instructions += worker->machine->work.lane_instructions;
        if (worker->lost > 0) {
            error_set(&result->crash, "%s", libretro_machine_failure(worker->machine));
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
    uint32_t chunk = pool->lanes;
    while (pool->serial && chunk > 1 && (size_t)chunk * 2 * (pool->count - 1) > left) {
        chunk /= 2;
    }
    return chunk;
}

typedef struct {
    WorkerPool *pool;
    WorkerJob *job;
    void *context;
} Errand;

static void run_errand(void *context, uint32_t thread) {
    const Errand *errand = context;
    Worker *worker = &errand->pool->workers[thread];
    worker->failed = !errand->job(errand->context, worker);
}

bool pool_run(WorkerPool *pool, WorkerJob *job, void *context, bool at_once, Error *error) {
    Errand errand = {pool, job, context};
    at_once = at_once && pool->count > 1;
    if (at_once) {
        threads_run(pool->threads, run_errand, &errand);
    }
    for (uint32_t n = 0; n < pool->count; n++) {
        if (!at_once) {
            run_errand(&errand, n);
        }
        if (pool->workers[n].failed) {
            *error = pool->workers[n].error;
            return false;
        }
    }
    return true;
}

StepResult worker_run(Worker *worker, const Input *inputs, LaneSet active) {
    StepResult result = machine_step(worker->machine, inputs, active);
    result.crashed &= active;
    worker->steps += lanes_count(active);
    worker->lost +=
        result.crashed && libretro_machine_failure(worker->machine) ? lanes_count(result.crashed) : 0;
    return result;
}

LaneSet worker_evaluate(Worker *worker, StepResult result, Evaluation *evaluation) {
    evaluate_batch(&worker->problem->evaluator, worker->instance, worker->machine, evaluation);
    evaluation->failed |= result.crashed;
    evaluation->goal &= ~result.crashed;
    return result.polled;
}

LaneSet worker_step(Worker *worker, const Input *inputs, Evaluation *evaluation) {
    return worker_evaluate(worker, worker_run(worker, inputs, evaluation->active), evaluation);
}

void worker_evaluate_start(Worker *worker, Evaluation *evaluation) {
    const SearchProblem *problem = worker->problem;
    worker_rebase(worker, problem->start);
    *evaluation =
        (Evaluation){.active = 1, .stage = {problem->start_stage}, .carried = {problem->start_carried}};
    evaluate_batch(&problem->evaluator, worker->instance, worker->machine, evaluation);
}

void worker_rebase(Worker *worker, const uint8_t *base) {
    batch_fill(&worker->machine->batch, base);
    keyer_rebase(worker->keyer, base);
}

void worker_hash(Worker *worker, const Evaluation *evaluation, uint64_t *keys) {
    const Batch *batch = &worker->machine->batch;
    changes_find(&worker->changes, batch, evaluation->active);
    keyer_hash(worker->keyer, batch, &worker->changes, evaluation->active, keys);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        keys[lane] += evaluation->stage[lane] * 0x9E3779B97F4A7C15U;
    }
}
