#include "search/auto/other_routes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

enum {
    TRIES = 128,     // for each reach
    FIRST_REACH = 4, // how far from the end the changes may lie
    REACH_GROWTH = 4,
    LAST_REACH = 4096,
    LONGEST_CHANGE = 4,
    SLACK_FRAMES = 16, // by which another route may be longer
    CANDIDATES = 128,
};

typedef struct {
    Route route;
    uint64_t leftovers;
    uint32_t distance; // bytes in which it differs from the nearest route that has been chosen
} RouteCandidate;

typedef struct {
    Tracer *tracer;
    RouteTrace trace;
    RouteCandidate candidates[CANDIDATES]; // the first is the best route
    uint32_t count;
    uint8_t *states; // one for each candidate, and then one for each try
    Random random;
} RouteFinder;

static uint8_t *state_of(const RouteFinder *finder, size_t index) {
    return finder->states + index * finder->tracer->pool->state_size;
}

// Holds another input for a few frames, or puts such frames in. Past its end, the route holds its last input.
static void write_change(RouteFinder *finder, VariationSpan span, Input *script) {
    const RouteTrace *trace = &finder->trace;
    const SearchProblem *problem = finder->tracer->problem;
    const uint32_t first = random_below(&finder->random, trace->frames - span.from);
    const uint32_t length = 1 + random_below(&finder->random, LONGEST_CHANGE);
    const uint32_t delay = random_below(&finder->random, 4) == 0 ? length : 0;
    const Input input = problem->inputs[random_below(&finder->random, problem->input_count)];
    for (uint32_t i = 0; i < span.frames; i++) {
        const uint32_t own = MIN(span.from + i - (i >= first + length ? delay : 0), trace->frames - 1);
        script[i] = i >= first && i < first + length ? input : trace->inputs[own];
    }
}

// When the list is full, a shorter route takes the place of the longest.
static bool note_candidate(RouteFinder *finder, VariationSpan span, const Variation *play, Error *error) {
    uint32_t longest = 0;
    for (uint32_t i = 0; i < finder->count; i++) {
        if (finder->candidates[i].leftovers == play->leftovers) {
            return true;
        }
        longest = finder->candidates[i].route.frames > finder->candidates[longest].route.frames ? i : longest;
    }
    const uint32_t max_frames = finder->tracer->problem->max_frames;
    const bool is_full = finder->count == CANDIDATES;
    if ((max_frames > 0 && play->goal_at > max_frames) ||
        (is_full && (longest == 0 || play->goal_at >= finder->candidates[longest].route.frames))) {
        return true;
    }
    Input *inputs = memory_new(play->goal_at, sizeof *inputs, error);
    if (!inputs) {
        return false;
    }
    memcpy(inputs, finder->trace.inputs, span.from * sizeof *inputs);
    memcpy(inputs + span.from, play->inputs, (play->goal_at - span.from) * sizeof *inputs);
    const uint32_t index = is_full ? longest : finder->count++;
    free(finder->candidates[index].route.inputs);
    finder->candidates[index] =
        (RouteCandidate){{.inputs = inputs, .frames = play->goal_at}, play->leftovers, UINT32_MAX};
    memcpy(state_of(finder, index), play->last_state, finder->tracer->pool->state_size);
    return true;
}

static bool try_changes(RouteFinder *finder, uint32_t reach, Error *error) {
    const RouteTrace *trace = &finder->trace;
    const VariationSpan span = {
        .from = trace->frames - reach, .frames = reach + SLACK_FRAMES, .settles = true};
    const uint32_t tries = (uint32_t)MAX(auto_scale_steps(finder->tracer->run, TRIES), 4);
    Input *scripts = memory_new((size_t)tries * span.frames, sizeof *scripts, error);
    Variation plays[TRIES] = {0};
    for (uint32_t i = 0; scripts && i < tries; i++) {
        Input *script = scripts + (size_t)i * span.frames;
        plays[i] = (Variation){.inputs = script, .last_state = state_of(finder, CANDIDATES + i)};
        write_change(finder, span, script);
    }
    if (scripts) {
        memcpy(scripts, trace->inputs + span.from, reach * sizeof *scripts);
    }
    bool tried = scripts && variations_play(finder->tracer, trace, span, plays, tries, error);
    for (uint32_t i = 0; tried && i < tries; i++) {
        tried = plays[i].goal_at < trace->frames || note_candidate(finder, span, &plays[i], error);
    }
    free(scripts);
    return tried;
}

static OtherRoute compare(const RouteFinder *finder, uint32_t one, uint32_t other) {
    const uint8_t *a = state_of(finder, one);
    const uint8_t *b = state_of(finder, other);
    OtherRoute result = {0};
    for (uint32_t row = 0; row < finder->tracer->pool->state_size; row++) {
        if (a[row] != b[row] && finder->tracer->problem->roles[row] == ROLE_MEMORY &&
            result.differences++ < OTHER_ROUTE_ROWS) {
            result.rows[result.differences - 1] = row;
        }
    }
    return result;
}

// Returns 0 if none is left that differs from all that have been chosen.
static uint32_t choose_next(RouteFinder *finder, uint32_t last) {
    uint32_t next = 0;
    for (uint32_t i = 1; i < finder->count; i++) {
        RouteCandidate *candidate = &finder->candidates[i];
        const RouteCandidate *rival = &finder->candidates[next];
        const uint32_t distance = compare(finder, i, last).differences;
        candidate->distance = MIN(candidate->distance, distance);
        if (candidate->distance > 0 &&
            (next == 0 || candidate->route.frames < rival->route.frames ||
             (candidate->route.frames == rival->route.frames && candidate->distance > rival->distance))) {
            next = i;
        }
    }
    return next;
}

bool other_routes_find(Tracer *tracer, const Route *best, OtherRoute *others, uint32_t wanted,
                       uint32_t *count, Error *error) {
    RouteFinder finder = {.tracer = tracer,
                          .states = memory_new(CANDIDATES + TRIES, tracer->pool->state_size, error),
                          .random = {random_mix(tracer->problem->seed)}};
    bool found = finder.states &&
                 route_trace_play(&finder.trace, tracer, best->inputs, best->frames, TRACE_NO_WATCH, error);
    for (uint32_t reach = FIRST_REACH; found && reach <= LAST_REACH && reach / REACH_GROWTH < best->frames;
         reach *= REACH_GROWTH) {
        found = try_changes(&finder, MIN(reach, best->frames), error);
    }
    *count = 0;
    for (uint32_t next = 0; found && *count < wanted && (next = choose_next(&finder, next)) > 0; ++*count) {
        others[*count] = compare(&finder, next, 0);
        others[*count].route = finder.candidates[next].route;
        finder.candidates[next].route.inputs = NULL;
    }
    for (uint32_t i = 0; i < finder.count; i++) {
        free(finder.candidates[i].route.inputs);
    }
    route_trace_free(&finder.trace);
    free(finder.states);
    return found;
}
