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
    bool lag; // the frame that led here read no pad
} PathPoint;

// points[n] is the state after n inputs. A zeroed Trajectory has not even points[0].
typedef struct {
    Input *inputs;
    PathPoint *points;
    uint32_t frames;
    size_t input_room;
    size_t point_room;
} Trajectory;

// Where there is no position, the score stands in for it.
static inline PathPoint point_of(const Evaluator *evaluator, const Evaluation *evaluation, uint32_t lane) {
    return (PathPoint){.x = evaluator->has_position ? evaluation->x[lane] : evaluation->score[lane],
                       .y = evaluation->y[lane],
                       .zone = evaluation->zone[lane],
                       .score = evaluation->score[lane],
                       .stage = evaluation->stage[lane],
                       .goal = evaluation->goal >> lane & 1,
                       .failed = evaluation->failed >> lane & 1,
                       .lag = !(evaluation->polled >> lane & 1)};
}

static inline bool points_coincide(const PathPoint *a, const PathPoint *b) {
    return a->x == b->x && a->y == b->y && a->zone == b->zone && a->stage == b->stage;
}

static inline const PathPoint *trajectory_end(const Trajectory *trajectory) {
    return &trajectory->points[trajectory->frames];
}

bool trajectory_reserve(Trajectory *trajectory, uint32_t frames, Error *error);
// Replaces `copy` with the first `frames` of `line`.
bool trajectory_copy(Trajectory *copy, const Trajectory *trajectory, uint32_t frames, Error *error);
void trajectory_free(Trajectory *trajectory);

// How many of the inputs there are up to the last that holds anything.
uint32_t inputs_until_last(const Input *inputs, uint32_t frames);
