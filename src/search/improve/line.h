// A run of inputs from a problem's start, with what the evaluator said of each state on the way.
#pragma once

#include "search/evaluator.h"

typedef struct {
    int32_t x;
    int32_t y;
    int32_t zone;
    int32_t score;
    uint16_t stage;
    bool goal;
    bool failed;
} Point;

// points[n] is the state after n inputs. A zeroed Line has not even points[0].
typedef struct {
    Input *inputs;
    Point *points;
    uint32_t frames;
    size_t input_room;
    size_t point_room;
} Line;

// Where there is no position, the score stands in for it.
static inline Point point_of(const Evaluator *evaluator, const Evaluation *evaluation, uint32_t lane) {
    return (Point){.x = evaluator->has_position ? evaluation->x[lane] : evaluation->score[lane],
                   .y = evaluation->y[lane],
                   .zone = evaluation->zone[lane],
                   .score = evaluation->score[lane],
                   .stage = evaluation->stage[lane],
                   .goal = evaluation->goal >> lane & 1,
                   .failed = evaluation->failed >> lane & 1};
}

static inline bool points_coincide(const Point *a, const Point *b) {
    return a->x == b->x && a->y == b->y && a->zone == b->zone && a->stage == b->stage;
}

static inline const Point *line_end(const Line *line) {
    return &line->points[line->frames];
}

bool line_reserve(Line *line, uint32_t frames, Error *error);
// Replaces `copy` with the first `frames` of `line`.
bool line_copy(Line *copy, const Line *line, uint32_t frames, Error *error);
void line_free(Line *line);

// How many of the inputs there are up to the last that holds anything.
uint32_t inputs_until_last(const Input *inputs, uint32_t frames);
