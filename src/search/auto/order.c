#include "search/auto/order.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

enum { TRIES_AN_ITEM = 2000, MOST_TRIES = 150000, UNKNOWN_GAP = 2000, TURNING_FRAMES = 8 };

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

static uint32_t order_cost(const Subgoals *subgoals, const uint16_t *gaps, const uint8_t *order) {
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
        blurred[i] = (uint16_t)(gap + (seed ? random_below(&random, gap / 3 + 2) : 0));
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
