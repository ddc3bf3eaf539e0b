// What happens along one route, frame by frame, and what would happen if something about it were different.
#pragma once

#include "base/buffer.h"
#include "search/auto/run.h"
#include "search/greenzone.h"

// A search problem with the machines to try things on.
typedef struct {
    const SearchProblem *problem;
    AutoRun *run;
    WorkerPool *pool;
    Greenzone greenzone; // from the problem's start
} Tracer;

// The evaluator's word on the state after some frames.
typedef struct {
    int32_t x;
    int32_t y;
    int32_t zone;
    int32_t score;
    uint16_t stage;
    uint64_t carried;
} TracePoint;

typedef struct {
    uint32_t frame; // the first point that has the new value
    uint32_t row;
    uint8_t before;
    uint8_t after;
} ByteChange;

// Zeroed, it is empty. It ends early where the route fails or reaches the goal.
typedef struct {
    Input *inputs;
    uint32_t frames;
    bool reaches_goal;
    TracePoint *points; // frames + 1 of them
    Buffer changes;     // ByteChanges of the bytes that change seldom, by row and then by frame
    uint32_t *counts;   // for each row, how often it changes
} RouteTrace;

// Close it either way.
bool tracer_open(Tracer *tracer, const SearchProblem *problem, AutoRun *run, Error *error);
void tracer_close(Tracer *tracer);

// Replaces the trace. Bytes are watched from frame `watch_from` on.
bool route_trace_play(RouteTrace *trace, Tracer *tracer, const Input *inputs, uint32_t frames,
                      uint32_t watch_from, Error *error);
void route_trace_free(RouteTrace *trace);

enum { TRACE_NO_WATCH = UINT32_MAX };

static inline const ByteChange *trace_changes_end(const RouteTrace *trace) {
    return (const ByteChange *)(trace->changes.data + trace->changes.size);
}

// Goes through the rows whose changes are listed. `first` is a row's first change.
#define FOR_EACH_CHANGED_ROW(first, trace)                                                                   \
    for (const ByteChange *(first) = (const ByteChange *)(trace)->changes.data;                              \
         (first) < trace_changes_end(trace); (first) += (trace)->counts[(first)->row])

// One way to play differently from some frame on.
typedef struct {
    const Input *inputs; // in place of the route's, one for each frame; or NULL
    Input input;
    uint32_t row;
    uint8_t value;
    bool holds;   // `input` is held in place of the route's
    bool pokes;   // `row` is set to `value` first
    bool freezes; // and again before each frame

    uint32_t departs_at; // the first frame after which the player is not where the route has them, or 0
    uint32_t goal_at;    // or 0
    uint64_t path;       // a hash of where the player was after each frame, and of how it ended
    TracePoint last;
    uint64_t leftovers;  // the key of its last state, if the span settles
    uint8_t *last_state; // if not NULL, takes it
} Variation;

typedef struct {
    uint32_t from;
    uint32_t frames;
    bool ends_on_departure;
    bool settles; // a few blank frames follow, so that the last inputs leave the game's memory
} VariationSpan;

bool variations_play(Tracer *tracer, const RouteTrace *trace, VariationSpan span, Variation *variations,
                     uint32_t count, Error *error);

// The first frame at which the inputs steer the player, or the last. Each is `frames` if there is none.
bool trace_first_control(Tracer *tracer, const RouteTrace *trace, uint32_t *frame, Error *error);
bool trace_last_control(Tracer *tracer, const RouteTrace *trace, uint32_t *frame, Error *error);

// Random play: each of the problem's inputs is held for some frames, as a player would.
void random_inputs(const SearchProblem *problem, uint64_t seed, Input *inputs, uint32_t frames);
