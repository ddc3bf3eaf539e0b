#include "search/auto/subgoals.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    SLACK_FRAMES = 8,          // by which a change may trail its cause
    FRAMES_A_FLAG_CHANGE = 60, // a byte that goes back and forth faster than this is no flag
    MOST_TRIED = 1024,
    REGION_ROWS = 2048,
    NEAR_ROWS = 32,
    LOADED_ROWS = 96, // that first change in one frame, when a level is loaded
    LOAD_FRAMES = 2,  // by which that may trail the player's move to the start
};

typedef enum { BYTE_IDLE, BYTE_MATTERS, BYTE_GATES } FreezeOutcome;

// A row's changes while the player has control.
typedef struct {
    const ByteChange *changes;
    uint32_t count;
    bool one_way;   // it only rises, or only falls
    bool bit_flags; // no bit changes twice
    bool taken;     // it has become subgoals
    FreezeOutcome verdict;
} ByteHistory;

typedef struct {
    Tracer *tracer;
    RouteTrace trace;
    Subgoals *subgoals;
    Buffer histories;
    Error *error;
} SubgoalFinder;

#define FOR_EACH_HISTORY(history, finder)                                                                    \
    for (ByteHistory * (history) = (ByteHistory *)(finder)->histories.data;                                  \
         (history) < (ByteHistory *)((finder)->histories.data + (finder)->histories.size); (history)++)

static bool is_memory(const SubgoalFinder *finder, uint32_t row) {
    const uint8_t role = finder->tracer->problem->roles[row];
    return role == ROLE_MEMORY || role == ROLE_STACK;
}

static ByteHistory history_of(const ByteChange *changes, uint32_t count, uint32_t until) {
    ByteHistory history = {.changes = changes, .one_way = true, .bit_flags = true};
    uint8_t flipped = 0;
    for (; history.count < count && changes[history.count].frame <= until; history.count++) {
        const ByteChange *change = &changes[history.count];
        history.one_way &= (change->after > change->before) == (changes->after > changes->before);
        history.bit_flags &= ((change->before ^ change->after) & flipped) == 0;
        flipped |= change->before ^ change->after;
    }
    return history;
}

static bool list_histories(SubgoalFinder *finder) {
    const Subgoals *subgoals = finder->subgoals;
    const uint32_t until = subgoals->last_control + 2 * SLACK_FRAMES;
    FOR_EACH_CHANGED_ROW(first, &finder->trace) {
        const ByteHistory history = history_of(first, finder->trace.counts[first->row], until);
        const bool seldom = history.count * FRAMES_A_FLAG_CHANGE <= until - subgoals->first_control;
        if (history.count > 0 && (history.one_way || seldom)) {
            buffer_append(&finder->histories, &history, sizeof history);
        }
    }
    return buffer_ok(&finder->histories, finder->error);
}

static FreezeOutcome verdict_of(const SubgoalFinder *finder, const ByteHistory *history,
                                const Variation *frozen) {
    if (frozen->goal_at > 0 && frozen->departs_at == 0) {
        return BYTE_IDLE;
    }
    const bool is_count = history->one_way && history->count > 2;
    const uint32_t needed_at =
        is_count ? history->changes[history->count - 1].frame : finder->subgoals->last_control;
    const bool same_way =
        frozen->departs_at == 0 || frozen->departs_at + (is_count ? 0 : SLACK_FRAMES) >= needed_at;
    return frozen->goal_at == 0 && same_way ? BYTE_GATES : BYTE_MATTERS;
}

static bool freeze_each(SubgoalFinder *finder) {
    Variation *frozen = memory_new(MOST_TRIED, sizeof *frozen, finder->error);
    ByteHistory **tried = memory_new(MOST_TRIED, sizeof(ByteHistory *), finder->error);
    uint32_t count = 0;
    FOR_EACH_HISTORY(history, finder) {
        if (frozen && tried && count < MOST_TRIED && is_memory(finder, history->changes->row)) {
            frozen[count] =
                (Variation){.freezes = true, .row = history->changes->row, .value = history->changes->before};
            tried[count++] = history;
        }
    }
    const uint32_t from = finder->subgoals->first_control;
    const VariationSpan span = {
        .from = from, .frames = finder->trace.frames - from, .ends_on_departure = true};
    const bool played = frozen && tried &&
                        variations_play(finder->tracer, &finder->trace, span, frozen, count, finder->error);
    for (uint32_t i = 0; played && i < count; i++) {
        tried[i]->verdict = verdict_of(finder, tried[i], &frozen[i]);
    }
    free(frozen);
    free(tried);
    return played;
}

