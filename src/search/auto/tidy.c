#include "search/auto/tidy.h"

#include <stdlib.h>

#include "base/memory.h"

enum { AFTERMATH_FRAMES = 32 }; // in which the game may forget a press

// One button, held from `first` until before `end`.
typedef struct {
    uint32_t first;
    uint32_t end;
    Input button;
} Press;

typedef struct {
    Tracer *tracer;
    RouteTrace trace; // its inputs are tidied in place, which leaves its points true
    Press presses[LANES_LIMIT - 1];
    uint32_t count;
    Input *scripts;
    size_t capacity;
} Tidier;

static void release(Input *inputs, uint32_t from, Press press) {
    for (uint32_t frame = press.first; frame < press.end; frame++) {
        inputs[frame - from] &= ~press.button;
    }
}

// Plays without each press, and if `together` without all before it too. Sets a bit for each that made no
// difference.
static bool try_without(Tidier *tidier, bool together, LaneSet *needless, Error *error) {
    const RouteTrace *trace = &tidier->trace;
    const uint32_t from = tidier->presses->first;
    uint32_t end = 0;
    for (uint32_t i = 0; i < tidier->count; i++) {
        end = MAX(end, MIN(tidier->presses[i].end + AFTERMATH_FRAMES, trace->frames));
    }
    const VariationSpan span = {
        .from = from, .frames = end - from, .ends_on_departure = true, .settles = true};
    if (!memory_reserve(&tidier->scripts, &tidier->capacity, (size_t)tidier->count * span.frames,
                        sizeof(Input), error)) {
        return false;
    }
    Variation plays[LANES_LIMIT] = {0}; // the last is the route's own
    for (uint32_t i = 0; i < tidier->count; i++) {
        Input *script = tidier->scripts + (size_t)i * span.frames;
        memcpy(script, together && i > 0 ? script - span.frames : trace->inputs + from,
               span.frames * sizeof *script);
        release(script, from, tidier->presses[i]);
        plays[i].inputs = script;
    }
    const Variation *own = &plays[tidier->count];
    const bool played = variations_play(tidier->tracer, trace, span, plays, tidier->count + 1, error);
    *needless = 0;
    for (uint32_t i = 0; i < tidier->count; i++) {
        *needless |= (LaneSet)(plays[i].path == own->path && plays[i].leftovers == own->leftovers) << i;
    }
    return played;
}

static void keep_presses(Tidier *tidier, LaneSet kept) {
    tidier->count = 0;
    FOR_EACH_LANE(i, kept) {
        tidier->presses[tidier->count++] = tidier->presses[i];
    }
}

// Of two presses, each may be needless only while the other is there.
static bool drop_needless(Tidier *tidier, Error *error) {
    LaneSet needless = 0;
    if (tidier->count > 0 && !try_without(tidier, false, &needless, error)) {
        return false;
    }
    for (keep_presses(tidier, needless); tidier->count > 0;) {
        needless = 1;
        if (tidier->count > 1 && !try_without(tidier, true, &needless, error)) {
            return false;
        }
        const uint32_t dropped = (uint32_t)__builtin_ctzll(~needless);
        for (uint32_t i = 0; i < dropped; i++) {
            release(tidier->trace.inputs, 0, tidier->presses[i]);
        }
        const LaneSet rest = lanes_first(tidier->count) & ~lanes_first(dropped + 1);
        keep_presses(tidier, rest);
        if (tidier->count == 1 && !try_without(tidier, false, &needless, error)) {
            return false;
        }
        tidier->count = tidier->count == 1 ? (uint32_t)needless : tidier->count;
    }
    return true;
}

static bool tidy(Tidier *tidier, const Route *route, double deadline, Error *error) {
    const Input buttons = ((Input)1 << INPUT_BUTTON_BITS) - 1;
    const uint32_t most = tidier->tracer->pool->traits.serial ? 1 : COUNT_OF(tidier->presses);
    for (uint32_t frame = 0; frame < route->frames; frame++) {
        const Input before = frame > 0 ? route->inputs[frame - 1] : 0;
        FOR_EACH_LANE(bit, route->inputs[frame] & ~before & buttons) {
            Press *press = &tidier->presses[tidier->count++];
            *press = (Press){frame, frame + 1, (Input)1 << bit};
            while (press->end < route->frames && route->inputs[press->end] & press->button) {
                press->end++;
            }
            if (tidier->count == most && auto_is_past(tidier->tracer->run, deadline)) {
                return true;
            }
            if (tidier->count == most && !drop_needless(tidier, error)) {
                return false;
            }
        }
    }
    return drop_needless(tidier, error);
}

bool route_tidy(Tracer *tracer, Route *route, double deadline, Error *error) {
    Tidier tidier = {.tracer = tracer};
    RouteTrace *trace = &tidier.trace;
    const bool tidied =
        route_trace_play(trace, tracer, route->inputs, route->frames, TRACE_NO_WATCH, error) &&
        tidy(&tidier, route, deadline, error) &&
        route_trace_play(trace, tracer, trace->inputs, route->frames, TRACE_NO_WATCH, error);
    // A byte outside the key may have kept a trace of some press.
    if (tidied && trace->reaches_goal && trace->frames == route->frames) {
        memcpy(route->inputs, trace->inputs, route->frames * sizeof(Input));
    }
    route_trace_free(trace);
    free(tidier.scripts);
    return tidied;
}
