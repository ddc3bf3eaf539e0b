#include "machine/nes/compiler/block.h"

#include <assert.h>

#include "base/memory.h"

Value block_add(Block *block, Step step) {
    assert(block->count < BLOCK_STEPS);
    block->steps[block->count] = step;
    return (Value)block->count++;
}

uint16_t block_add_exit(Block *block, Exit exit) {
    assert(block->exit_count < BLOCK_EXITS);
    block->exits[block->exit_count] = exit;
    return (uint16_t)block->exit_count++;
}

static Value add_once(Block *block, Step step) {
    for (uint32_t at = block->count - 1; at > 0; at--) {
        const Step *old = &block->steps[at];
        if (old->code == step.code && old->number == step.number && old->in[0] == step.in[0]) {
            return (Value)at;
        }
    }
    return block_add(block, step);
}

Value block_constant(Block *block, uint32_t number) {
    return add_once(block, (Step){STEP_CONSTANT, KIND_CONSTANT, .number = (int32_t)number});
}

Value block_vector(Block *block, Value value) {
    return block_is_scalar(block, value) ? add_once(block, (Step){STEP_SPREAD, KIND_UNIFORM, .in = {value}})
                                         : value;
}

static uint8_t fold(StepCode code, uint8_t a, uint8_t b) {
    switch (code) {
    case STEP_ADD:
        return (uint8_t)(a + b);
    case STEP_AND:
        return a & b;
    case STEP_OR:
        return a | b;
    case STEP_XOR:
        return a ^ b;
    case STEP_MAXIMUM:
        return MAX(a, b);
    case STEP_EQUAL:
        return a == b ? 0xFF : 0;
    case STEP_SUBTRACT:
        return (uint8_t)(a - b);
    case STEP_AND_NOT:
        return (uint8_t)(~a & b);
    case STEP_GREATER:
        return (int8_t)a > (int8_t)b ? 0xFF : 0;
    default:
        return a >> 1;
    }
}

// For a constant `b`: a value that is known to be the result, or 0.
static Value simplify(Block *block, StepCode code, Value a, uint8_t b) {
    const Step first = block->steps[a];
    if (first.kind == KIND_CONSTANT) {
        return block_constant(block, fold(code, (uint8_t)first.number, b));
    }
    if (code == STEP_SUBTRACT) {
        return block_compute(block, STEP_ADD, a, block_constant(block, (uint8_t)-b));
    }
    if (code == STEP_AND ? b == 0xFF : code <= STEP_MAXIMUM && b == 0) {
        return a;
    }
    if (code == STEP_AND && b == 0) {
        return block_constant(block, 0);
    }
    const Step *second = &block->steps[first.in[1]];
    second = second->code == STEP_SPREAD ? &block->steps[second->in[0]] : second;
    if (code == first.code && code <= STEP_MAXIMUM && second->kind == KIND_CONSTANT) {
        return block_compute(block, code, first.in[0],
                             block_constant(block, fold(code, (uint8_t)second->number, b)));
    }
    return 0;
}

Value block_compute(Block *block, StepCode code, Value a, Value b) {
    if (code <= STEP_EQUAL && block_is_constant(block, a) && !block_is_constant(block, b)) {
        return block_compute(block, code, b, a);
    }
    const Value known =
        block_is_constant(block, b) ? simplify(block, code, a, (uint8_t)block->steps[b].number) : 0;
    if (known) {
        return known;
    }
    const bool has_scalar_form = code <= STEP_XOR || code == STEP_SUBTRACT || code == STEP_SHIFT;
    if (has_scalar_form && block_is_scalar(block, a) && block_is_scalar(block, b)) {
        return block_add(block, (Step){(uint8_t)code, KIND_SCALAR, .in = {a, b}});
    }
    a = block_vector(block, a);
    b = code == STEP_SHIFT ? 0 : block_vector(block, b);
    return block_add(block,
                     (Step){(uint8_t)code, MAX(block->steps[a].kind, block->steps[b].kind), .in = {a, b}});
}