static void add_subgoal(Subgoals *subgoals, Subgoal subgoal) {
    if (subgoals->count < SUBGOAL_LIMIT) {
        subgoals->items[subgoals->count++] = subgoal;
    }
}

static void add_items(SubgoalFinder *finder, ByteHistory *history) {
    for (const ByteChange *change = history->changes; change < history->changes + history->count; change++) {
        const uint8_t mask = change->before ^ change->after;
        const uint8_t value = change->after & mask;
        add_subgoal(finder->subgoals, (Subgoal){change->row, mask, value, value, true, 0, change->frame});
    }
    history->taken = true;
}

static void add_count(SubgoalFinder *finder, ByteHistory *history, uint32_t first) {
    for (const ByteChange *change = history->changes + first; change < history->changes + history->count;
         change++) {
        const bool rises = change->after > change->before;
        add_subgoal(finder->subgoals, (Subgoal){change->row, UINT8_MAX, rises ? change->after : 0,
                                                rises ? UINT8_MAX : change->after, false, 0, change->frame});
    }
    history->taken = true;
}

// The step of the count that goes with a change, or -1.
static int32_t step_at(const ByteHistory *count, uint32_t frame) {
    int32_t best = -1;
    uint32_t nearest = 3;
    for (uint32_t i = 0; i < count->count; i++) {
        const uint32_t gap = (uint32_t)abs((int32_t)(count->changes[i].frame - frame));
        best = gap < nearest ? (int32_t)i : best;
        nearest = MIN(nearest, gap);
    }
    return best;
}

// The flags of like items lie near each other, and change in the same way: to one value, or by one bit.
static uint32_t kind_of(const ByteHistory *history) {
    const ByteChange *change = history->changes;
    return change->row / REGION_ROWS << 9 | (history->count > 1 ? 256 : change->after);
}

static bool may_be_item(const SubgoalFinder *finder, const ByteHistory *history, const ByteHistory *count) {
    const SpriteTable *sprites = &finder->tracer->pool->traits.sprites;
    bool in_step = history != count && history->bit_flags && !history->taken &&
                   history->changes->row - sprites->row >= sprites->count * sprites->size;
    for (uint32_t i = 0; in_step && i < history->count; i++) {
        const uint32_t frame = history->changes[i].frame;
        const int32_t step = step_at(count, frame);
        // What comes with the goal, such as the next level's number, is no flag of an item before it.
        in_step = step >= 0 && (frame < finder->trace.frames || frame == count->changes[step].frame);
    }
    return in_step;
}

// How many steps of the count, of those not yet `explained`, go with a flag of this kind. With `take`, those
// flags become items.
static uint32_t explain(SubgoalFinder *finder, const ByteHistory *count, const uint8_t *candidates,
                        uint32_t kind, uint8_t *explained, bool take) {
    int fresh[UINT8_MAX + 1] = {0};
    uint32_t gained = 0;
    FOR_EACH_HISTORY(history, finder) {
        if (!*candidates++ || history->taken || kind_of(history) != kind) {
            continue;
        }
        bool needed = false;
        for (uint32_t i = 0; i < history->count; i++) {
            const int32_t step = step_at(count, history->changes[i].frame);
            const int size = abs(count->changes[step].after - count->changes[step].before);
            needed |= !explained[step] && fresh[step] < size;
            gained += !explained[step] && fresh[step]++ == 0;
        }
        if (take && needed) {
            add_items(finder, history);
        }
    }
    for (uint32_t step = 0; take && step < count->count; step++) {
        explained[step] |= fresh[step] > 0;
    }
    return gained;
}

// Steps that come close together hide which flag goes with which, so a flag that lies among the items is one
// too.
static void add_neighbours(SubgoalFinder *finder, const uint8_t *candidates, uint32_t kind,
                           uint32_t first_item) {
    const Subgoals *subgoals = finder->subgoals;
    const uint32_t end = subgoals->count;
    FOR_EACH_HISTORY(history, finder) {
        bool is_near = false;
        for (uint32_t i = first_item; i < end; i++) {
            is_near |= abs((int32_t)(subgoals->items[i].row - history->changes->row)) <= NEAR_ROWS;
        }
        if (*candidates++ && is_near && !history->taken && kind_of(history) == kind) {
            add_items(finder, history);
        }
    }
}

