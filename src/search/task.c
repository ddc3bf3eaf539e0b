#include "search/task.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "movie/result.h"

const char *const search_strategy_names[SEARCH_AUTO + 1] = {"beam", "exhaustive", "explore", "auto"};

static bool mark_ranges(const SearchTask *task, const char *field, AddressRanges ranges, uint8_t *marks,
                        Error *error) {
    for (const AddressRange *range = ranges.items; range < ranges.items + ranges.count; range++) {
        for (uint64_t address = range->first; address <= range->last; address++) {
            const int32_t row = machine_row(task->machine, (uint32_t)address);
            if (row == NO_ROW) {
                return SCRIPT_FAIL(script_field(task->profile->root, field), error,
                                   "$%04X is not in this game's RAM", (uint32_t)address);
            }
            marks[row] = true;
        }
    }
    return true;
}

// The key is the profile's `state`, or else all that the game can read back; less its `ignore`.
static bool choose_key(SearchTask *task, Error *error) {
    const Profile *profile = task->profile;
    const uint32_t size = task->machine->batch.size;
    const RowRange held = task->machine->traits.held;
    uint8_t *listed = memory_new(2, size, error);
    task->roles = memory_new(size, 1, error);
    task->all_roles = memory_new(size, 1, error);
    const bool chosen = listed && task->roles && task->all_roles &&
                        machine_roles(task->machine, task->start, task->all_roles, error) &&
                        mark_ranges(task, "state", profile->state, listed, error) &&
                        mark_ranges(task, "ignore", profile->ignore, listed + size, error);
    // What expressions know of a frame tells states apart, whatever `state` lists.
    if (chosen && task->machine->watchpoint_row != 0) {
        memset(listed + task->machine->watchpoint_row, true, WATCHPOINT_ROWS);
    }
    for (uint32_t row = 0; chosen && row < size; row++) {
        task->roles[row] = task->all_roles[row];
        if (listed[size + row] ||
            (profile->state.count > 0 && !listed[row] && row - held.first >= held.count)) {
            task->roles[row] = ROLE_HIDDEN;
        } else if (listed[row] && task->roles[row] == ROLE_HIDDEN) {
            task->roles[row] = ROLE_MEMORY;
        }
    }
    free(listed);
    return chosen;
}

static bool read_inputs(SearchTask *task, Error *error) {
    const Profile *profile = task->profile;
    task->inputs = memory_new(profile->input_count, sizeof(Input), error);
    bool read = task->inputs && profile_inputs(profile, task->machine, task->inputs, error);
    for (size_t i = 0; read && i < profile->input_count; i++) {
        read = machine_check_input(task->machine, task->inputs[i], error) ||
               SCRIPT_FAIL_IN(profile->inputs[i].buttons, error);
    }
    return read;
}

// Checkpoints hold it, so it must never depend on a state's bytes or on the details of a timing.
static uint64_t fingerprint(const SearchTask *task) {
    const Movie *movie = &task->game->movie;
    const uint64_t hash =
        XXH3_64bits_withSeed(movie->inputs, movie->frames * sizeof(Input), task->profile->fingerprint);
    return task->machine->ops->identity(task->machine, hash);
}

bool task_open(SearchTask *task, const Profile *profile, Workspace *workspace, Error *error) {
    Game *game = workspace->game;
    *task = (SearchTask){.profile = profile,
                         .workspace = workspace,
                         .game = game,
                         .machine = workspace->machine,
                         .start = workspace->start};
    size_t strategy = SEARCH_BEAM;
    if ((!profile->moves && !script_choice(profile->strategy, search_strategy_names,
                                           COUNT_OF(search_strategy_names), &strategy, error)) ||
        !read_inputs(task, error) || !choose_key(task, error) ||
        !(task->progress = memory_new(task->machine->batch.size, 1, error)) ||
        !mark_ranges(task, "progress", profile->progress, task->progress, error) ||
        !fail_counts_open(&task->fails, profile, error)) {
        return false;
    }
    task->rules = (Rules){.profile = profile,
                          .start = task->start,
                          .first_frame = (uint32_t)game->movie.frames,
                          .fails = &task->fails};
    task->problem =
        (SearchProblem){.spec = &game->spec,
                        .start = task->start,
                        .roles = task->roles,
                        .progress = task->progress,
                        .inputs = task->inputs,
                        .input_count = (uint32_t)profile->input_count,
                        .evaluator = rules_evaluator(&task->rules),
                        .strategy = (SearchStrategy)strategy,
                        .width = profile->width,
                        .max_frames = profile->max_frames,
                        .coast = profile->objective == OBJECTIVE_LAST_INPUT ? profile->coast_frames : 0,
                        .seed = profile->seed,
                        .fingerprint = fingerprint(task)};
    return true;
}

void task_close(SearchTask *task) {
    free(task->roles);
    free(task->all_roles);
    free(task->progress);
    free(task->inputs);
    fail_counts_close(&task->fails);
    *task = (SearchTask){0};
}

