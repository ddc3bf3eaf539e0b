#include "search/hunt/places.h"

#include "base/memory.h"
#include "base/random.h"

enum { CELL_SHIFT = 4, LEAST_MARGIN = 16, MARGIN_SHARE = 8 };

static size_t rank_of(const LevelOrder *order, int32_t value) {
    size_t rank = 0;
    while (rank < order->value_count && order->values[rank] != value) {
        rank++;
    }
    return rank;
}

static bool has_change(const LevelOrder *order, int32_t from, int32_t to) {
    bool has = false;
    for (size_t i = 0; i < order->change_count; i++) {
        has |= order->changes[i][0] == from && order->changes[i][1] == to;
    }
    return has;
}

static bool learn_level(LevelOrder *order, int32_t value) {
    if (order->value_count > 0 && value == order->last) {
        return true;
    }
    if (order->value_count == LEVEL_VALUE_LIMIT || order->change_count == LEVEL_CHANGE_LIMIT) {
        return false;
    }
    if (order->value_count > 0 && !has_change(order, order->last, value)) {
        order->changes[order->change_count][0] = order->last;
        order->changes[order->change_count++][1] = value;
    }
    if (rank_of(order, value) == order->value_count) {
        order->values[order->value_count++] = value;
    }
    order->last = value;
    return true;
}

bool places_learn(Places *places, const Machine *machine, size_t frame, Error *error) {
    const PlaceExprs *exprs = &places->exprs;
    const ExprContext context = {.machine = machine, .values = &(ExprValue){.all = (int32_t)frame}};
    for (size_t i = 0; i < exprs->level_count; i++) {
        if (!learn_level(&places->orders[i], expr_value(exprs->levels[i], &context))) {
            return FAIL(error, "\"%s\" changes in too many ways to be a level or a room",
                        expr_text(exprs->levels[i]));
        }
    }
    for (size_t axis = 0; axis < 2 && exprs->position[axis]; axis++) {
        const int32_t at = expr_value(exprs->position[axis], &context);
        places->least[axis] = places->has_box ? MIN(places->least[axis], at) : at;
        places->most[axis] = places->has_box ? MAX(places->most[axis], at) : at;
    }
    places->has_box = true;
    return true;
}

// Going back is normal: a game over does it, and so does a door.
static void judge_change(const LevelOrder *order, Glitch glitch, uint32_t lane, Sightings *sightings) {
    const size_t from = rank_of(order, glitch.values[0]);
    const size_t to = rank_of(order, glitch.values[1]);
    glitch.kind = to == order->value_count ? GLITCH_NEW_LEVEL : GLITCH_LEVEL_SKIP;
    glitch.key = (uint64_t)glitch.which << 32 | (uint32_t)glitch.values[1];
    if (from < order->value_count &&
        (to == order->value_count ||
         (to > from + 1 && !has_change(order, glitch.values[0], glitch.values[1])))) {
        sightings_add(sightings, (LaneSet)1 << lane, &glitch);
    }
}

// 0 inside, or else a number for the side.
static uint32_t side_left(const Places *places, const int32_t *at) {
    for (uint32_t axis = 0; axis < 2 && places->exprs.position[axis]; axis++) {
        const int64_t margin =
            LEAST_MARGIN + ((int64_t)places->most[axis] - places->least[axis]) / MARGIN_SHARE;
        if (at[axis] < places->least[axis] - margin || at[axis] > places->most[axis] + margin) {
            return 1 + 2 * axis + (at[axis] > places->most[axis]);
        }
    }
    return 0;
}

static bool visit(PlaceTracker *tracker, size_t level_count, uint32_t lane, const int32_t *at) {
    uint64_t hash =
        random_mix((uint64_t)(uint32_t)(at[0] >> CELL_SHIFT) << 32 | (uint32_t)(at[1] >> CELL_SHIFT));
    for (size_t i = 0; i < level_count; i++) {
        hash = random_mix(hash + (uint32_t)tracker->levels[i][lane]);
    }
    const uint64_t cell = hash >> (64 - CELL_BITS);
    const bool first = !(tracker->visited[cell / 8] >> cell % 8 & 1);
    tracker->visited[cell / 8] |= (uint8_t)(1U << cell % 8);
    return first;
}

void places_track(const Places *places, PlaceTracker *tracker, const Machine *machine, const int32_t *frames,
                  LaneSet lanes, Sightings *sightings) {
    const PlaceExprs *exprs = &places->exprs;
    const ExprContext context = {.machine = machine, .values = &(ExprValue){.lanes = frames}};
    for (uint32_t i = 0; i < exprs->level_count; i++) {
        int32_t now[LANES_LIMIT];
        expr_run(exprs->levels[i], &context, now);
        FOR_EACH_LANE(lane, lanes) {
            if (sightings && now[lane] != tracker->levels[i][lane]) {
                judge_change(&places->orders[i],
                             (Glitch){.which = i, .values = {tracker->levels[i][lane], now[lane]}}, lane,
                             sightings);
            }
            tracker->levels[i][lane] = now[lane];
        }
    }
    int32_t axes[2][LANES_LIMIT] = {{0}};
    for (size_t axis = 0; axis < 2 && exprs->position[axis]; axis++) {
        expr_run(exprs->position[axis], &context, axes[axis]);
    }
    const LaneSet inside = exprs->bounds ? expr_test(exprs->bounds, &context) : 0;
    const LaneSet were_outside = tracker->outside;
    tracker->outside = 0;
    FOR_EACH_LANE(lane, exprs->level_count > 0 || exprs->position[0] || exprs->bounds ? lanes : 0) {
        const Glitch glitch = {GLITCH_OUT_OF_BOUNDS, .values = {axes[0][lane], axes[1][lane]}};
        const uint32_t side = exprs->bounds ? !(inside >> lane & 1) : side_left(places, glitch.values);
        tracker->outside |= (LaneSet)(side != 0) << lane;
        if (sightings) {
            Glitch keyed = glitch;
            keyed.key = side;
            sightings->novel |= (LaneSet)visit(tracker, exprs->level_count, lane, glitch.values) << lane;
            sightings_add(sightings, tracker->outside & ~were_outside & (LaneSet)1 << lane, &keyed);
        }
    }
}
