#include "search/moves/probe.h"

static LaneSet lanes_equal(const int32_t *a, const int32_t *b, uint32_t count) {
    LaneSet equal = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        equal |= (LaneSet)(a[lane] == b[lane]) << lane;
    }
    return equal;
}

LaneSet probe_control(const StepValue *dial, Machine *machine, SavestatePool *savestates,
                      const ExprContext *context, LaneSet lanes, uint64_t *steps) {
    enum { MORE, LESS, NOTHING, NOW, READINGS };
    const Input tries[] = {[MORE] = dial->more, [LESS] = dial->less, [NOTHING] = 0};
    const uint32_t count = machine->batch.lanes;
    int32_t values[READINGS][LANES_LIMIT];
    expr_run(dial->value, context, values[NOW]);
    savestates_mark(savestates);
    // Most frames that are not controllable show it at the first try.
    for (size_t try = MORE; try <= NOTHING && lanes; try++) {
        Input inputs[LANES_LIMIT];
        for (uint32_t lane = 0; lane < count; lane++) {
            inputs[lane] = tries[try];
        }
        machine_step(machine, inputs, lanes);
        *steps += lanes_count(lanes);
        expr_run(dial->value, context, values[try]);
        savestates_rewind(savestates);
        const LaneSet still = lanes_equal(values[try], values[NOW], count);
        lanes &= try == NOTHING ? still : ~still;
        if (try == LESS) {
            lanes &= ~lanes_equal(values[LESS], values[MORE], count);
        }
    }
    return lanes;
}