static bool check_limit(const SearchTask *task, const char *field, uint32_t value, uint32_t limit,
                        Error *error) {
    const ScriptValue *root = task->profile->root;
    const ScriptValue *place = script_field(root, field);
    return value <= limit ||
           SCRIPT_FAIL(place ? place : root, error, "%u is over the limit of %u", value, limit);
}

typedef bool ExprCheck(const Expr *expr, void *context, Error *error);

static bool check_expressions(const Profile *profile, ExprCheck *check, void *context, Error *error) {
    bool good = check(profile->level, context, error) && check(profile->pose, context, error);
    for (size_t i = 0; good && i < profile->stage_count; i++) {
        const ProfileStage *stage = &profile->stages[i];
        good = check(stage->goal, context, error) && check(stage->score, context, error) &&
               check(stage->fail, context, error);
    }
    for (size_t i = 0; good && i < profile->position_count; i++) {
        good = check(profile->position[i], context, error);
    }
    for (size_t i = 0; good && i < profile->input_count; i++) {
        good = check(profile->inputs[i].when, context, error);
    }
    return good;
}

// A goal that reads memory which the core does not show would never hold, and nothing would say why.
static bool check_reads(const Expr *expr, void *machine, Error *error) {
    return expr_check_reads(expr, machine, error);
}

typedef struct {
    const Machine *machine;
    uint64_t hash;
} Observation;

static bool mix_value(const Expr *expr, void *context, Error *error) {
    (void)error;
    static const ExprValue zeros[PROFILE_SLOTS];
    Observation *seen = context;
    const int32_t value =
        expr ? expr_value(expr, &(ExprContext){.machine = seen->machine, .values = zeros}) : 0;
    seen->hash = XXH3_64bits_withSeed(&value, sizeof value, seen->hash);
    return true;
}

static uint64_t observe(const void *profile, const Machine *machine) {
    Observation seen = {machine, 0};
    check_expressions(profile, mix_value, &seen, NULL);
    return seen.hash;
}

bool task_check(const SearchTask *task, Error *error) {
    const SearchProblem *problem = &task->problem;
    const ScriptValue *root = task->profile->root;
    if (problem->input_count == 0 && !task->profile->moves) {
        return SCRIPT_FAIL(root, error,
                           "a search needs 'inputs', such as inputs = { \"\", \"Right\", \"Right+A\" }");
    }
    if (!problem->evaluator.has_goal && problem->max_frames == 0) {
        return SCRIPT_FAIL(root, error, "a search needs a 'goal', or else 'max_frames' and a 'score'");
    }
    if (!check_limit(task, "inputs", problem->input_count, SEARCH_INPUT_LIMIT, error) ||
        !check_limit(task, "width", problem->width, SEARCH_WIDTH_LIMIT, error) ||
        !check_limit(task, "max_frames", problem->max_frames, SEARCH_FRAME_LIMIT, error) ||
        !check_limit(task, "coast", problem->coast, SEARCH_FRAME_LIMIT, error)) {
        return false;
    }
    const MachineTrial trial = {.start = task->game->movie.inputs,
                                .start_frames = task->game->movie.frames,
                                .start_state = task->start,
                                .choices = problem->inputs,
                                .choice_count = problem->input_count,
                                .observe = observe,
                                .observer = task->profile};
    return check_expressions(task->profile, check_reads, task->machine, error) &&
           machine_check_repeats(task->machine, &trial, error);
}

typedef struct {
    const SearchTask *task;
    const SearchResult *result;
} Claim;

static bool confirm(void *context, Machine *machine, const Movie *movie, Error *error) {
    const Claim *claim = context;
    const size_t start = claim->task->game->movie.frames;
    if (search_confirm(&claim->task->problem, claim->result, movie->inputs + start, machine, error)) {
        return true;
    }
    Error cause;
    const MachineTrial whole = {.start = movie->inputs,
                                .start_frames = movie->frames,
                                .observe = observe,
                                .observer = claim->task->profile};
    return !machine_check_shortcuts(claim->task->machine, &whole, &cause) &&
           FAIL(error, "%s: %s", error->text, cause.text);
}

uint64_t task_goal(const SearchTask *task) {
    const Movie *start = &task->game->movie;
    const uint64_t hash =
        XXH3_64bits_withSeed(start->inputs, start->frames * sizeof(Input), task->profile->goal_fingerprint);
    return task->machine->ops->identity(task->machine, hash);
}

bool task_write(SearchTask *task, const SearchResult *result, TaskOutput output, Error *error) {
    Claim claim = {task, result};
    const Route *route = &result->route;
    const int64_t cost = task->problem.evaluator.has_goal ? (int64_t)route->frames : -(int64_t)route->score;
    const ResultRequest request = {.path = output.path,
                                   .inputs = route->inputs,
                                   .count = route->frames,
                                   .check = confirm,
                                   .context = &claim,
                                   .played = output.is_last ? task->machine : NULL,
                                   .replaces_own = output.replaces_own,
                                   .goal = task_goal(task),
                                   .cost = result->end == SEARCH_FOUND ? cost : INT64_MAX};
    return result_write(task->game, &request, error);
}
