#include "search/search.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/cluster.h"
#include "search/strategies.h"

#define LONGEST_TIME 1e10 // seconds

uint64_t search_budget(const SearchOptions *options) {
    return (options->memory - SEARCH_PROGRAM_MEMORY) / 4 * 3;
}

uint32_t search_default_width(const SearchOptions *options) {
    enum { BYTES_A_STATE = 64 << 10 };
    return (uint32_t)MIN(options->memory / BYTES_A_STATE, SEARCH_WIDTH_LIMIT);
}

void search_log_add(SearchLog *log, const SearchProgress *progress) {
    log->spacing = MAX(log->spacing, 1);
    if (log->count == SEARCH_LOG_SIZE) {
        log->count /= 2;
        log->spacing *= 2;
        for (uint32_t i = 0; i < log->count; i++) {
            log->samples[i] = log->samples[2 * i];
        }
    }
    if (log->count == 0 || progress->depth >= log->samples[log->count - 1].depth + log->spacing) {
        log->samples[log->count++] = *progress;
    }
}

static bool check_ranks(const SearchProblem *problem, const SearchOptions *options, Error *error) {
    const uint64_t settings[] = {problem->fingerprint, options->memory, options->checkpoint != NULL,
                                 (uint64_t)(options->checkpoint_every * 1e6)};
    bool alike = true;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const uint64_t highest = cluster_max(options->cluster, settings[i]);
        alike = ~cluster_max(options->cluster, ~settings[i]) == highest && alike;
    }
    return alike ||
           FAIL(error, "the ranks do not all have the same ROM, start movie, profile, core and options");
}

void search_evaluate_start(const SearchProblem *problem, Worker *worker, Evaluation *evaluation) {
    worker_rebase(worker, problem->start);
    *evaluation =
        (Evaluation){.active = 1, .stage = {problem->start_stage}, .carried = {problem->start_carried}};
    worker_evaluate(worker, (StepResult){0}, evaluation);
}

static bool run_strategy(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                         Error *error) {
    WorkerPool *pool = options->pool;
    SearchProblem keyed = *problem;
    uint8_t *roles = problem->roles ? NULL : memory_new(pool->state_size, 1, error);
    keyed.roles = problem->roles ? problem->roles : roles;
    bool ran =
        problem->roles || (roles && machine_roles(pool->workers->machine, problem->start, roles, error));
    if (problem->strategy == SEARCH_AUTO) {
        ran = ran && auto_search(&keyed, options, result, error);
    } else {
        ran = ran && pool_bind(pool, &problem->evaluator, keyed.roles, error) &&
              (problem->strategy == SEARCH_EXPLORE ? explore_search : beam_search)(&keyed, options, result,
                                                                                   error);
        pool_describe(pool, result);
    }
    pool_unbind(pool);
    free(roles);
    return ran;
}

static void end_at_last_input(Route *route) {
    while (route->frames > 0 && route->inputs[route->frames - 1] == 0) {
        route->frames--;
        route->coast++;
    }
}

bool search_run(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                Error *error) {
    assert(problem->input_count >= 1 && problem->input_count <= SEARCH_INPUT_LIMIT);
    assert(problem->evaluator.has_goal || problem->max_frames > 0);
    const double began = system_seconds();
    Cluster alone = {.ranks = 1};
    SearchOptions settled = *options;
    settled.cluster = options->cluster ? options->cluster : &alone;
    settled.memory = search_memory(options);
    *result = (SearchResult){0};
    if (settled.memory < SEARCH_LEAST_MEMORY) {
        return FAIL(error, "a search needs at least %dM of memory", SEARCH_LEAST_MEMORY >> 20);
    }
    // The ranks took different times to get here, but must plan alike.
    settled.seconds =
        (double)cluster_max(settled.cluster, (uint64_t)ceil(MIN(options->seconds, LONGEST_TIME) * 1e6)) / 1e6;
    WorkerPool own = {0};
    settled.pool = options->pool ? options->pool : &own;
    const bool ran = check_ranks(problem, &settled, error) &&
                     (options->pool || pool_open(&own, problem->spec, &settled, error)) &&
                     run_strategy(problem, &settled, result, error);
    pool_close(&own);
    if (!ran) {
        return false;
    }
    if (problem->coast > 0 && result->end == SEARCH_FOUND) {
        end_at_last_input(&result->route);
        for (uint32_t i = 0; i < result->other_count; i++) {
            end_at_last_input(&result->others[i].route);
        }
    }
    result->seconds = system_seconds() - began;
    result->bytes_sent = cluster_sum(settled.cluster, settled.cluster->bytes_sent);
    return true;
}

void search_result_free(SearchResult *result) {
    free(result->route.inputs);
    result->route = (Route){0};
    for (uint32_t i = 0; i < result->other_count; i++) {
        free(result->others[i].route.inputs);
    }
    free(result->others);
    free(result->findings);
    result->others = NULL;
    result->other_count = 0;
    result->findings = NULL;
}

void search_note_unsaved(SearchResult *result, const Error *error) {
    error_set(&result->mishap, "a checkpoint was not saved: %s", error->text);
}

bool search_note_cut_short(SearchResult *result, const Error *error) {
    error_set(&result->mishap, "the search ended early, with the best route that it had found: %s",
              error->text);
    result->shortest = false;
    return true;
}

static bool replay(const SearchProblem *problem, const SearchResult *result, const Input *inputs,
                   Worker *worker, Error *error) {
    const Route *route = &result->route;
    const uint32_t length = route->frames + route->coast;
    const bool reaches_goal = result->end == SEARCH_FOUND && problem->evaluator.has_goal;
    Evaluation evaluation = {
        .active = 1, .stage = {problem->start_stage}, .carried = {problem->start_carried}};
    worker_evaluate(worker, (StepResult){0}, &evaluation);
    for (evaluation.depth = 1; evaluation.depth <= length; evaluation.depth++) {
        const Input input = evaluation.depth <= route->frames ? inputs[evaluation.depth - 1] : 0;
        const StepResult step = worker_run(worker, &input, 1);
        worker_evaluate(worker, step, &evaluation);
        if (step.crashed || (evaluation.failed && !problem->reference)) {
            return FAIL(error, "in the replay the route fails after %u of its %u frames", evaluation.depth,
                        length);
        }
        if ((evaluation.goal != 0) != (reaches_goal && evaluation.depth == length)) {
            return FAIL(error, "in the replay the goal %s after %u of the route's %u frames",
                        evaluation.goal ? "already holds" : "does not hold", evaluation.depth, length);
        }
    }
    return (evaluation.stage[0] == route->stage && evaluation.score[0] == route->score) ||
           FAIL(error, "in the replay the route ends with a score of %d, not %d", evaluation.score[0],
                route->score);
}

bool search_confirm(const SearchProblem *problem, const SearchResult *result, const Input *inputs,
                    Machine *machine, Error *error) {
    Worker worker = {.machine = machine};
    const bool confirmed = worker_bind(&worker, &problem->evaluator, NULL, error) &&
                           replay(problem, result, inputs, &worker, error);
    worker_unbind(&worker);
    return confirmed;
}
