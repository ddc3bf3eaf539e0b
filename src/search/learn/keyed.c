#include "search/learn/keyed.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "search/learn/key_inference.h"

// An exhaustive search is for proofs, exploring by position has no use for a key, and on a libretro core the
// trials would outlast most searches.
static bool can_infer(const SearchTask *task) {
    const SearchProblem *problem = &task->problem;
    const bool gains = problem->strategy == SEARCH_BEAM ||
                       (problem->strategy == SEARCH_EXPLORE && !problem->evaluator.has_position);
    return gains && task->profile->state.count == 0 && !task->game->libretro;
}

static SearchOptions with_time_left(SearchOptions options, double began) {
    if (options.seconds > 0) {
        options.seconds = MAX(options.seconds - (system_seconds() - began), options.seconds / 100);
    }
    return options;
}

// Such an end says that there is no route, which only the task's own key may say.
static bool denies_route(const SearchResult *result) {
    return !result->dropped && (result->end == SEARCH_ALL_FAILED || result->end == SEARCH_NO_NEW_STATES ||
                                result->end == SEARCH_OUT_OF_FRAMES);
}

static bool search_again(const SearchTask *task, SearchOptions options, SearchResult *result, Error *error) {
    const uint64_t steps = result->steps;
    const bool resumed = result->resumed;
    search_result_free(result);
    options.checkpoint = NULL; // it belongs to the other key
    options.resume = false;
    const bool ran = search_run(&task->problem, &options, result, error);
    result->steps += steps;
    result->resumed = resumed;
    return ran;
}

static bool check_key(const SearchTask *task, const SearchProblem *problem, SearchResult *result,
                      KeyReport *report, Error *error) {
    const bool lossy = memcmp(problem->roles, task->all_roles, task->machine->batch.size) != 0;
    if (lossy && problem->strategy != SEARCH_EXPLORE && result->end != SEARCH_INTERRUPTED &&
        !key_audit(problem, task->all_roles, result, &report->audit, error)) {
        return false;
    }
    report->would_be_shortest =
        result->shortest && (report->inferred_bytes > 0 || report->audit.row_count > 0);
    result->shortest = result->shortest && !report->would_be_shortest;
    return true;
}

bool keyed_search_run(const SearchTask *task, const SearchOptions *options, bool infers, SearchResult *result,
                      KeyReport *report, Error *error) {
    const double began = system_seconds();
    const uint32_t size = task->machine->batch.size;
    *report = (KeyReport){0};
    SearchProblem problem = task->problem;
    uint8_t *roles = memory_new(size, 1, error);
    bool ran =
        roles && (!infers || !can_infer(task) || key_infer(task, roles, &report->inferred_bytes, error));
    if (ran && report->inferred_bytes > 0) {
        problem.roles = roles;
        // Not a hash of the key, so that a checkpoint still opens when a later release infers another.
        problem.fingerprint = random_mix(problem.fingerprint);
    }
    const SearchOptions first = with_time_left(*options, began);
    ran = ran && search_run(&problem, &first, result, error);
    if (ran && report->inferred_bytes > 0 && denies_route(result)) {
        report->inferred_bytes = 0;
        problem = task->problem;
        ran = search_again(task, with_time_left(*options, began), result, error);
    }
    ran = ran && check_key(task, &problem, result, report, error);
    free(roles);
    return ran;
}
