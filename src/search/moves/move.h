// The `moves` section of a profile (docs/moves.md), read and checked.
//
// Its expressions are of two kinds. Amounts (`to`, `frames`, `times`) see only the parameters, and all others
// see only the game. So what the game shows is worked out once for all the shots that share a state.
#pragma once

#include "profile/profile.h"
#include "search/moves/shot.h"
#include "search/moves/steer.h"

enum {
    MOVE_STEP_LIMIT = 64,
    STEP_VALUE_LIMIT = 3,
    MOVE_FRAME_LIMIT = 1 << 20,
    LOOKAHEAD_LIMIT = 4,
    POPULATION_LIMIT = 4096,
    FULL_PROSPECTS = 1000, // worth as much as a gain of 1
};

typedef enum {
    STEP_HOLD,  // for `target` frames
    STEP_TAP,   // `target` times
    STEP_WAIT,  // until `expr` is `target`, or without a target until it is not 0
    STEP_STEER, // until every value is at its target
    STEP_PROBE, // until the buttons can move `expr`
} StepKind;

// A value that a step looks at or works on. Each kind of step uses the parts that it needs.
typedef struct {
    const ScriptValue *source;
    Expr *expr;
    Expr *target;
    Input more;
    Input less;
    uint32_t wrap;
    SteerCosts costs; // `unit` is 0 until they are known
} StepValue;

typedef struct {
    const ScriptValue *source;
    StepKind kind;
    Input hold;
    Input tap;
    StepValue values[STEP_VALUE_LIMIT];
    size_t value_count;
    uint32_t limit;
} MoveStep;

typedef struct {
    MoveStep items[MOVE_STEP_LIMIT];
    size_t count;
} MoveSteps;

typedef struct {
    const Profile *profile;
    ShotParameters parameters;
    MoveSteps opening; // played once, before the first move
    MoveSteps steps;
    uint32_t limit; // frames for a whole move

    Expr *gain;
    Expr *prospects; // this and the next may be NULL
    Expr *blunder;

    uint32_t lookahead;
    uint32_t generations;
    uint32_t population;
} MoveSpec;

// `machine` gives the names of the buttons. The profile must outlive the move.
MoveSpec *move_load(const Profile *profile, const Machine *machine, Error *error);
void move_free(MoveSpec *move);
