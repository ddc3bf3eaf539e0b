// What one shot presses next, within one step of a move.
#pragma once

#include "search/moves/move.h"

// A shot's own progress through a step.
typedef struct {
    int32_t targets[STEP_VALUE_LIMIT];
    Steering steering[STEP_VALUE_LIMIT];
} StepProgress;

// What all the shots that share a state have in common.
typedef struct {
    int32_t values[STEP_VALUE_LIMIT]; // for a probe, whether it found control
    uint32_t elapsed;                 // frames in this step
    Input previous;                   // the last frame's input
    bool lagged;                      // the game did not read it
} StepView;

// No frame has this input.
#define STEP_DONE (~(Input)0)

void step_enter(const MoveStep *step, const ShotParameters *parameters, Shot shot, StepProgress *progress);
// The next frame's input, or STEP_DONE.
Input step_decide(const MoveStep *step, const StepView *view, StepProgress *progress);
