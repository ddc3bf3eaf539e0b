#include "search/auto/order.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

enum {
    TRIES_AN_ITEM = 2000,
    MOST_TRIES = 150000,
    UNKNOWN_GAP = 2000,
    TURNING_FRAMES = 8,
    SLOW_FRAMES = 12,
    STUCK_FRAMES = 200,
    BLUR_SHARE = 5
};

static size_t table_size(const Subgoals *subgoals) {
    return ((size_t)subgoals->count + 1) * (subgoals->count + 1);
}

bool order_can_vary(const Subgoals *subgoals) {
    uint32_t items = 0;
    for (uint32_t i = 0; i < subgoals->count; i++) {
        items += subgoals->items[i].is_item;
    }
    return items >= 2;
}

// The sum of the two layers' gaps. That by speed is often unknown or far too long, so it is held near the
// other.
uint16_t *order_gaps(DistanceMap *map, const Subgoals *subgoals, const uint64_t start[LAYERS], Error *error) {
    const size_t size = table_size(subgoals);
    uint16_t *gaps = memory_new(LAYERS * size, sizeof *gaps, error);
    for (uint32_t layer = 0; gaps && layer < LAYERS; layer++) {
        if (!distance_map_gaps(map, subgoals, layer, start[layer], gaps + layer * size, error)) {
            free(gaps);
            return NULL;
        }
    }
    for (size_t i = 0; gaps && i < size; i++) {
        gaps[i] = (uint16_t)MIN(gaps[i] + MIN(gaps[size + i], gaps[i] * 2 + TURNING_FRAMES), FAR);
    }
    return gaps;
}

static void slow_legs_apply(const SlowLegs *legs, const Subgoals *subgoals, uint16_t *gaps) {
    for (uint32_t from = 0; from <= subgoals->count; from++) {
        for (uint32_t to = 0; to <= subgoals->count; to++, gaps++) {
            *gaps = MAX(*gaps, (uint16_t)(LAYERS * legs->frames[from][to]));
        }
    }
}

void slow_legs_note(SlowLegs *legs, const Subgoals *subgoals, const uint8_t *order, const uint32_t *passed_at,
                    uint32_t last_depth, uint16_t *gaps) {
    const uint32_t count = subgoals->count;
    // Subgoals that were taken on the way are passed together with the one before them.
    uint32_t depths[SUBGOAL_LIMIT + 1] = {0};
    for (uint32_t passed = count + 1; passed-- > 0;) {
        depths[passed] = passed < count ? MIN(passed_at[passed], depths[passed + 1]) : passed_at[passed];
    }
    for (uint32_t i = 0, from = count; i < count && depths[i] != UINT32_MAX; from = order[i++]) {
        const uint32_t expected = MIN(gaps[from * (count + 1) + order[i]], UNKNOWN_GAP) / LAYERS;
        const uint32_t taken =
            MIN(MIN(depths[i + 1], last_depth) - MIN(depths[i], last_depth), expected + STUCK_FRAMES);
        if (taken > expected + SLOW_FRAMES) {
            legs->frames[from][order[i]] = (uint16_t)taken;
        }
    }
    slow_legs_apply(legs, subgoals, gaps);
}

void slow_legs_fade(SlowLegs *legs) {
    for (uint32_t from = 0; from <= SUBGOAL_LIMIT; from++) {
        for (uint32_t to = 0; to <= SUBGOAL_LIMIT; to++) {
            legs->frames[from][to] -= legs->frames[from][to] / 4;
        }
    }
}

uint32_t order_cost(const Subgoals *subgoals, const uint16_t *gaps, const uint8_t *order) {
    const uint32_t count = subgoals->count;
    uint32_t cost = 0;
    for (uint32_t i = 0, from = count; i <= count; i++) {
        const uint32_t to = i < count ? order[i] : count;
        cost += MIN(gaps[from * (count + 1) + to], UNKNOWN_GAP);
        from = to;
    }
    return cost;
}

static void reverse(uint8_t *first, uint8_t *end) {
    for (; first + 1 < end; first++) {
        const uint8_t item = *first;
        *first = *--end;
        *end = item;
    }
}

// Swaps two neighbouring stretches, and perhaps turns either round. Returns false if that moves a count.
static bool shuffle(const Subgoals *subgoals, uint8_t *order, Random *random) {
    const uint32_t one = random_below(random, subgoals->count + 1);
    const uint32_t other = random_below(random, subgoals->count + 1);
    const uint32_t first = MIN(one, other);
    const uint32_t end = MAX(one, other);
    for (uint32_t i = first; i < end; i++) {
        if (!subgoals->items[order[i]].is_item) {
            return false;
        }
    }
    const uint32_t choice = random_below(random, 48);
    const uint32_t brief = MIN(1 + choice / 16, end - first);
    const uint32_t middle = choice & 4   ? first + random_below(random, end - first + 1)
                            : choice & 8 ? first + brief
                                         : end - brief;
    if (choice & 1) {
        reverse(order + first, order + middle);
    }
    if (choice & 2) {
        reverse(order + middle, order + end);
    }
    reverse(order + first, order + end);
    return true;
}

// Threshold accepting: a change that costs less than a falling threshold is taken.
bool order_improve(const Subgoals *subgoals, const uint16_t *gaps, uint64_t seed, uint8_t *order,
                   Error *error) {
    const uint32_t count = subgoals->count;
    uint16_t *blurred = memory_new(table_size(subgoals), sizeof *blurred, error);
    if (!blurred) {
        return false;
    }
    Random random = {random_mix(seed)};
    for (size_t i = 0; i < table_size(subgoals); i++) {
        const uint32_t gap = MIN(gaps[i], UNKNOWN_GAP / 2);
        blurred[i] = (uint16_t)(gap + (seed ? random_below(&random, gap / BLUR_SHARE + 2) : 0));
    }
    uint8_t current[SUBGOAL_LIMIT];
    uint8_t changed[SUBGOAL_LIMIT];
    memcpy(current, order, count);
    uint32_t cost = order_cost(subgoals, blurred, order);
    uint32_t best = cost;
    const uint32_t tries = MIN(count * TRIES_AN_ITEM, MOST_TRIES);
    for (uint32_t left = tries; left > 0; left--) {
        memcpy(changed, current, count);
        if (!shuffle(subgoals, changed, &random)) {
            continue;
        }
        const uint32_t threshold = (uint32_t)((uint64_t)2 * best * left / tries / (count + 1));
        const uint32_t changed_cost = order_cost(subgoals, blurred, changed);
        if (changed_cost <= cost + random_below(&random, threshold + 1)) {
            memcpy(current, changed, count);
            cost = changed_cost;
        }
        if (cost < best) {
            memcpy(order, current, count);
            best = cost;
        }
    }
    free(blurred);
    return true;
}
