#include "search/evaluator.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static void *open_wrapper(void *context, Machine *machine, Error *error) {
    EvaluatorWrapper *wrapper = context;
    WrapperInstance *instance = memory_new(1, MAX(wrapper->instance_size, sizeof *instance), error);
    if (!instance || !(instance->inner = wrapper->inner->open(wrapper->inner->context, machine, error))) {
        free(instance);
        return NULL;
    }
    instance->wrapper = wrapper;
    return instance;
}

static void close_wrapper(void *opened) {
    WrapperInstance *instance = opened;
    if (instance->wrapper->release) {
        instance->wrapper->release(instance);
    }
    instance->wrapper->inner->close(instance->inner);
    free(instance);
}

static void evaluate_wrapper(void *opened, Evaluation *evaluation) {
    WrapperInstance *instance = opened;
    const EvaluatorWrapper *wrapper = instance->wrapper;
    const uint32_t *own_depths = evaluation->depths;
    uint32_t depths[LANES_LIMIT];
    for (uint32_t lane = 0; own_depths && lane < LANES_LIMIT; lane++) {
        depths[lane] = own_depths[lane] + wrapper->first_depth;
    }
    evaluation->depths = own_depths ? depths : NULL;
    evaluation->depth += wrapper->first_depth;
    wrapper->inner->evaluate(instance->inner, evaluation);
    evaluation->depth -= wrapper->first_depth;
    evaluation->depths = own_depths;
    wrapper->amend(instance, evaluation);
}

static void allow_wrapper(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    const WrapperInstance *instance = opened;
    instance->wrapper->inner->allow(instance->inner, depth + instance->wrapper->first_depth, active, allowed);
}

Evaluator evaluator_wrap(EvaluatorWrapper *wrapper) {
    Evaluator evaluator = *wrapper->inner;
    evaluator.context = wrapper;
    evaluator.open = open_wrapper;
    evaluator.close = close_wrapper;
    evaluator.evaluate = evaluate_wrapper;
    evaluator.allow = wrapper->inner->allow ? allow_wrapper : NULL;
    evaluator.allow_by_carried = NULL; // the carried word is the wrapper's
    return evaluator;
}

void evaluate_batch(const Evaluator *evaluator, void *instance, Machine *machine, Evaluation *evaluation) {
    evaluation->machine = machine;
    memset(&evaluation->goal, 0, sizeof *evaluation - offsetof(Evaluation, goal));
    if (evaluator) {
        evaluator->evaluate(instance, evaluation);
    }
    evaluation->failed &= evaluation->active;
    evaluation->goal &= evaluation->active & ~evaluation->failed;
}
