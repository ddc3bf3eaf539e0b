#include "search/learn/keyed.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "machine/nes/state.h"
#include "search/learn/inert.h"

enum { ROUNDS = 4, RAM_MIRRORS_END = 0x2000 };

static const SamplePlan sample_plan = {16, 4, 20};

typedef struct {
    const Machine *machine;
    uint8_t *needed;
} Reads;

static void note_read(void *context, uint32_t address) {
    const Reads *reads = context;
    const int32_t row = machine_row(reads->machine, address < RAM_MIRRORS_END ? address % RAM_SIZE : address);
    if (row != NO_ROW) {
        reads->needed[row] = true;
    }
}

static bool note_reads(const Expr *expr, Reads *reads) {
    return !expr || expr_visit_reads(expr, note_read, reads);
}

// False if the profile reads through a pointer or an index, so that any byte may be needed.
static bool find_needed(const Profile *profile, Reads *reads) {
    bool fixed = true;
    for (const ProfileStage *stage = profile->stages; stage < profile->stages + profile->stage_count;
         stage++) {
        fixed = fixed && note_reads(stage->goal, reads) && note_reads(stage->fail, reads) &&
                note_reads(stage->score, reads);
    }
    for (size_t i = 0; i < profile->position_count; i++) {
        fixed = fixed && note_reads(profile->position[i], reads);
    }
    for (size_t i = 0; i < profile->input_count; i++) {
        fixed = fixed && note_reads(profile->inputs[i].when, reads);
    }
    return fixed;
}

static bool hide_inert(Lab *lab, const SearchTask *task) {
    Reads reads = {task->machine, lab_new(lab, lab->size, 1)};
    uint8_t *kinds = lab_new(lab, lab->size, 1);
    lab->choices = task->problem.inputs;
    lab->choice_count = task->problem.input_count;
    Samples samples;
    return reads.needed && kinds &&
           (!find_needed(task->profile, &reads) || (samples_take(&samples, lab, task->start, sample_plan) &&
                                                    inert_find(lab, &samples, reads.needed, ROUNDS, kinds)));
}

// Fills `roles`, and counts the rows that it hides beyond the task's.
static bool infer_key(const SearchTask *task, uint8_t *roles, uint32_t *hidden, Error *error) {
    Lab lab;
    const bool inferred = lab_open(&lab, task->problem.spec, task->roles, error) && hide_inert(&lab, task);
    for (uint32_t row = 0; inferred && row < lab.size; row++) {
        roles[row] = lab.roles[row];
        *hidden += roles[row] != task->roles[row];
    }
    lab_close(&lab);
    return inferred;
}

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
        !audit_key(problem, task->all_roles, result, &report->audit, error)) {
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
        roles && (!infers || !can_infer(task) || infer_key(task, roles, &report->inferred_bytes, error));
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

static const char *remedy(const SearchTask *task, uint32_t row) {
    uint32_t address = 0;
    if (task->roles[row] != ROLE_HIDDEN) {
        return "Add --full-key, or give the profile a 'state'";
    }
    if (!lab_address(task->machine, row, &address)) {
        return "Use 'ignore' in place of 'state'";
    }
    return task->profile->state.count > 0 ? "Add that to 'state'" : "Take that out of 'ignore'";
}

void keyed_describe_audit(const SearchTask *task, const Audit *audit, Buffer *text) {
    buffer_append_text(text, "the state key leaves out ");
    for (uint32_t i = 0; i < audit->row_count; i++) {
        uint32_t address = 0;
        buffer_append_text(text, i == 0 ? "" : i + 1 < audit->row_count ? ", " : " and ");
        if (!lab_address(task->machine, audit->rows[i], &address)) {
            buffer_append_text(text, task->game->libretro ? "the buttons held" : "a byte of video memory");
            continue;
        }
        const Symbol *symbol = symbols_at(&task->profile->symbols, address);
        buffer_format(text, symbol ? "$%02X (%s)" : "$%02X", address, symbol ? symbol->name : "");
    }
    buffer_format(
        text,
        ", which can change play: of %u pairs of states that it counts as one, %u went different ways, "
        "so a better route may have been lost. %s",
        audit->pairs, audit->parted, remedy(task, audit->rows[0]));
}
