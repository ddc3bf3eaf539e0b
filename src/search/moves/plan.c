#include "search/moves/plan.h"

#include <string.h>

#include "base/memory.h"

double plan_score(int64_t gain, uint32_t prospects, uint32_t frames) {
    return (double)((gain * FULL_PROSPECTS + prospects) * (100000 / FULL_PROSPECTS)) / MAX(frames, 1);
}

static Plan scored(Plan plan, Tally since) {
    plan.score =
        plan_score((int64_t)plan.tally.gain - since.gain, plan.prospects, plan.tally.frames - since.frames);
    return plan;
}

Plan plan_extend(const Plan *plan, Shot shot, const Outcome *outcome, Tally since) {
    Plan longer = *plan;
    longer.shots[longer.count++] = shot;
    longer.stage = outcome->stage;
    longer.tally.frames += outcome->frames;
    longer.tally.gain = (int32_t)MIN(MAX((int64_t)plan->tally.gain + outcome->gain, INT32_MIN), INT32_MAX);
    longer.prospects = outcome->prospects;
    longer.gains = outcome->gain > 0 || outcome->stage > plan->stage;
    longer.finishes = outcome->end == MOVE_REACHED_GOAL;
    longer.frames += outcome->frames;
    return scored(longer, since);
}

Plan plan_rest(const Plan *plan, uint32_t frames, Tally since) {
    Plan rest = *plan;
    memmove(rest.shots, rest.shots + 1, sizeof rest.shots - sizeof(Shot));
    rest.shots[--rest.count] = 0;
    rest.frames -= frames;
    return scored(rest, since);
}

static int lower_first(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_merit(const Plan *a, const Plan *b) {
    if (a->stage != b->stage || a->gains != b->gains) {
        return lower_first(2.0 * b->stage + b->gains, 2.0 * a->stage + a->gains);
    }
    if (a->finishes) {
        return 0;
    }
    if (a->gains) {
        return lower_first(b->score, a->score);
    }
    return lower_first((double)b->tally.gain * FULL_PROSPECTS + b->prospects,
                       (double)a->tally.gain * FULL_PROSPECTS + a->prospects);
}

int plan_compare(const void *first, const void *second) {
    const Plan *a = first;
    const Plan *b = second;
    int order = compare_merit(a, b);
    order = order ? order : lower_first(a->tally.frames, b->tally.frames);
    order = order ? order : lower_first(a->count, b->count);
    for (uint32_t i = 0; !order && i < a->count; i++) {
        order = lower_first(a->shots[i], b->shots[i]);
    }
    return order;
}

void ranking_offer(Ranking *ranking, const Plan *plan) {
    Plan *plans = ranking->plans;
    if (plan->finishes && ranking->count > 0 && plans->finishes) {
        *plans = plan_compare(plan, plans) < 0 ? *plan : *plans;
        return;
    }
    uint32_t place = ranking->count;
    while (place > 0 && plan_compare(plan, &plans[place - 1]) < 0) {
        place--;
    }
    if (place == ranking->room || (place > 0 && plan_compare(plan, &plans[place - 1]) == 0)) {
        return;
    }
    ranking->count = MIN(ranking->count + 1, ranking->room);
    memmove(&plans[place + 1], &plans[place], (ranking->count - 1 - place) * sizeof *plans);
    plans[place] = *plan;
}
