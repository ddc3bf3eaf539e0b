// The state of the CPU part of the way through a block that is being translated, and the ways out of it.
// This file, operands.h and control.h stand in for their namesakes in wide/, under the same operations.h.
#pragma once

#include "machine/nes/compiler/translate.h"
#include "machine/nes/compiler/values.h"
#include "machine/nes/opcodes.h"
#include "machine/nes/pages.h"

typedef struct {
    Vec a;
    Vec x;
    Vec y;
    Vec result;
    Vec carry;
    Vec overflow;
    Vec negative; // without a block while it is as the block found it
    Vec stack;

    Value kept[FIELD_OVERFLOW + 1]; // what the Cpu holds of X, Y and the overflow
    Value kept_negative;
    Value zero_page[0x100]; // the scalars that its rows are known to hold
    Value varying;          // an index on which the lanes are known to disagree
    int32_t varying_pointer;
    uint32_t rom_windows; // a bit for each that is known to hold ROM

    int32_t cycles; // these two are still to be spent
    int32_t instructions;
    Value check; // the latest STEP_CHECK, which must cover all cycles since

    // The instruction.
    uint32_t pc;
    uint32_t next;
    uint8_t opcode;
    Context context; // only its way and revision, which are 0 after the first instruction
    bool charged;
    bool called;
    bool declined;
    bool ended;

    // While the instructions that some lanes branch over are run for the others.
    Vec skipping;
    Vec crossings; // less than 0

    Block *block;
    CodeProfile *profile;
    const MemoryView *view;
} Hot;

INLINE Vec add_step(const Hot *hot, Step step) {
    return (Vec){hot->block, block_add(hot->block, step)};
}

INLINE Value value_of(const Hot *hot, Vec vec) {
    return value_in(hot->block, vec);
}

INLINE Value vector_of(const Hot *hot, Vec vec) {
    return block_vector(hot->block, value_of(hot, vec));
}

// Gives a constant its block, so that it can be computed with.
INLINE Vec in_block(const Hot *hot, Vec vec) {
    return (Vec){hot->block, value_of(hot, vec)};
}

INLINE bool is_scalar(const Hot *hot, Vec vec) {
    return block_is_scalar(hot->block, value_of(hot, vec));
}

INLINE bool is_constant(const Hot *hot, Vec vec, uint32_t *number) {
    const Step *step = &hot->block->steps[value_of(hot, vec)];
    *number = (uint32_t)step->number;
    return step->kind == KIND_CONSTANT;
}

INLINE bool negative_is_clear(const Hot *hot) {
    uint32_t number = 0;
    return hot->negative.block && is_constant(hot, hot->negative, &number) && number < 0x80;
}

INLINE Vec get_field(const Hot *hot, Field field) {
    return add_step(hot, (Step){STEP_FIELD, KIND_VECTOR, .number = (int32_t)field});
}

INLINE void put_field(const Hot *hot, Field field, Vec vec) {
    add_step(hot, (Step){STEP_PUT, .in = {0, vector_of(hot, vec)}, .number = (int32_t)field});
}

static void keep(Hot *hot, Field field, Vec vec) {
    if (hot->kept[field] != value_of(hot, vec)) {
        hot->kept[field] = value_of(hot, vec);
        put_field(hot, field, vec);
    }
}

// Counts the instruction as run. No guard may follow.
INLINE void charge(Hot *hot) {
    hot->cycles += hot->charged ? 0 : opcodes[hot->opcode].cycles;
    hot->instructions += hot->charged ? 0 : 1;
    hot->charged = true;
}

// Adds a step at which all of the state must be in its place.
static Value add_settled(Hot *hot, Step step) {
    hot->declined |= hot->skipping.block != NULL;
    const Vec indexes[] = {hot->x, hot->y};
    for (uint32_t i = 0; i < 2; i++) {
        if (is_scalar(hot, indexes[i]) && step.code != STEP_DISPATCH) {
            step.homes[HOME_X + i] = value_of(hot, indexes[i]);
        } else {
            keep(hot, FIELD_X + i, indexes[i]);
        }
    }
    keep(hot, FIELD_OVERFLOW, hot->overflow);
    if (hot->negative.block && hot->negative.value != hot->kept_negative) {
        hot->kept_negative = hot->negative.value;
        add_step(hot, (Step){STEP_NEGATIVE,
                             .in = {0, negative_is_clear(hot) ? 0 : vector_of(hot, hot->negative)}});
    }
    if (hot->cycles != 0 || hot->instructions != 0) {
        add_step(hot, (Step){STEP_SPEND, .number = hot->cycles, .extra = hot->instructions});
        hot->cycles = hot->instructions = 0;
    }
    step.homes[HOME_A] = vector_of(hot, hot->a);
    step.homes[HOME_RESULT] = vector_of(hot, hot->result);
    step.homes[HOME_CARRY] = vector_of(hot, hot->carry);
    step.homes[HOME_STACK] = value_of(hot, hot->stack);
    return block_add(hot->block, step);
}

static uint16_t add_exit(const Hot *hot, uint32_t pc, Context context, bool links) {
    context.scalar_x = is_scalar(hot, hot->x);
    context.scalar_y = is_scalar(hot, hot->y);
    return block_add_exit(hot->block, (Exit){(uint16_t)pc, context, links});
}

// If the test fails, the instruction starts again in another way.
static void guard(Hot *hot, Step test, Way way) {
    test.exit = add_exit(hot, hot->pc, (Context){.way = way & 7U, .revision = hot->context.revision}, true);
    add_settled(hot, test);
}

INLINE Step test_zero(const Hot *hot, Vec differences) {
    return (Step){STEP_GUARD_ZERO, .in = {vector_of(hot, differences)}};
}

static void add_check(Hot *hot, uint32_t pc, bool after_call) {
    hot->check = add_settled(
        hot, (Step){STEP_CHECK, .exit = add_exit(hot, pc, (Context){0}, false), .extra = after_call});
}

static void call_helper(Hot *hot, Helper helper, uint32_t first, uint32_t second) {
    charge(hot);
    Step step = {STEP_CALL, .in = {block_constant(hot->block, first)}, .number = (int32_t)helper,
                 .extra = hot->opcode};
    step.in[1] = block_constant(hot->block, second);
    add_settled(hot, step);
    hot->called |= helper != HELPER_DIVERGE;
}
