// Guesses at shift registers. The reasoning is for a shift to the left; one to the right is its mirror image.
#include "base/memory.h"
#include "workbench/rng/evidence.h"
#include "workbench/rng/orbit.h"

enum {
    KIND_BITS = 3,
    GALOIS_CHANGES = 12,
    GALOIS_SHIFTS = 16,
    EVERY_REGISTER_BITS = 16,
    EVERY_REGISTER_REACH = 32
};

static uint64_t as_left_shift(uint64_t value, uint32_t bits, bool left) {
    uint64_t mirrored = 0;
    for (uint32_t bit = 0; !left && bit < bits; bit++) {
        mirrored = mirrored << 1 | (value >> bit & 1);
    }
    return left ? value : mirrored;
}

static RngChange change_as_left_shift(RngChange change, uint32_t bits, bool left) {
    return (RngChange){as_left_shift(change.from, bits, left), as_left_shift(change.to, bits, left)};
}

static void weigh_register(RngEvidence *evidence, GeneratorKind kind, uint32_t bits, uint64_t taps, bool left,
                           bool inverted) {
    const Generator guess = generator_shift_register(kind, bits, taps, left, inverted);
    evidence_weigh(evidence, &guess, bits + KIND_BITS);
}

// Where the old state is still visible in the new one, each bit that came in is an equation for the taps.
static uint64_t solve_fibonacci(const RngEvidence *evidence, uint32_t bits, bool left, bool inverted) {
    Basis equations = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        RngChange change = change_as_left_shift(evidence->changes[i], bits, left);
        uint32_t shift = 1;
        while (shift <= bits / 2 && change.to >> shift != (change.from & bits_mask(bits - shift))) {
            shift++;
        }
        for (; shift > 0 && shift <= bits / 2; shift--) {
            const uint64_t entering = change.to >> (shift - 1) & 1;
            uint64_t parity = entering ^ inverted;
            basis_add(&equations, change.from, &parity);
            change.from = (change.from << 1 | entering) & bits_mask(bits);
        }
    }
    uint64_t taps = 0;
    for (uint32_t bit = 0; bit < bits; bit++) {
        taps |= (equations.tags[bit] ^ (uint64_t)__builtin_parityll(equations.vectors[bit] & taps)) << bit;
    }
    return as_left_shift(taps, bits, left);
}

// What the shift alone does not explain is the carry-less product of the taps and the bits that went out.
static void guess_galois(RngEvidence *evidence, RngChange change, uint32_t bits, bool left) {
    for (uint32_t shift = 1; shift <= MIN(GALOIS_SHIFTS, bits / 2); shift++) {
        const uint64_t out = change.from >> (bits - shift);
        uint64_t rest = change.to ^ change.from << shift;
        uint64_t taps = 0;
        for (uint32_t bit = 0; bit < bits; bit++) {
            taps |= rest & (uint64_t)1 << bit;
            rest ^= rest >> bit & 1 ? out << bit : 0;
        }
        if (out & 1) {
            weigh_register(evidence, GENERATOR_GALOIS, bits, as_left_shift(taps, bits, left), left, false);
        } else if (out == 0 && shift == 1) {
            weigh_register(evidence, GENERATOR_GALOIS, bits, as_left_shift(taps, bits, left), left, true);
        }
    }
}

void guess_register(RngEvidence *evidence, uint32_t bits) {
    for (int way = 0; way < 2; way++) {
        const bool left = way == 1;
        for (int inverted = 0; inverted < 2; inverted++) {
            weigh_register(evidence, GENERATOR_FIBONACCI, bits,
                           solve_fibonacci(evidence, bits, left, inverted), left, inverted);
        }
        for (size_t i = 0; i < MIN(evidence->count, GALOIS_CHANGES); i++) {
            guess_galois(evidence, change_as_left_shift(evidence->changes[i], bits, left), bits, left);
        }
    }
}

// A small register may be shifted right through between two looks, but there are few enough to try them all.
void guess_every_register(RngEvidence *evidence, uint32_t bits) {
    const RngChange first = evidence->changes[0];
    const RngChange other = evidence->changes[evidence->count / 2];
    if (bits > EVERY_REGISTER_BITS || !evidence_can_convince(evidence, bits + KIND_BITS)) {
        return;
    }
    for (uint32_t code = 0; code < 1U << (bits + KIND_BITS); code++) {
        const Generator guess = generator_shift_register(code & 1 ? GENERATOR_GALOIS : GENERATOR_FIBONACCI,
                                                         bits, code >> KIND_BITS, code & 2, code & 4);
        if (orbit_walk(&guess, first.from, first.to, EVERY_REGISTER_REACH) > 0 &&
            orbit_walk(&guess, other.from, other.to, EVERY_REGISTER_REACH) > 0) {
            evidence_weigh(evidence, &guess, bits + KIND_BITS);
        }
    }
}

// Any map of bits, such as a xorshift, if every frame makes the same number of draws.
void guess_linear(RngEvidence *evidence, uint32_t bits) {
    const RngChange origin = evidence->changes[0];
    Basis basis = {0};
    uint32_t rank = 0;
    for (size_t i = 1; i < evidence->count; i++) {
        uint64_t image = evidence->changes[i].to ^ origin.to;
        rank += basis_add(&basis, evidence->changes[i].from ^ origin.from, &image);
    }
    RngJump step = {.constant = origin.to};
    for (uint32_t bit = 0; bit < bits; bit++) {
        basis.vectors[bit] =
            basis.vectors[bit] ? basis.vectors[bit] : (uint64_t)1 << bit; // never seen to vary
        basis_reduce(&basis, (uint64_t)1 << bit, &step.columns[bit]);
    }
    basis_reduce(&basis, origin.from, &step.constant);
    const Generator guess = generator_linear(bits, &step);
    evidence_weigh(evidence, &guess, (rank + 1) * bits);
}
