// A sweep: many shots to be played, and what came of each.
#pragma once

#include "search/moves/move.h"

// Where a move begins.
typedef struct {
    const uint8_t *state;
    uint32_t frame;   // the number of its first frame, as `frame` gives it
    uint32_t stage;   // how many of the profile's goals have been reached
    int32_t level;    // the value of the profile's `level`
    uint32_t allowed; // frames that the move may take, within its own limits
    Input previous;   // the last frame's input
} MoveStart;

typedef struct {
    const MoveStart *start;
    Shot shot;
} SweepShot;

typedef enum {
    MOVE_ENDED,
    MOVE_ENDED_LEVEL,
    MOVE_REACHED_GOAL,
    MOVE_BLUNDERED, // or the profile's `fail` held, or the machine crashed
    MOVE_OVER_LIMIT,
    MOVE_NOT_ALLOWED, // past MoveStart.allowed
} MoveEnd;

typedef struct {
    uint64_t key; // of the end state: only if the sweep keeps those, or the move ended a level
    Input last;
    uint32_t frames;
    int32_t gain; // this and the next two are set only if the move succeeded
    int32_t level;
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
                       .level = outcome->level,
                       .allowed = start->allowed - outcome->frames,
                       .previous = outcome->last};
}

// What is tested after every frame. Each includes those before it.
typedef enum {
    SWEEP_TESTS_NOTHING,
    SWEEP_COUNTS_STAGES,
    SWEEP_STOPS_AT_GOAL,
    SWEEP_STOPS_AT_BLUNDERS,
} SweepRules;

typedef struct {
    const MoveStep *steps;
    size_t step_count;
    SweepRules rules;

    const SweepShot *shots; // those with the same start lie together
    size_t count;

    MoveOutcome *outcomes;
    uint8_t *end_states; // if not NULL, gets a whole state for each shot that succeeds
    Buffer *inputs;      // if not NULL, there is one shot, and its Inputs are appended
} ShotSweep;
