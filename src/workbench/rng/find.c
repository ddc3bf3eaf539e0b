// The searches with few candidates, which take them one at a time.
#include "workbench/rng/find.h"

#include <stdlib.h>

enum { WAIT_COMBINATIONS_LIMIT = 1 << 26 };

bool findings_add(FindResults *findings, const uint64_t *inputs, size_t count) {
    findings->found++;
    findings->stopped = (findings->visit && !findings->visit(findings->context, inputs, count)) ||
                        findings->found == findings->limit;
    return !findings->stopped;
}

static void try_candidate(const RngPlan *plan, uint64_t *values, const uint64_t *inputs, size_t count,
                          FindResults *findings) {
    findings->tried++;
    if (rng_plan_passes(plan, values, inputs)) {
        findings_add(findings, inputs, count);
    }
}

bool find_before(const RngPlan *plan, uint64_t finish, uint32_t fewest, uint32_t most, FindResults *findings,
                 Error *error) {
    const Generator *generator = &plan->graph->generator;
    RngJump back;
    uint64_t *values = generator_reverse(generator, &back, error) ? rng_plan_values(plan, error) : NULL;
    if (!values) {
        return false;
    }
    const RngJump jump = generator_repeat(generator, &back, fewest);
    const uint64_t nearest = generator_apply(generator, &jump, finish);
    uint64_t state = nearest;
    do {
        try_candidate(plan, values, &state, 1, findings);
        state = generator_apply(generator, &back, state);
    } while (fewest++ < most && state != nearest && !findings->stopped);
    free(values);
    return true;
}

typedef struct {
    const RngPlan *plan;
    const WaitRange *ranges;
    size_t count;
    uint64_t *values;
    uint64_t waits[FIND_WAITS_LIMIT];
    int64_t room[FIND_WAITS_LIMIT + 1]; // how far the waits from each one on can grow together
    FindResults *findings;
} WaitSearch;

// Shares `extra` frames among the waits from `index` on.
static void share_out(WaitSearch *search, size_t index, int64_t extra) {
    if (index == search->count) {
        try_candidate(search->plan, search->values, search->waits, search->count, search->findings);
        return;
    }
    const WaitRange range = search->ranges[index];
    const int64_t least = extra > search->room[index + 1] ? extra - search->room[index + 1] : 0;
    for (int64_t share = least;
         share <= extra && range.low + share <= range.high && !search->findings->stopped; share++) {
        search->waits[index] = (uint32_t)(range.low + share);
        share_out(search, index + 1, extra - share);
    }
}

bool find_waits(const RngPlan *plan, const WaitRange *ranges, size_t count, FindResults *findings,
                Error *error) {
    WaitSearch search = {.plan = plan, .ranges = ranges, .count = count, .findings = findings};
    double combinations = 1;
    for (size_t i = count; i-- > 0;) {
        search.room[i] = search.room[i + 1] + ranges[i].high - ranges[i].low;
        combinations *= 1.0 + ranges[i].high - ranges[i].low;
    }
    if (combinations > WAIT_COMBINATIONS_LIMIT) {
        return FAIL(error,
                    "the waits have %.3g combinations, and a search takes at most %d; narrow their ranges",
                    combinations, WAIT_COMBINATIONS_LIMIT);
    }
    search.values = rng_plan_values(plan, error);
    if (!search.values) {
        return false;
    }
    for (int64_t extra = 0; extra <= search.room[0] && !findings->stopped; extra++) {
        share_out(&search, 0, extra);
    }
    free(search.values);
    return true;
}
