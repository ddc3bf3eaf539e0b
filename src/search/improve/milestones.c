#include "search/improve/milestones.h"

#include <stdlib.h>

#include "base/memory.h"

bool milestones_add(Milestones *milestones, const Milestone *milestone, Error *error) {
    if (!memory_reserve(&milestones->items, &milestones->capacity, (size_t)milestones->count + 1,
                        sizeof *milestone, error)) {
        return false;
    }
    milestones->items[milestones->count++] = *milestone;
    return true;
}

void milestones_free(Milestones *milestones) {
    free(milestones->items);
    free(milestones->watched);
    *milestones = (Milestones){0};
}

bool milestone_holds(const Milestone *milestone, const Batch *batch, uint32_t lane) {
    int spare = milestone->test_count - milestone->needed;
    for (uint32_t i = 0; i < milestone->test_count && spare >= 0; i++) {
        const ByteTest *test = &milestone->tests[i];
        const uint8_t value = batch_row(batch, test->row)[lane] & test->mask;
        spare -= value < test->low || value > test->high;
    }
    return spare >= 0;
}

uint32_t milestones_advance(const Milestone *milestones, uint32_t count, uint32_t passed, const Batch *batch,
                            uint32_t lane) {
    while (passed < count && milestone_holds(&milestones[passed], batch, lane)) {
        passed++;
    }
    return passed;
}

void milestone_describe(const Milestone *milestone, const Machine *machine, Buffer *text) {
    const ByteTest *test = milestone->tests;
    uint32_t address = 0;
    machine_address(machine, test->row, &address);
    if (milestone->kind != MILESTONE_COUNT) {
        buffer_append_text(text, milestone->kind == MILESTONE_SCENE    ? "a new room or screen begins"
                                 : milestone->kind == MILESTONE_ENDING ? "the ending comes"
                                                                       : "the player gets to the last place");
    } else if (test->mask != UINT8_MAX) {
        buffer_format(text, "bit %d of $%04X is set", __builtin_ctz(test->mask), address);
    } else {
        buffer_format(text, "$%04X reaches %u", address, test->low > 0 ? test->low : test->high);
    }
}

typedef struct {
    const MilestoneRules *rules;
    void *inner; // the instance of the rules' own evaluator
} Instance;

static void *open_instance(void *context, Machine *machine, Error *error) {
    const MilestoneRules *rules = context;
    Instance *instance = memory_new(1, sizeof *instance, error);
    if (!instance) {
        return NULL;
    }
    instance->rules = rules;
    if (rules->rules && !(instance->inner = rules->rules->open(rules->rules->context, machine, error))) {
        free(instance);
        return NULL;
    }
    return instance;
}

static void close_instance(void *opened) {
    Instance *instance = opened;
    if (instance->inner) {
        instance->rules->rules->close(instance->inner);
    }
    free(instance);
}

static void evaluate(void *opened, Evaluation *evaluation) {
    const Instance *instance = opened;
    const MilestoneRules *rules = instance->rules;
    const uint32_t stages = milestone_stages(rules);
    const Batch *batch = &evaluation->machine->batch;
    uint16_t passed[LANES_LIMIT];
    LaneSet done = 0;
    FOR_EACH_LANE(lane, evaluation->active) {
        const uint32_t stage = evaluation->stage[lane];
        const uint32_t before = stages > 1 ? stage / stages : stage;
        passed[lane] = (uint16_t)milestones_advance(rules->milestones, rules->count, before, batch, lane);
        evaluation->stage[lane] =
            (uint16_t)(rules->obeys_rules ? stage - before * stages : MAX(rules->rules_stages, 1U) - 1);
        done |= (LaneSet)(passed[lane] == rules->count) << lane;
    }
    if (rules->rules) {
        rules->rules->evaluate(instance->inner, evaluation);
    }
    FOR_EACH_LANE(lane, evaluation->active) {
        const uint32_t own = rules->obeys_rules ? evaluation->stage[lane] : 0;
        evaluation->stage[lane] = (uint16_t)(passed[lane] * stages + own);
    }
    evaluation->failed = rules->obeys_rules ? evaluation->failed | (evaluation->goal & ~done) : 0;
    evaluation->goal = rules->obeys_rules ? evaluation->goal & done : done;
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    const Instance *instance = opened;
    instance->rules->rules->allow(instance->inner, depth, active, allowed);
}

Evaluator milestone_evaluator(const MilestoneRules *rules) {
    const Evaluator *inner = rules->rules;
    return (Evaluator){.context = (void *)rules,
                       .open = open_instance,
                       .close = close_instance,
                       .evaluate = evaluate,
                       .allow = rules->obeys_rules && inner->allow ? allow : NULL,
                       .has_goal = true,
                       .has_position = inner && inner->has_position,
                       .has_pose = inner && inner->has_pose,
                       .has_score = inner && inner->has_score,
                       .reads_depth = rules->obeys_rules && inner->reads_depth};
}