// Looks for a flag that goes with each step of a count. If most have one, they tell which items are taken.
static bool split_count(SubgoalFinder *finder, ByteHistory *count) {
    uint8_t *candidates = memory_new(finder->histories.size / sizeof(ByteHistory), 1, finder->error);
    if (!candidates) {
        return false;
    }
    const ByteHistory *histories = (const ByteHistory *)finder->histories.data;
    uint32_t in_memory = 0;
    FOR_EACH_HISTORY(history, finder) {
        candidates[history - histories] = may_be_item(finder, history, count);
        in_memory +=
            candidates[history - histories] && is_memory(finder, history->changes->row) ? history->count : 0;
    }
    // The picture may show an item in several ways, so it is used only if the memory does not tell.
    FOR_EACH_HISTORY(history, finder) {
        candidates[history - histories] &=
            in_memory * 4 < count->count * 3 || is_memory(finder, history->changes->row);
    }
    const uint32_t before = finder->subgoals->count;
    uint8_t explained[UINT8_MAX + 1] = {0};
    uint32_t total = 0;
    for (uint32_t most = 1; most > 0; total += most) {
        uint32_t kind = 0;
        most = 0;
        FOR_EACH_HISTORY(history, finder) {
            const uint32_t gained =
                candidates[history - histories] && !history->taken
                    ? explain(finder, count, candidates, kind_of(history), explained, false)
                    : 0;
            kind = gained > most ? kind_of(history) : kind;
            most = MAX(most, gained);
        }
        if (most < 2 && total * 2 < count->count) {
            break; // a lone flag may be chance
        }
        const uint32_t first_item = finder->subgoals->count;
        explain(finder, count, candidates, kind, explained, true);
        if (most * 2 > count->count) {
            add_neighbours(finder, candidates, kind, first_item);
        }
    }
    free(candidates);
    if (total * 4 < count->count * 3) {
        finder->subgoals->count = before;
        add_count(finder, count, 0);
    } else if (total < count->count) {
        add_count(finder, count, count->count - 1);
    }
    count->taken = true;
    return true;
}

static bool is_explained(const Subgoals *subgoals, const ByteHistory *history) {
    uint32_t matched = 0;
    for (uint32_t i = 0; i < history->count; i++) {
        bool found = false;
        for (const Subgoal *other = subgoals->items; other < subgoals->items + subgoals->count; other++) {
            found |= abs((int32_t)(other->frame - history->changes[i].frame)) <= 2;
        }
        matched += found;
    }
    return matched == history->count;
}

static void add_context(Subgoals *subgoals, uint32_t row) {
    if (subgoals->context_count < CONTEXT_LIMIT) {
        subgoals->context[subgoals->context_count++] = row;
    }
}

static bool choose(SubgoalFinder *finder, const uint8_t *suspects) {
    Subgoals *subgoals = finder->subgoals;
    FOR_EACH_HISTORY(history, finder) {
        if (history->verdict == BYTE_GATES && history->one_way && !history->bit_flags && !history->taken &&
            !is_explained(subgoals, history) && !split_count(finder, history)) {
            return false;
        }
    }
    const bool has_counts = subgoals->count > 0;
    FOR_EACH_HISTORY(history, finder) {
        if (history->verdict == BYTE_IDLE || history->taken || is_explained(subgoals, history)) {
            continue;
        }
        if (history->verdict == BYTE_GATES && history->bit_flags && !has_counts) {
            add_items(finder, history);
        } else if (history->verdict == BYTE_GATES || (suspects && suspects[history->changes->row])) {
            add_context(subgoals, history->changes->row);
        }
    }
    return true;
}

static int compare_subgoals(const void *one, const void *other) {
    const Subgoal *a = one;
    const Subgoal *b = other;
    return a->frame != b->frame ? (a->frame > b->frame) - (a->frame < b->frame)
                                : (int)(a->row << 8 | a->mask) - (int)(b->row << 8 | b->mask);
}

static void number_triggers(Subgoals *subgoals) {
    qsort(subgoals->items, subgoals->count, sizeof *subgoals->items, compare_subgoals);
    for (uint32_t i = 0; i < subgoals->count; i++) {
        Subgoal *subgoal = &subgoals->items[i];
        subgoal->trigger = (uint8_t)(i + 1);
        for (const Subgoal *earlier = subgoals->items; earlier < subgoal; earlier++) {
            if (!subgoal->is_item && !earlier->is_item && earlier->row == subgoal->row) {
                subgoal->trigger = earlier->trigger;
            }
        }
    }
}

