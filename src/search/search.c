#include "search/search.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/cluster.h"
#include "search/strategies.h"

enum { PROGRAM_BYTES = 12 << 20 };

#define LONGEST_TIME 1e10 // seconds

uint64_t search_budget(const SearchOptions *options) {
    return (options->memory - PROGRAM_BYTES) / 4 * 3;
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

bool search_run(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                Error *error) {
    assert(problem->input_count >= 1 && problem->input_count <= SEARCH_INPUT_LIMIT);
    assert(problem->evaluator.has_goal || problem->max_frames > 0);
    const double began = system_seconds();
    Cluster alone = {.ranks = 1};
    SearchOptions settled = *options;
    settled.cluster = options->cluster ? options->cluster : &alone;
    settled.memory = options->memory ? options->memory : SEARCH_DEFAULT_MEMORY;
    *result = (SearchResult){0};
    if (settled.memory < SEARCH_LEAST_MEMORY) {
        return FAIL(error, "a search needs at least %dM of memory", SEARCH_LEAST_MEMORY >> 20);
    }
    // The ranks took different times to get here, but must plan alike.
    settled.seconds =
        (double)cluster_max(settled.cluster, (uint64_t)ceil(MIN(options->seconds, LONGEST_TIME) * 1e6)) / 1e6;
    if (!check_ranks(problem, &settled, error) ||
        !(problem->strategy == SEARCH_EXPLORE ? explore_search : beam_search)(problem, &settled, result,
                                                                              error)) {
        return false;
    }
    Route *route = &result->route;
    while (problem->coast > 0 && result->end == SEARCH_FOUND && route->frames > 0 &&
           route->inputs[route->frames - 1] == 0) {
        route->frames--;
        route->coast++;
    }
    result->seconds = system_seconds() - began;
    result->bytes_sent = cluster_sum(settled.cluster, settled.cluster->bytes_sent);
    return true;
}

void search_result_free(SearchResult *result) {
    free(result->route.inputs);
    result->route = (Route){0};
}

static bool replay(const SearchProblem *problem, const SearchResult *result, const Input *inputs,
                   Machine *machine, void *instance, Error *error) {
    const Route *route = &result->route;
    const uint32_t length = route->frames + route->coast;
    const bool reaches_goal = result->end == SEARCH_FOUND && problem->evaluator.has_goal;
    Evaluation evaluation = {
        .active = 1, .stage = {problem->start_stage}, .carried = {problem->start_carried}};
    evaluate_batch(&problem->evaluator, instance, machine, &evaluation);
    for (evaluation.depth = 1; evaluation.depth <= length; evaluation.depth++) {
        const Input input = evaluation.depth <= route->frames ? inputs[evaluation.depth - 1] : 0;
        const bool crashed = machine_step(machine, &input, 1).crashed & 1;
        evaluate_batch(&problem->evaluator, instance, machine, &evaluation);
        if (crashed || (evaluation.failed && !problem->reference)) {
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
    const Evaluator *evaluator = &problem->evaluator;
    void *instance = evaluator->open(evaluator->context, machine, error);
    if (!instance) {
        return false;
    }
    const bool confirmed = replay(problem, result, inputs, machine, instance, error);
    evaluator->close(instance);
    return confirmed;
}
