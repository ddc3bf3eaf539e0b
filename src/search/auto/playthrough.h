// A route from the problem's start through some levels, and each level as a problem of its own.
#pragma once

#include "search/auto/route_trace.h"

// The start, or the first frame of a value of `level` that the route has not had before. A value that comes
// back, such as a map's between levels, ends nothing.
typedef struct {
    uint32_t frame;
    int32_t level;
    int32_t score;
    uint16_t stage;
} LevelEntry;

// Zeroed, it is empty.
typedef struct {
    Buffer inputs;
    Buffer entries;
    LevelEntry last; // after its last frame
    bool reaches_goal;
} Playthrough;

static inline Input *playthrough_inputs(const Playthrough *playthrough) {
    return (Input *)playthrough->inputs.data;
}

static inline uint32_t playthrough_levels(const Playthrough *playthrough) {
    return (uint32_t)(playthrough->entries.size / sizeof(LevelEntry));
}

static inline const LevelEntry *playthrough_entry(const Playthrough *playthrough, uint32_t index) {
    return (const LevelEntry *)playthrough->entries.data + index;
}

void playthrough_free(Playthrough *playthrough);
// Makes `copy` the part of `whole` up to one of its entries. The two may be the same.
bool playthrough_cut(Playthrough *copy, const Playthrough *whole, uint32_t entry, Error *error);
// Plays on, until the inputs end, fail or reach the goal. The tracer is that of the whole problem.
bool playthrough_extend(Playthrough *playthrough, Tracer *tracer, const Input *inputs, uint32_t frames,
                        Error *error);
// The index of the entry into a level, or playthrough_levels() if there is none.
uint32_t playthrough_find(const Playthrough *playthrough, int32_t level);
// The caller frees its inputs.
bool playthrough_route(const Playthrough *playthrough, Route *route, Error *error);

// Whether a buffer of int32_t holds the value.
bool levels_include(const Buffer *levels, int32_t level);

// It points into itself, so it must not be moved.
typedef struct {
    EvaluatorWrapper wrapper;
    Buffer known; // the levels that it is no goal to enter
    int32_t own;
    uint8_t *start;
    SearchProblem problem;
} LevelProblem;

// From an entry to the next that is not among the `joined` levels, or to the goal. Close it either way.
bool level_problem_open(LevelProblem *level, Tracer *tracer, const Playthrough *playthrough, uint32_t entry,
                        const Buffer *joined, Error *error);
void level_problem_close(LevelProblem *level);
