#include "search/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    const Rules *rules;
    ExprValue frame;
    ExprContext context;
} Seat;

static void *open_seat(void *context, Machine *machine, Error *error) {
    Seat *seat = memory_new(1, sizeof *seat, error);
    if (seat) {
        seat->rules = context;
        seat->context =
            (ExprContext){.machine = machine, .values = &seat->frame, .start = seat->rules->start};
    }
    return seat;
}

static const ExprContext *at_depth(Seat *seat, uint32_t depth) {
    seat->frame.all = (int32_t)(seat->rules->first_frame + depth) - 1;
    return &seat->context;
}

static uint16_t earliest_stage(const Ruling *ruling, LaneSet lanes) {
    uint16_t earliest = UINT16_MAX;
    FOR_EACH_LANE(lane, lanes) {
        earliest = MIN(earliest, ruling->stage[lane]);
    }
    return earliest;
}

static LaneSet lanes_in_stage(const Ruling *ruling, uint16_t stage) {
    uint8_t flags[LANES_LIMIT];
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        flags[lane] = ruling->stage[lane] == stage;
    }
    return lanes_of_flags(flags);
}

// Judges the lanes that are in one stage. Returns those that have passed on to the next instead.
static LaneSet judge_stage(const Profile *profile, const ExprContext *context, size_t number, LaneSet lanes,
                           Ruling *ruling) {
    const ProfileStage *stage = &profile->stages[number];
    const bool last = number + 1 == profile->stage_count;
    const bool tested = stage->goal && ruling->depth > 0 && !(last && profile->objective == OBJECTIVE_SCORE);
    const LaneSet there = tested ? expr_test(stage->goal, context) & lanes : 0;
    const LaneSet passed = last ? 0 : there;
    ruling->goal |= there & ~passed;
    lanes &= ~passed;
    if (stage->fail && lanes) {
        ruling->failed |= expr_test(stage->fail, context) & lanes;
    }
    if (stage->score && lanes == ruling->active) {
        expr_run(stage->score, context, ruling->score);
    } else if (stage->score && lanes) {
        int32_t scores[LANES_LIMIT];
        expr_run(stage->score, context, scores);
        FOR_EACH_LANE(lane, lanes) {
            ruling->score[lane] = scores[lane];
        }
    }
    return passed;
}

// The first two variables are x and y. Any more, such as a room, make up the zone.
static void locate(const Profile *profile, const ExprContext *context, Ruling *ruling) {
    for (size_t axis = 0; axis < profile->position_count; axis++) {
        int32_t values[LANES_LIMIT] = {0};
        expr_run(profile->position[axis], context, axis == 0 ? ruling->x : axis == 1 ? ruling->y : values);
        for (uint32_t lane = 0; axis >= 2 && lane < LANES_LIMIT; lane++) {
            ruling->zone[lane] =
                (int32_t)((uint32_t)ruling->zone[lane] * 0x9E3779B1U + (uint32_t)values[lane]);
        }
    }
}

static void judge(void *opened, Ruling *ruling) {
    Seat *seat = opened;
    const Profile *profile = seat->rules->profile;
    if (seat->rules->opening > 0 && ruling->depth <= seat->rules->opening) {
        return;
    }
    const ExprContext *context = at_depth(seat, ruling->depth);
    for (LaneSet left = ruling->active; left;) {
        const uint16_t stage = profile->stage_count > 1 ? earliest_stage(ruling, left) : 0;
        const LaneSet lanes = profile->stage_count > 1 ? lanes_in_stage(ruling, stage) & left : left;
        const LaneSet passed = judge_stage(profile, context, stage, lanes, ruling);
        FOR_EACH_LANE(lane, passed) {
            ruling->stage[lane]++;
        }
        left &= ~lanes | passed;
    }
    locate(profile, context, ruling);
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    Seat *seat = opened;
    const Profile *profile = seat->rules->profile;
    for (size_t i = 0; i < profile->input_count; i++) {
        if (profile->inputs[i].when) {
            allowed[i] = expr_test(profile->inputs[i].when, at_depth(seat, depth)) & active;
        }
    }
}

static bool reads_frame(const Expr *expr) {
    return expr && expr_uses_slot(expr, PROFILE_SLOT_FRAME);
}

Judge rules_judge(const Rules *rules) {
    const Profile *profile = rules->profile;
    Judge result = {.context = (void *)rules,
                    .open = open_seat,
                    .close = free,
                    .judge = judge,
                    .has_goal = profile->objective != OBJECTIVE_SCORE,
                    .has_position = profile->position_count > 0};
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
