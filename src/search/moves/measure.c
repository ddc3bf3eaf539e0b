#include "search/moves/measure.h"

#include <stdlib.h>

enum { WATCHED_FRAMES = 240, WATCHED_CHANGES = 3, SLOWEST_TAP = 16 };

typedef struct {
    Machine *machine;
    const MoveStart *start;
    const StepValue *watched;
    Input held;
} SteerTest;

typedef struct {
    uint32_t count;
    uint32_t frames[WATCHED_CHANGES];
    int64_t first; // how far the first one went
} ValueChanges;

static int32_t read_value(const SteerTest *test, uint32_t frames) {
    const ExprValue values[PROFILE_SLOTS + PARAMETER_LIMIT] = {
        [PROFILE_SLOT_FRAME] = {.all = (int32_t)(test->start->frame + frames) - 1}};
    return expr_value(
        test->watched->expr,
        &(ExprContext){.machine = test->machine, .values = values, .start = test->start->state});
}

// Presses the button on every `period`-th frame, `presses` times, and notes when the value changes.
static ValueChanges watch_turns(const SteerTest *test, Input button, uint32_t period, uint32_t presses) {
    ValueChanges turns = {0};
    batch_fill(&test->machine->batch, test->start->state);
    int32_t value = read_value(test, 0);
    for (uint32_t frame = 0; frame < WATCHED_FRAMES && turns.count < WATCHED_CHANGES; frame++) {
        const Input inputs[LANES_LIMIT] = {test->held |
                                           (frame % period == 0 && frame / period < presses ? button : 0)};
        machine_step(test->machine, inputs, 1);
        const int32_t now = read_value(test, frame + 1);
        if (now != value) {
            turns.first = turns.count ? turns.first : steer_gap(test->watched->wrap, value, now);
            turns.frames[turns.count++] = frame;
        }
        value = now;
    }
    return turns;
}

static bool measure_button(const SteerTest *test, Input button, int direction, SteerCosts *costs) {
    const ValueChanges held = watch_turns(test, button, 1, WATCHED_FRAMES);
    if (held.first * direction <= 0) {
        return false;
    }
    *costs = (SteerCosts){.unit = (uint32_t)llabs(held.first), .tap = 2};
    if (held.count == WATCHED_CHANGES) {
        const uint32_t first_gap = held.frames[1] - held.frames[0];
        costs->repeat = held.frames[2] - held.frames[1];
        costs->delay = first_gap > costs->repeat ? first_gap - costs->repeat : 0;
    }
    while (costs->tap <= SLOWEST_TAP &&
           watch_turns(test, button, costs->tap, WATCHED_CHANGES).count < WATCHED_CHANGES) {
        costs->tap++;
    }
    return costs->tap <= SLOWEST_TAP || costs->repeat != 0;
}

bool measure_costs(Machine *machine, const MoveStart *start, Input held, StepValue *watched, Error *error) {
    const SteerTest test = {machine, start, watched, held};
    if (watch_turns(&test, 0, 1, 0).count > 0) {
        return SCRIPT_FAIL(
            watched->source, error,
            "the costs cannot be measured, because the value changes by itself at the first move; "
            "wait for control in 'opening', or give 'costs'");
    }
    // The value may be at the end of its range in one direction.
    return measure_button(&test, watched->more, 1, &watched->costs) ||
           measure_button(&test, watched->less, -1, &watched->costs) ||
           SCRIPT_FAIL(
               watched->source, error,
               "'more' does not raise the value and 'less' does not lower it at the first move; check the "
               "buttons, wait for control in 'opening', or give 'costs'");
}
