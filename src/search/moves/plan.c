#include "search/moves/plan.h"

#include <string.h>

#include "base/memory.h"

enum { SCORE_SCALE = 100000, IDLE_CONTENDERS = 2 };

static ShotPlan scored(ShotPlan plan, ScoreOffset offset) {
    const uint32_t prospects = plan.end == PLAN_ENDS_LEVEL ? 0 : plan.prospects;
    const int64_t worth = (plan.totals.gain + offset.gain) * FULL_PROSPECTS + prospects;
    plan.score =
        (double)worth * SCORE_SCALE / FULL_PROSPECTS / (double)MAX(plan.totals.frames + offset.frames, 1);
    return plan;
}

ShotPlan plan_extend(const ShotPlan *plan, Shot shot, const MoveOutcome *outcome, ScoreOffset offset) {
    ShotPlan longer = *plan;
    longer.shots[longer.count++] = shot;
    longer.stage = outcome->stage;
    longer.totals.frames += outcome->frames;
    longer.totals.gain = (int32_t)MIN(MAX((int64_t)plan->totals.gain + outcome->gain, INT32_MIN), INT32_MAX);
    const bool ends_level = outcome->end == MOVE_ENDED_LEVEL;
    longer.prospects = ends_level ? (uint32_t)outcome->key : outcome->prospects;
    longer.gains = outcome->gain > 0 || outcome->stage > plan->stage || ends_level;
    longer.end = outcome->end == MOVE_REACHED_GOAL ? PLAN_REACHES_GOAL
                 : ends_level                      ? PLAN_ENDS_LEVEL
                                                   : PLAN_GOES_ON;
    longer.contends = longer.gains || (plan->count == 0 && plan->contends);
    longer.frames += outcome->frames;
    return scored(longer, offset);
}

ShotPlan plan_rest(const ShotPlan *plan, uint32_t frames, ScoreOffset offset) {
    ShotPlan rest = *plan;
    memmove(rest.shots, rest.shots + 1, sizeof rest.shots - sizeof(Shot));
    rest.shots[--rest.count] = 0;
    rest.frames -= frames;
    return scored(rest, offset);
}

static int lower_first(double a, double b) {
    return (a > b) - (a < b);
}

static double plan_class(const ShotPlan *plan) {
    return 3.0 * plan->stage + plan->contends + (plan->end != PLAN_GOES_ON);
}

static int compare_merit(const ShotPlan *a, const ShotPlan *b) {
    if (plan_class(a) != plan_class(b)) {
        return lower_first(plan_class(b), plan_class(a));
    }
    if (a->end != PLAN_GOES_ON) {
        return 0;
    }
    if (a->contends) {
        return lower_first(b->score, a->score);
    }
    return lower_first((double)b->totals.gain * FULL_PROSPECTS + b->prospects,
                       (double)a->totals.gain * FULL_PROSPECTS + a->prospects);
}

int plan_compare(const void *first, const void *second) {
    const ShotPlan *a = first;
    const ShotPlan *b = second;
    int order = compare_merit(a, b);
    order = order ? order : lower_first(a->totals.frames, b->totals.frames);
    order = order ? order : lower_first(a->count, b->count);
    for (uint32_t i = 0; !order && i < a->count; i++) {
        order = lower_first(a->shots[i], b->shots[i]);
    }
    return order;
}

static bool same_kind(const ShotPlan *a, const ShotPlan *b) {
    return a->end == b->end && a->gains == b->gains && a->contends == b->contends;
}

// The place of the plan that has to go if `plan` comes in; `count` if none has.
static uint32_t place_to_give_up(const ShotRanking *ranking, const ShotPlan *plan) {
    const uint32_t quotas[] = {[PLAN_GOES_ON] = plan->contends && !plan->gains ? IDLE_CONTENDERS : 0,
                               [PLAN_REACHES_GOAL] = 1,
                               [PLAN_ENDS_LEVEL] = (ranking->room + 1) / 2};
    uint32_t quota = quotas[plan->end];
    for (uint32_t place = 0; quota > 0 && place < ranking->count; place++) {
        const ShotPlan *other = &ranking->plans[place];
        if (same_kind(plan, other) &&
            (--quota == 0 || (plan->end == PLAN_ENDS_LEVEL && plan->exit_key == other->exit_key))) {
            return place;
        }
    }
    return MIN(ranking->count, ranking->room - 1);
}

void ranking_offer(ShotRanking *ranking, const ShotPlan *plan) {
    ShotPlan *plans = ranking->plans;
    const uint32_t last = place_to_give_up(ranking, plan);
    if (last < ranking->count && plan_compare(plan, &plans[last]) >= 0) {
        return;
    }
    uint32_t place = last;
    while (place > 0 && plan_compare(plan, &plans[place - 1]) < 0) {
        place--;
    }
    if (place == 0 || plan_compare(plan, &plans[place - 1]) != 0) {
        memmove(&plans[place + 1], &plans[place], (last - place) * sizeof *plans);
        plans[place] = *plan;
        ranking->count += last == ranking->count;
    }
}
