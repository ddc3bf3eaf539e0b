// A random number generator as data. Every kind is an affine map of its state: over the residues of a
// modulus, or over single bits for the shift registers. Maps compose, so any jump takes logarithmic time.
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "workbench/rng/numbers.h"

typedef enum {
    GENERATOR_LCG,
    GENERATOR_FIBONACCI, // the parity of the taps is shifted in
    GENERATOR_GALOIS,    // the taps are flipped when a 1 is shifted out
    GENERATOR_XORSHIFT,
    GENERATOR_LINEAR, // any other map of bits, column by column
    GENERATOR_KINDS
} GeneratorKind;

extern const char *const generator_kind_names[GENERATOR_KINDS];

// Any number of steps. For an LCG: state * columns[0] + constant. For the others: the XOR of the constant and
// the columns that the state's bits select.
typedef struct {
    uint64_t constant;
    uint64_t columns[WORD_BITS];
} RngJump;

typedef struct {
    GeneratorKind kind;
    uint32_t bits;
    Wide size; // states are 0 to size - 1; an LCG's modulus
    RngJump step;
    // Shift registers only.
    uint64_t taps;
    bool left;
    bool inverted;
    // A draw steps, takes these bits of the state, and divides (or scales) them down to its range.
    uint32_t output_shift;
    uint32_t output_bits;
    bool scaled;
} Generator;

// These draw from the whole state, by remainder.
Generator generator_lcg(uint64_t multiplier, uint64_t increment, Wide modulus);
Generator generator_shift_register(GeneratorKind kind, uint32_t bits, uint64_t taps, bool left,
                                   bool inverted);
// Each shift is `state ^= state << n`, or `state ^= state >> -n`.
Generator generator_xorshift(uint32_t bits, const int32_t *shifts, size_t count);
Generator generator_linear(uint32_t bits, const RngJump *step);

static inline uint64_t generator_apply(const Generator *generator, const RngJump *jump, uint64_t state) {
    if (generator->kind == GENERATOR_LCG) {
        return residue_affine(state, jump->columns[0], jump->constant, generator->size);
    }
    uint64_t result = jump->constant;
    for (; state != 0; state &= state - 1) {
        result ^= jump->columns[__builtin_ctzll(state)];
    }
    return result;
}

static inline uint64_t generator_next(const Generator *generator, uint64_t state) {
    return generator_apply(generator, &generator->step, state);
}

// What a draw of 0..max gives, from the state after its step.
static inline uint32_t generator_value(const Generator *generator, uint64_t state, uint32_t max) {
    const uint64_t output = state >> generator->output_shift & bits_mask(generator->output_bits);
    const uint64_t range = (uint64_t)max + 1;
    return (uint32_t)(generator->scaled ? (Wide)output * range >> generator->output_bits : output % range);
}

// `first`, then `second`.
RngJump generator_join(const Generator *generator, const RngJump *first, const RngJump *second);
RngJump generator_repeat(const Generator *generator, const RngJump *jump, Wide count);
// One step back. Fails if two states share a successor.
bool generator_reverse(const Generator *generator, RngJump *reversed, Error *error);

// Backwards if `count` is negative.
bool generator_jump(const Generator *generator, uint64_t *state, __int128 count, Error *error);

// A whole number of either sign, up to 2^64 in size.
bool generator_parse_count(Span text, __int128 *count, Error *error);
bool generator_parse_state(const Generator *generator, Span text, uint64_t *state, Error *error);

typedef struct {
    char text[48];
} NumberText;

// In hex, as wide as the generator.
NumberText generator_state_text(const Generator *generator, uint64_t state);
NumberText wide_text(Wide value);
