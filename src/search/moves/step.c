#include "search/moves/step.h"

void step_enter(const MoveStep *step, const ShotParameters *parameters, Shot shot, StepProgress *progress) {
    *progress = (StepProgress){.targets = {1}};
    if (!step->values->target) {
        return;
    }
    int32_t numbers[PARAMETER_LIMIT] = {0};
    ExprValue values[PARAMETER_LIMIT] = {0};
    shot_values(parameters, shot, numbers);
    for (size_t i = 0; i < parameters->count; i++) {
        values[i].all = numbers[i];
    }
    for (size_t i = 0; i < step->value_count; i++) {
        progress->targets[i] = expr_value(step->values[i].target, &(ExprContext){.values = values});
    }
}

static Input steer(const MoveStep *step, const StepView *view, StepProgress *progress) {
    Input input = step->hold;
    bool arrived = true;
    for (size_t i = 0; i < step->value_count; i++) {
        const StepValue *watched = &step->values[i];
        const int64_t gap = steer_gap(watched->wrap, view->values[i], progress->targets[i]);
        const int32_t direction = steer_next(&progress->steering[i], &watched->costs, gap, view->lagged);
        arrived = arrived && direction == STEER_ARRIVED;
        input |= direction == 1 ? watched->more : direction == -1 ? watched->less : 0;
    }
    return arrived ? STEP_DONE : input;
}

Input step_decide(const MoveStep *step, const StepView *view, StepProgress *progress) {
    // A game sees a press only after a release.
    const bool pressing = !(view->previous & step->tap);
    const Input input = step->hold | (pressing ? step->tap : 0);
    int32_t *target = progress->targets;
    switch (step->kind) {
    case STEP_HOLD:
        return (int64_t)view->elapsed < *target ? input : STEP_DONE;
    case STEP_TAP:
        if (*target <= 0) {
            return STEP_DONE;
        }
        *target -= pressing;
        return input;
    case STEP_STEER:
        return steer(step, view, progress);
    default:
        return (step->values->target ? view->values[0] == *target : view->values[0] != 0) ? STEP_DONE : input;
    }
}
