// The operations of wide/lanes.h, for the compiler: each adds a step to a block instead of working it out.
#pragma once

#include "machine/nes/compiler/block.h"

#define INLINE static inline
#define HANDLER static

typedef struct {
    Block *block;
    Value value; // with no block, a constant
} Vec;

INLINE Vec vec_of(uint32_t byte) {
    return (Vec){NULL, (uint8_t)byte};
}

INLINE Value value_in(Block *block, Vec vec) {
    return vec.block ? vec.value : block_constant(block, vec.value);
}

// One of the two must have a block.
INLINE Vec vec_compute(StepCode code, Vec a, Vec b) {
    Block *block = a.block ? a.block : b.block;
    const Value first = value_in(block, a);
    return (Vec){block, block_compute(block, code, first, value_in(block, b))};
}

// clang-format off
INLINE Vec vec_copy(const Vec *a) { return *a; }
INLINE Vec vec_add(Vec a, Vec b) { return vec_compute(STEP_ADD, a, b); }
INLINE Vec vec_sub(Vec a, Vec b) { return vec_compute(STEP_SUBTRACT, a, b); }
INLINE Vec vec_and(Vec a, Vec b) { return vec_compute(STEP_AND, a, b); }
INLINE Vec vec_or(Vec a, Vec b) { return vec_compute(STEP_OR, a, b); }
INLINE Vec vec_xor(Vec a, Vec b) { return vec_compute(STEP_XOR, a, b); }
INLINE Vec vec_without(Vec a, Vec b) { return vec_compute(STEP_AND_NOT, b, a); }
INLINE Vec vec_bits(Vec a, uint32_t bits) { return vec_and(a, vec_of(bits)); }
INLINE Vec vec_halve(Vec a) { return vec_bits(vec_compute(STEP_SHIFT, a, vec_of(1)), 0x7F); }
INLINE Vec vec_equal(Vec a, Vec b) { return vec_compute(STEP_EQUAL, a, b); }
INLINE Vec vec_at_least(Vec a, Vec b) { return vec_equal(vec_compute(STEP_MAXIMUM, a, b), a); }
INLINE Vec vec_negative(Vec a) { return vec_compute(STEP_GREATER, vec_of(0), a); }
INLINE Vec vec_has(Vec a, uint32_t bit) { return vec_equal(vec_bits(a, bit), vec_of(bit)); }
INLINE Vec vec_complement(Vec a) { return vec_xor(a, vec_of(0xFF)); }
// clang-format on

// The mask must have a block.
INLINE Vec vec_blend(Vec mask, Vec chosen, Vec other) {
    Block *block = mask.block;
    const Value first = value_in(block, chosen);
    const Value second = value_in(block, other);
    if (first == second) {
        return (Vec){block, first};
    }
    Step step = {STEP_BLEND, KIND_VECTOR, .in = {block_vector(block, mask.value)}};
    step.in[1] = block_vector(block, first);
    step.in[2] = block_vector(block, second);
    return (Vec){block, block_add(block, step)};
}
