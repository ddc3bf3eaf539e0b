#include "search/task_search.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "search/learn/key_inference.h"

// An exhaustive search is for proofs, exploring by position has no use for a key, and on a slow machine the
// trials would outlast most searches.
static bool can_infer(const SearchTask *task) {
    const SearchProblem *problem = &task->problem;
    const bool gains = problem->strategy == SEARCH_BEAM || problem->strategy == SEARCH_AUTO ||
                       (problem->strategy == SEARCH_EXPLORE && !problem->evaluator.has_position);
    return gains && task->profile->state.count == 0 && !task->machine->traits.slow;
}

// The task's key with the machine's registers. They mostly hold leftovers, but they can change later play.
static void make_full_key(const SearchTask *task, uint8_t *roles, KeyReport *report) {
    const RowRange registers = task->machine->traits.registers;
    memcpy(roles, task->roles, task->machine->batch.size);
    memset(roles + registers.first, ROLE_VIDEO, registers.count);
    report->has_registers = registers.count > 0;
    report->inferred_bytes = 0;
}

static bool choose_key(const SearchTask *task, bool infers, uint8_t *roles, PadCopies *copies,
                       KeyReport *report, Error *error) {
    memcpy(roles, task->roles, task->machine->batch.size);
    if (task->profile->state.count == 0 && task->problem.strategy == SEARCH_EXHAUSTIVE) {
        make_full_key(task, roles, report);
        return true;
    }
    return !infers || !can_infer(task) || key_infer(task, roles, &report->inferred_bytes, copies, error);
}

static SearchOptions with_time_left(SearchOptions options, double began) {
    if (options.seconds > 0) {
        options.seconds = MAX(options.seconds - (system_seconds() - began), options.seconds / 100);
    }
    return options;
}

// Such an end says that there is no route.
static bool denies_route(const SearchResult *result) {
    return !result->dropped && (result->end == SEARCH_ALL_FAILED || result->end == SEARCH_NO_NEW_STATES ||
                                result->end == SEARCH_OUT_OF_FRAMES);
}

// A claim rests on the full key, or on the `state` that the profile vouches for.
static bool key_proves(const SearchTask *task, const KeyReport *report) {
    return task->profile->state.count > 0 || report->has_registers;
}

static bool is_better(const SearchProblem *problem, const Route *route, const Route *other) {
    return problem->evaluator.has_goal ? route->frames < other->frames : route->score > other->score;
}

// Searches again under the full key. A route of the first search stays, unless the second proves or beats it.
static bool search_again(const SearchProblem *problem, SearchOptions options, SearchResult *result,
                         KeyReport *report, Error *error) {
    options.checkpoint = NULL; // it belongs to the other key
    options.resume = false;
    SearchResult second;
    const bool ran = search_run(problem, &options, &second, error);
    const bool had_route = result->end == SEARCH_FOUND;
    second.steps += result->steps;
    second.resumed = result->resumed;
    second.mishap = result->mishap.text[0] ? result->mishap : second.mishap;
    if (!had_route || (ran && second.end == SEARCH_FOUND &&
                       (second.shortest || is_better(problem, &second.route, &result->route)))) {
        search_result_free(result);
        *result = second;
        return ran;
    }
    result->steps = second.steps;
    report->has_registers = false;
    search_result_free(&second);
    return ran || search_note_cut_short(result, error);
}

static bool leaves_out_memory(const SearchTask *task, const uint8_t *roles) {
    bool leaves_out = false;
    for (uint32_t row = 0; row < task->machine->batch.size; row++) {
        leaves_out |= roles[row] == ROLE_HIDDEN && task->all_roles[row] != ROLE_HIDDEN;
    }
    return leaves_out;
}

// An audit that fails, for want of memory, costs the claim and not the route.
static void check_key(const SearchTask *task, const SearchProblem *problem, SearchResult *result,
                      KeyReport *report) {
    Error error;
    SearchProblem audited = *problem;
    audited.roles =
        report->inferred_bytes == 0 ? task->roles : problem->roles; // leftovers would hide the twins
    if (leaves_out_memory(task, problem->roles) && problem->strategy != SEARCH_EXPLORE &&
        result->end != SEARCH_INTERRUPTED &&
        !key_audit(&task->workspace->pool, &audited, task->all_roles, result, &report->audit, &error)) {
        error_set(&result->mishap, "the state key was not checked: %s", error.text);
        result->shortest = false;
    }
    report->would_be_shortest =
        result->shortest && (!key_proves(task, report) || report->audit.row_count > 0);
    result->shortest = result->shortest && !report->would_be_shortest;
}

bool task_search(const SearchTask *task, const SearchOptions *options, bool infers, SearchResult *result,
                 KeyReport *report, Error *error) {
    const double began = system_seconds();
    *report = (KeyReport){0};
    uint8_t *roles = memory_new(task->machine->batch.size, 1, error);
    PadCopies copies = {0};
    bool ran = roles && choose_key(task, infers, roles, &copies, report, error);
    SearchProblem problem = task->problem;
    problem.roles = roles;
    problem.pad_copies = &copies;
    // Not a hash of the key, so that a checkpoint still opens when a later release infers another.
    problem.fingerprint = report->inferred_bytes > 0 ? random_mix(problem.fingerprint) : problem.fingerprint;
    const SearchOptions first = with_time_left(*options, began);
    ran = ran && search_run(&problem, &first, result, error);
    // The registers would fill a beam with twins, so they join the key only when there is a claim to prove.
    if (ran && (denies_route(result) || (result->shortest && !infers)) && !key_proves(task, report) &&
        task->machine->traits.registers.count > 0) {
        make_full_key(task, roles, report);
        problem.pad_copies = NULL;
        ran = search_again(&problem, with_time_left(*options, began), result, report, error);
    }
    if (ran) {
        check_key(task, &problem, result, report);
    }
    free(roles);
    return ran;
}
