#include "search/learn/key_audit.h"

#include "base/memory.h"
#include "search/learn/trials.h"

enum { LEVELS = 5, LEVEL_LIMIT = 64, LEAST_LEVEL = 4, POOL_BYTES = 3 << 20, INPUTS_A_STATE = 8 };
enum { PAIR_LIMIT = 16, PAIR_FRAMES = 24, CAUSE_LIMIT = 8 };
enum { LEAST_SPOTS = 3, SPOT_LIMIT = 64, STATES_A_SPOT = 2000000 };

typedef struct {
    TrialRunner runner;
    const SearchProblem *problem;
    const uint8_t *all_roles;
    KeyAudit *audit;
    uint32_t causes_left; // each takes some twenty plays
    uint32_t level_size;
    uint32_t pair_limit;

    // A small tree of states. The first is on the route.
    uint8_t *states;
    TrialRun tree[1 + LEVELS * LEVEL_LIMIT];
    uint32_t count;
    const TrialRun *pairs[PAIR_LIMIT][2];
    uint32_t pair_count;
    uint32_t pairs_met;

    RowList suspects;
    uint8_t *spare;
} Auditor;

// The rows in which two states differ, and which the key leaves out.
static void find_suspects(Auditor *auditor, const uint8_t *a, const uint8_t *b) {
    const TrialRunner *runner = &auditor->runner;
    RowList *suspects = &auditor->suspects;
    suspects->count = 0;
    for (uint32_t row = 0; (row = trials_next_difference(runner, a, b, row)) < runner->size; row++) {
        if (runner->roles[row] == ROLE_HIDDEN && auditor->all_roles[row] != ROLE_HIDDEN) {
            suspects->items[suspects->count++] = row;
        }
    }
}

// Every pair has the same chance to be kept.
static void offer_pair(Auditor *auditor, const TrialRun *a, const TrialRun *b) {
    const uint32_t slot = auditor->pair_count < auditor->pair_limit
                              ? auditor->pair_count
                              : random_below(&auditor->runner.random, auditor->pairs_met + 1);
    if (slot < auditor->pair_limit) {
        find_suspects(auditor, a->to, b->to);
        if (auditor->suspects.count == 0) {
            return;
        }
        auditor->pairs[slot][0] = a;
        auditor->pairs[slot][1] = b;
        auditor->pair_count = MAX(auditor->pair_count, slot + 1);
    }
    auditor->pairs_met++;
}

// Pairs the states from `first` on with earlier ones that have their keys. Those are not played on.
static void merge_level(Auditor *auditor, uint32_t first) {
    const Evaluator *evaluator = &auditor->problem->evaluator;
    TrialRun *tree = auditor->tree;
    // The search lets a game wait where no input has any say.
    bool waits = true;
    for (uint32_t i = first; i < auditor->count; i++) {
        waits = waits && tree[i].key == tree[first].key;
    }
    const uint32_t oldest = evaluator->has_goal && !evaluator->reads_depth && !waits ? 0 : first;
    for (uint32_t i = first; i < auditor->count; i++) {
        for (uint32_t j = oldest; j < i && !tree[i].over; j++) {
            if (!tree[j].over && tree[j].key == tree[i].key) {
                offer_pair(auditor, &tree[j], &tree[i]);
                tree[i].over = true;
            }
        }
    }
}

static void grow_level(Auditor *auditor, uint32_t parents) {
    const SearchProblem *problem = auditor->problem;
    const uint32_t first = auditor->count;
    for (const TrialRun *parent = auditor->tree + parents; parent < auditor->tree + first; parent++) {
        const uint32_t offset = random_below(&auditor->runner.random, problem->input_count);
        for (uint32_t i = 0; !parent->over && i < MIN(problem->input_count, INPUTS_A_STATE) &&
                             auditor->count - first < auditor->level_size;
             i++, auditor->count++) {
            auditor->tree[auditor->count] =
                (TrialRun){.from = parent->to,
                           .inputs = &problem->inputs[(offset + i) % problem->input_count],
                           .to = auditor->states + (size_t)auditor->count * auditor->runner.size,
                           .stage = parent->stage};
        }
    }
    trials_play(&auditor->runner, auditor->tree + first, auditor->count - first, 1, (RowList){0});
    auditor->runner.depth++;
    merge_level(auditor, first);
}

static void find_cause(Auditor *auditor, const TwinStates *twins) {
    KeyAudit *audit = auditor->audit;
    if (auditor->causes_left == 0) {
        audit->parted += audit->row_count > 0;
        return;
    }
    auditor->causes_left--;
    find_suspects(auditor, twins->a, twins->b);
    const int32_t row = trials_find_cause(&auditor->runner, twins, auditor->suspects, auditor->spare);
    bool is_new = row != NO_ROW && audit->row_count < KEY_AUDIT_ROW_LIMIT;
    for (uint32_t i = 0; i < audit->row_count; i++) {
        is_new = is_new && audit->rows[i] != (uint32_t)row;
    }
    if (is_new) {
        audit->rows[audit->row_count++] = (uint32_t)row;
    }
    audit->parted += row != NO_ROW;
}