static bool test_ending(SubgoalFinder *finder) {
    enum { SCRIPTS = 8 };
    Subgoals *subgoals = finder->subgoals;
    const uint32_t from = subgoals->items[subgoals->count - 1].frame;
    const VariationSpan span = {.from = from, .frames = finder->trace.frames - from + SLACK_FRAMES};
    Input *scripts = memory_new((size_t)SCRIPTS * span.frames, sizeof *scripts, finder->error);
    Variation tries[SCRIPTS] = {0};
    for (uint32_t i = 0; scripts && i < SCRIPTS; i++) {
        tries[i].inputs = scripts + (size_t)i * span.frames;
        random_inputs(finder->tracer->problem, i, scripts + (size_t)i * span.frames, span.frames);
    }
    const bool played =
        scripts && (from == finder->trace.frames ||
                    variations_play(finder->tracer, &finder->trace, span, tries, SCRIPTS, finder->error));
    uint32_t ended = 0;
    for (uint32_t i = 0; i < SCRIPTS; i++) {
        ended += tries[i].goal_at > 0;
    }
    subgoals->ends_alone = from == finder->trace.frames || ended > SCRIPTS / 2;
    free(scripts);
    return played;
}

// A press that ends a title card moves the player sooner, so control seems to begin before the level has been
// loaded. Its items would then not look like flags. So the history starts after a load that comes before the
// player's first step.
static bool trace_play(SubgoalFinder *finder, const RouteTrace *route) {
    Subgoals *subgoals = finder->subgoals;
    RouteTrace *trace = &finder->trace;
    const uint32_t control = subgoals->first_control;
    uint32_t *firsts = memory_new((size_t)route->frames + 1, sizeof *firsts, finder->error);
    if (!firsts ||
        !route_trace_play(trace, finder->tracer, route->inputs, route->frames, control, finder->error)) {
        free(firsts);
        return false;
    }
    FOR_EACH_CHANGED_ROW(first, trace) {
        firsts[first->frame] += is_memory(finder, first->row);
    }
    const TracePoint *still = &route->points[control];
    uint32_t moved = control;
    while (moved < route->frames && route->points[moved].x == still->x &&
           route->points[moved].y == still->y) {
        moved++;
    }
    for (uint32_t frame = control + 2; frame <= moved + LOAD_FRAMES && frame < subgoals->last_control;
         frame++) {
        subgoals->first_control = firsts[frame] >= LOADED_ROWS ? frame : subgoals->first_control;
    }
    free(firsts);
    return subgoals->first_control == control ||
           route_trace_play(trace, finder->tracer, route->inputs, route->frames, subgoals->first_control,
                            finder->error);
}

bool subgoals_find(Subgoals *subgoals, Tracer *tracer, const RouteTrace *route, const uint8_t *suspects,
                   Error *error) {
    *subgoals = (Subgoals){0};
    SubgoalFinder finder = {.tracer = tracer, .subgoals = subgoals, .error = error};
    bool found = trace_first_control(tracer, route, &subgoals->first_control, error) &&
                 trace_last_control(tracer, route, &subgoals->last_control, error);
    if (found && subgoals->first_control < subgoals->last_control) {
        found = trace_play(&finder, route) && list_histories(&finder) && freeze_each(&finder) &&
                choose(&finder, suspects);
        number_triggers(subgoals);
        found = found && (subgoals->count == 0 || test_ending(&finder));
    }
    route_trace_free(&finder.trace);
    buffer_free(&finder.histories);
    return found;
}

bool subgoals_read(const Subgoals *subgoals, uint32_t row) {
    bool reads = false;
    for (uint32_t i = 0; i < subgoals->count; i++) {
        reads |= subgoals->items[i].row == row;
    }
    for (uint32_t i = 0; i < subgoals->context_count; i++) {
        reads |= subgoals->context[i] == row;
    }
    return reads;
}

LaneSet subgoal_passed(const Subgoal *subgoal, const Batch *batch) {
    uint8_t flags[LANES_LIMIT] = {0};
    memcpy(flags, batch_row(batch, subgoal->row), batch->lanes);
    const uint8_t range = (uint8_t)(subgoal->high - subgoal->low);
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        flags[lane] = (uint8_t)((flags[lane] & subgoal->mask) - subgoal->low) <= range;
    }
    return lanes_of_flags(flags);
}

bool subgoals_equal(const Subgoals *one, const Subgoals *other) {
    bool equal = one->count == other->count && one->context_count == other->context_count &&
                 one->ends_alone == other->ends_alone;
    for (uint32_t i = 0; equal && i < one->count; i++) {
        equal = subgoals_read(other, one->items[i].row);
    }
    for (uint32_t i = 0; equal && i < one->context_count; i++) {
        equal = one->context[i] == other->context[i];
    }
    return equal;
}
