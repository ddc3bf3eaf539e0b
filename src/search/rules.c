#include "search/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    const Rules *rules;
    ExprValue frame;
    int32_t frames[LANES_LIMIT];
    ExprContext context;
} Instance;

static void *open_instance(void *context, Machine *machine, Error *error) {
    Instance *instance = memory_new(1, sizeof *instance, error);
    if (instance) {
        instance->rules = context;
        instance->context =
            (ExprContext){.machine = machine, .values = &instance->frame, .start = instance->rules->start};
    }
    return instance;
}

static const ExprContext *at_depth(Instance *instance, uint32_t depth) {
    instance->frame = (ExprValue){.all = (int32_t)(instance->rules->first_frame + depth) - 1};
    return &instance->context;
}

static uint16_t earliest_stage(const Evaluation *evaluation, LaneSet lanes) {
    uint16_t earliest = UINT16_MAX;
    FOR_EACH_LANE(lane, lanes) {
        earliest = MIN(earliest, evaluation->stage[lane]);
    }
    return earliest;
}

static LaneSet lanes_in_stage(const Evaluation *evaluation, uint16_t stage) {
    uint8_t flags[LANES_LIMIT];
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        flags[lane] = evaluation->stage[lane] == stage;
    }
    return lanes_of_flags(flags);
}

// Evaluates the lanes that are in one stage. Returns those that have passed on to the next instead.
static LaneSet evaluate_stage(const Profile *profile, const ExprContext *context, size_t number,
                              LaneSet lanes, Evaluation *evaluation) {
    const ProfileStage *stage = &profile->stages[number];
    const bool last = number + 1 == profile->stage_count;
    const bool tested =
        stage->goal && evaluation->depth > 0 && !(last && profile->objective == OBJECTIVE_SCORE);
    const LaneSet there = tested ? expr_test(stage->goal, context) & lanes : 0;
    const LaneSet passed = last ? 0 : there;
    evaluation->goal |= there & ~passed;
    lanes &= ~passed;
    if (stage->fail && lanes) {
        evaluation->failed |= expr_test(stage->fail, context) & lanes;
    }
    if (stage->score && lanes == evaluation->active) {
        expr_run(stage->score, context, evaluation->score);
    } else if (stage->score && lanes) {
        int32_t scores[LANES_LIMIT];
        expr_run(stage->score, context, scores);
        FOR_EACH_LANE(lane, lanes) {
            evaluation->score[lane] = scores[lane];
        }
    }
    return passed;
}

// The first two variables are x and y. Any more, such as a room, make up the zone.
static void locate(const Profile *profile, const ExprContext *context, Evaluation *evaluation) {
    for (size_t axis = 0; axis < profile->position_count; axis++) {
        int32_t values[LANES_LIMIT] = {0};
        expr_run(profile->position[axis], context,
                 axis == 0   ? evaluation->x
                 : axis == 1 ? evaluation->y
                             : values);
        if (axis == 2) {
            memcpy(evaluation->room, values, sizeof values);
        }
        for (uint32_t lane = 0; axis >= 2 && lane < LANES_LIMIT; lane++) {
            evaluation->zone[lane] =
                (int32_t)((uint32_t)evaluation->zone[lane] * 0x9E3779B1U + (uint32_t)values[lane]);
        }
    }
    if (profile->pose) {
        expr_run(profile->pose, context, evaluation->pose);
    }
}

void rules_test(const Profile *profile, const ExprContext *context, Evaluation *evaluation) {
    for (LaneSet left = evaluation->active; left;) {
        const uint16_t stage = profile->stage_count > 1 ? earliest_stage(evaluation, left) : 0;
        const LaneSet lanes = profile->stage_count > 1 ? lanes_in_stage(evaluation, stage) & left : left;
        const LaneSet passed = evaluate_stage(profile, context, stage, lanes, evaluation);
        FOR_EACH_LANE(lane, passed) {
            evaluation->stage[lane]++;
        }
        left &= ~lanes | passed;
    }
}

static void evaluate(void *opened, Evaluation *evaluation) {
    Instance *instance = opened;
    const Profile *profile = instance->rules->profile;
    if (instance->rules->opening > 0 && evaluation->depth <= instance->rules->opening) {
        return;
    }
    const ExprContext *context = at_depth(instance, evaluation->depth);
    for (uint32_t lane = 0; evaluation->depths && lane < LANES_LIMIT; lane++) {
        instance->frames[lane] = (int32_t)(instance->rules->first_frame + evaluation->depths[lane]) - 1;
        instance->frame.lanes = instance->frames;
    }
    rules_test(profile, context, evaluation);
    for (LaneSet left = instance->rules->fails ? evaluation->failed : 0; left;) {
        const uint16_t stage = evaluation->stage[__builtin_ctzll(left)];
        const LaneSet lanes = lanes_in_stage(evaluation, stage) & left;
        fail_counts_add(instance->rules->fails, stage, lanes, context);
        left &= ~lanes;
    }
    locate(profile, context, evaluation);
    if (profile->level) {
        expr_run(profile->level, context, evaluation->level);
    }
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    Instance *instance = opened;
    const Profile *profile = instance->rules->profile;
    for (size_t i = 0; i < profile->input_count; i++) {
        if (profile->inputs[i].when) {
            allowed[i] = expr_test(profile->inputs[i].when, at_depth(instance, depth)) & active;
        }
    }
}

static bool reads_frame(const Expr *expr) {
    return expr && expr_uses_slot(expr, PROFILE_SLOT_FRAME);
}

Evaluator rules_evaluator(const Rules *rules) {
    const Profile *profile = rules->profile;
    Evaluator result = {.context = (void *)rules,
                        .open = open_instance,
                        .close = free,
                        .evaluate = evaluate,
                        .has_goal = profile->objective != OBJECTIVE_SCORE,
                        .has_position = profile->position_count > 0,
                        .has_pose = profile->pose != NULL,
                        .has_score = profile->stage_count > 1 || profile->stages->score,
                        .has_levels = profile->level != NULL};
    for (size_t i = 0; i < profile->input_count; i++) {
        result.allow = profile->inputs[i].when ? allow : result.allow;
        result.reads_depth |= reads_frame(profile->inputs[i].when);
    }
    for (size_t i = 0; i < profile->stage_count; i++) {
        const ProfileStage *stage = &profile->stages[i];
        result.reads_depth |=
            reads_frame(stage->goal) || reads_frame(stage->fail) || reads_frame(stage->score);
    }
    return result;
}
