// Shots to be played, and what came of them.
#pragma once

#include "search/moves/move.h"

// Where a move begins.
typedef struct {
    const uint8_t *state;
    uint32_t frame;   // the number of its first frame, as `frame` gives it
    uint32_t stage;   // how many of the profile's goals have been reached
    uint32_t allowed; // frames that the move may take, within its own limits
    Input previous;   // the last frame's input
} MoveStart;

typedef struct {
    const MoveStart *start;
    Shot shot;
} SweepShot;

typedef enum {
    MOVE_ENDED,
    MOVE_REACHED_GOAL,
    MOVE_BLUNDERED, // or the profile's `fail` held, or the machine crashed
    MOVE_OVER_LIMIT,
    MOVE_NOT_ALLOWED, // past Start.allowed
} MoveEnd;

typedef struct {
    Input last;
    uint32_t frames;
    int32_t gain;       // this and the prospects are set only if the move succeeded
    uint16_t prospects; // 0 to FULL_PROSPECTS
    uint16_t stage;
    uint8_t end; // a MoveEnd
    uint8_t step;
} MoveOutcome;

static inline bool outcome_succeeded(const MoveOutcome *outcome) {
    return outcome->end <= MOVE_REACHED_GOAL;
}

// Where the next move begins, given the state in which this one ended.
static inline MoveStart start_after(const MoveStart *start, const MoveOutcome *outcome,
                                    const uint8_t *state) {
    return (MoveStart){.state = state,
                       .frame = start->frame + outcome->frames,
                       .stage = outcome->stage,
                       .allowed = start->allowed - outcome->frames,
                       .previous = outcome->last};
}

// What is tested after every frame.
enum {
    RULE_STAGES = 1,   // count the goals that are reached
    RULE_GOAL = 2,     // stop at the last one
    RULE_BLUNDERS = 4, // stop at a blunder
    RULES_ALL = 7,
};

typedef struct {
    const MoveStep *steps;
    size_t step_count;
    uint32_t rules;
    const uint8_t *origin; // the state that start(...) reads in the profile's `goal` and `fail`

    const SweepShot *trials; // those with the same start lie together
    size_t count;

    MoveOutcome *outcomes;
    uint8_t *end_states; // if not NULL, gets a whole state for each trial that succeeds
    Buffer *inputs;      // if not NULL, there is one trial, and its Inputs are appended
} ShotSweep;