static void play_pairs(Auditor *auditor) {
    Input scripts[PAIR_LIMIT][PAIR_FRAMES];
    TrialRun trials[2 * PAIR_LIMIT];
    const size_t count = auditor->pair_count;
    for (size_t i = 0; i < count; i++) {
        trials_random_inputs(&auditor->runner, scripts[i], PAIR_FRAMES);
        for (size_t side = 0; side < 2; side++) {
            const TrialRun *state = auditor->pairs[i][side];
            trials[2 * i + side] = (TrialRun){.from = state->to, .inputs = scripts[i], .stage = state->stage};
        }
    }
    trials_play(&auditor->runner, trials, 2 * count, PAIR_FRAMES, (RowList){0});
    for (size_t i = 0; i < count; i++) {
        const TrialRun *pair = &trials[2 * i];
        if (pair[0].history != pair[1].history) {
            find_cause(auditor, &(TwinStates){pair[0].from, pair[1].from, scripts[i], PAIR_FRAMES,
                                              auditor->pairs[i][0]->stage});
        }
    }
    auditor->audit->pairs += auditor->pair_count;
}

static void check_spot(Auditor *auditor) {
    auditor->count = 1;
    auditor->pair_count = auditor->pairs_met = 0;
    for (uint32_t level = 0, parents = 0; level < LEVELS; level++) {
        const uint32_t first = auditor->count;
        grow_level(auditor, parents);
        parents = first;
    }
    play_pairs(auditor);
}

static bool prepare(Auditor *auditor) {
    TrialRunner *runner = &auditor->runner;
    runner->choices = auditor->problem->inputs;
    runner->choice_count = auditor->problem->input_count;
    auditor->level_size = MIN(MAX(POOL_BYTES / LEVELS / runner->size, LEAST_LEVEL), LEVEL_LIMIT);
    auditor->causes_left = runner->traits.slow ? 1 : CAUSE_LIMIT;
    auditor->pair_limit = runner->traits.slow ? 2 : PAIR_LIMIT;
    auditor->states = trials_alloc(runner, 1 + LEVELS * auditor->level_size, runner->size);
    auditor->spare = trials_alloc(runner, 1, runner->size);
    auditor->suspects.items = trials_alloc(runner, runner->size, sizeof(uint32_t));
    if (!auditor->states || !auditor->spare || !auditor->suspects.items) {
        return false;
    }
    memcpy(auditor->states, auditor->problem->start, runner->size);
    auditor->tree[0] =
        (TrialRun){.from = auditor->states, .to = auditor->states, .stage = auditor->problem->start_stage};
    return true;
}

bool key_audit(WorkerPool *pool, const SearchProblem *problem, const uint8_t *all_roles,
               const SearchResult *result, KeyAudit *audit, Error *error) {
    *audit = (KeyAudit){0};
    Auditor auditor = {.problem = problem, .all_roles = all_roles, .audit = audit};
    TrialRunner *runner = &auditor.runner;
    const bool ready =
        trials_open(runner, pool, &problem->evaluator, problem->roles, error) && prepare(&auditor);
    const Route *route = &result->route;
    const uint64_t spots = MIN(LEAST_SPOTS + result->widest * result->depth / STATES_A_SPOT, SPOT_LIMIT);
    uint32_t depth = 0;
    for (uint64_t spot = 0; ready && spot < spots && auditor.causes_left > 0; spot++) {
        const uint32_t next = (uint32_t)(route->frames * (2 * spot + 1) / (2 * spots));
        if (next > depth) {
            auditor.tree->inputs = route->inputs + depth;
            runner->depth = depth;
            trials_play(runner, auditor.tree, 1, next - depth, (RowList){0});
        }
        runner->depth = depth = next;
        check_spot(&auditor);
    }
    trials_close(runner);
    return ready;
}

static const char *remedy(const SearchTask *task, uint32_t row) {
    uint32_t address = 0;
    if (task->roles[row] != ROLE_HIDDEN) {
        return "Add --full-key, or give the profile a 'state'";
    }
    if (!machine_address(task->machine, row, &address)) {
        return "Use 'ignore' in place of 'state'";
    }
    return task->profile->state.count > 0 ? "Add that to 'state'" : "Take that out of 'ignore'";
}

void key_audit_describe(const SearchTask *task, const KeyAudit *audit, Buffer *text) {
    buffer_append_text(text, "the state key leaves out ");
    for (uint32_t i = 0; i < audit->row_count; i++) {
        uint32_t address = 0;
        buffer_append_text(text, i == 0 ? "" : i + 1 < audit->row_count ? ", " : " and ");
        if (!machine_address(task->machine, audit->rows[i], &address)) {
            buffer_append_text(text, task->machine->traits.video_name);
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
