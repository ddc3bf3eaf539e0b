// Makes a part of the movie into a search problem.
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/improve/improver.h"

enum {
    COMMON_SHARE = 40, // an input is common if it is held in one frame of so many
    FEWEST_COMMON = 6, // in the first round; each later one has more
    MORE_COMMON = 3,
    COAST_MARGIN = 30, // frames by which a new route may coast longer than the draft
};

typedef struct {
    Input input;
    uint32_t frames;
} InputUse;

static int compare_uses(const void *first, const void *second) {
    const InputUse *a = first;
    const InputUse *b = second;
    return a->frames != b->frames ? (a->frames < b->frames) - (a->frames > b->frames)
                                  : (a->input > b->input) - (a->input < b->input);
}

uint32_t list_held_inputs(const Input *inputs, uint32_t frames, Input *held, uint32_t *common) {
    InputUse uses[PART_INPUT_LIMIT];
    uint32_t count = 0;
    for (uint32_t frame = 0; frame < frames; frame++) {
        const Input input = inputs[frame] & ~(INPUT_RESET | INPUT_POWER);
        uint32_t i = 0;
        while (i < count && uses[i].input != input) {
            i++;
        }
        if (i == count && count < PART_INPUT_LIMIT) {
            uses[count++] = (InputUse){input, 0};
        }
        if (i < count) {
            uses[i].frames++;
        }
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    *common = 0;
    for (uint32_t i = 0; i < count; i++) {
        held[i] = uses[i].input;
        *common += uses[i].frames * COMMON_SHARE >= frames;
    }
    return count;
}

static void add_input(PartProblem *problem, Input input) {
    uint32_t *count = &problem->search.problem.input_count;
    uint32_t i = 0;
    while (i < *count && problem->inputs[i] != input) {
        i++;
    }
    if (i == *count && i < SEARCH_INPUT_LIMIT) {
        problem->inputs[(*count)++] = input;
    }
}

// What the part and the whole movie hold most. If these are few, the same with a button let go, and then the
// part's rarer ones.
static void add_common_inputs(PartProblem *problem, const Improver *improver, const Input *held,
                              uint32_t held_count, uint32_t common) {
    const uint32_t *count = &problem->search.problem.input_count;
    const uint32_t fewest = FEWEST_COMMON + MORE_COMMON * improver->state.round;
    Input usual[PART_INPUT_LIMIT];
    uint32_t usual_count = 0;
    list_held_inputs(improver->old, improver->old_frames, usual, &usual_count);
    add_input(problem, 0);
    for (uint32_t i = 0; i < common + usual_count; i++) {
        add_input(problem, i < common ? held[i] : usual[i - common]);
    }
    for (Input button = 1; button < INPUT_RESET; button <<= 1) {
        for (uint32_t i = 0; i < common && *count < fewest; i++) {
            add_input(problem, held[i] & ~button);
        }
    }
    for (uint32_t i = common; i < held_count && *count < fewest; i++) {
        add_input(problem, held[i] & (PAD_START | PAD_SELECT) ? 0 : held[i]);
    }
}

// The profile's inputs keep their order, because its conditions go by that.
static void choose_inputs(PartProblem *problem, const Improver *improver, uint32_t part) {
    const SearchProblem *given = &improver->job->task.problem;
    const uint32_t begin = best_begin(improver, part);
    Input held[PART_INPUT_LIMIT];
    uint32_t common = 0;
    const uint32_t held_count = list_held_inputs(improver->best.inputs + begin,
                                                 improver->parts[part].best_end - begin, held, &common);
    problem->search.problem.inputs = problem->inputs;
    for (uint32_t i = 0; i < given->input_count; i++) {
        problem->inputs[i] = given->inputs[i];
    }
    if (given->input_count == 0) {
        add_common_inputs(problem, improver, held, held_count, common);
    }
    problem->search.common_inputs = problem->search.problem.input_count;
    for (uint32_t i = 0; i < held_count; i++) {
        add_input(problem, held[i]);
    }
}

void part_problem_describe(PartProblem *problem, const Improver *improver, uint32_t number) {
    const MoviePart *part = &improver->parts[number];
    const Milestone *milestones = improver->result->milestones.items;
    const SearchTask *task = &improver->job->task;
    const bool is_given = part->rules == &task->problem.evaluator;
    *problem = (PartProblem){.rules = {.milestones = milestones ? milestones + part->first : NULL,
                                       .count = part->end - part->first,
                                       .rules = part->rules,
                                       .rules_stages = is_given ? (uint16_t)task->profile->stage_count : 1,
                                       .obeys_rules = is_goal_part(improver, number)}};
    problem->evaluator = milestone_evaluator(&problem->rules);
}

bool part_problem_open(PartProblem *problem, Improver *improver, uint32_t number, Error *error) {
    const SearchProblem *given = &improver->job->task.problem;
    const ImproveSettings *settings = improver->settings;
    const uint32_t begin = draft_begin(improver, number);
    const bool has_goal = is_goal_part(improver, number);
    part_problem_describe(problem, improver, number);
    PartSearch *search = &problem->search;
    *search = (PartSearch){.effort = &improver->effort,
                           .problem = *given,
                           .milestones = &problem->rules,
                           .settings = {.window = settings->window, .passes = settings->passes}};
    search->problem.evaluator = problem->evaluator;
    if (!has_goal) {
        const uint32_t end = improver->parts[number].draft_end;
        const uint32_t coast = end - MIN(MAX(inputs_until_last(improver->draft, end), begin), end);
        const bool coasts = !improver->keeps_tail && number + 1 == improver->part_count;
        search->problem.coast = coasts ? coast + COAST_MARGIN : 0;
        search->problem.roles = improver->roles;
    }
    choose_inputs(problem, improver, number);
    const uint64_t place = (uint64_t)improver->state.round << 32 | number;
    search->fingerprint = random_mix(improver->fingerprint + place);
    return recorder_open(&search->recorder, improver->greenzone, begin, &search->problem.evaluator, error);
}
