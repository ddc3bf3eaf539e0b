#include "workbench/rng/evidence.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "workbench/rng/orbit.h"

enum { CONVINCING_BITS = 12, MISSES_ALLOWED = 6, STILL_BITS_ALLOWED = 3, LUCKY_BITS = 32 };

uint32_t evidence_reach(const Generator *generator, uint32_t most_draws) {
    return (uint32_t)MIN(most_draws, (uint64_t)2 << generator->bits / 2);
}

// A wide generator can mimic a narrow one, by passing through its states now and then. It shows in bits that
// stand still for longer than luck explains. The low bits of an LCG may do so by nature.
static bool is_too_wide(const RngEvidence *evidence, const Generator *guess) {
    const uint32_t moving = guess->kind == GENERATOR_LCG ? bits_needed(evidence->varying)
                                                         : (uint32_t)__builtin_popcountll(evidence->varying);
    const uint32_t still = guess->bits - MIN(moving, guess->bits);
    return still > STILL_BITS_ALLOWED && still * evidence->count > LUCKY_BITS;
}

// The bits that it takes to write `number`, which is not 0, after `count` others: few if it is small or
// usual.
static double price_of(int64_t number, const int64_t *earlier, size_t count) {
    double likeness = 1 / ((double)llabs(number) * (double)(llabs(number) + 1));
    for (size_t i = 0; i < count; i++) {
        likeness += earlier[i] == number;
    }
    return -log2(likeness / (double)(count + 1));
}

// The fewest places that the value moved by, whatever came in: to the left, or if negative to the right.
static int64_t shift_of(RngChange change, uint32_t bits) {
    for (uint32_t shift = 1; shift < bits; shift++) {
        const uint64_t kept = bits_mask(bits - shift);
        if (change.to >> shift == (change.from & kept)) {
            return shift;
        }
        if ((change.to & kept) == change.from >> shift) {
            return -(int64_t)shift;
        }
    }
    return bits;
}

void evidence_price_changes(RngEvidence *evidence) {
    int64_t shifts[CHANGES_LIMIT];
    for (size_t i = 0; i < evidence->count; i++) {
        shifts[i] = shift_of(evidence->changes[i], bits_needed(evidence->largest));
        const double as_shift = (double)llabs(shifts[i]) + price_of(shifts[i], shifts, i);
        evidence->prices[i] = fmin(bits_needed(evidence->varying), as_shift);
    }
}

bool evidence_can_convince(const RngEvidence *evidence, uint32_t guess_bits) {
    double most_worth = -(double)guess_bits;
    for (size_t i = 0; i < evidence->count; i++) {
        most_worth += evidence->prices[i];
    }
    return most_worth >= CONVINCING_BITS;
}

// With a guess, a change is written as its number of draws.
void evidence_weigh(RngEvidence *evidence, const Generator *guess, uint32_t guess_bits) {
    const uint32_t reach = evidence_reach(guess, evidence->most_draws);
    int64_t gaps[CHANGES_LIMIT];
    size_t hits = 0;
    double worth = -(double)guess_bits;
    if (evidence->largest >= guess->size || (guess_bits > 0 && is_too_wide(evidence, guess))) {
        return;
    }
    for (size_t i = 0; i < evidence->count; i++) {
        const int64_t gap = orbit_walk(guess, evidence->changes[i].from, evidence->changes[i].to, reach);
        if (gap < 0 && i - hits >= hits + MISSES_ALLOWED) {
            return;
        }
        worth += gap < 0 ? -1 : evidence->prices[i] - price_of(gap, gaps, hits);
        gaps[hits] = gap;
        hits += gap >= 0;
    }
    if (2 * hits > evidence->count && worth >= CONVINCING_BITS && worth > evidence->best_worth) {
        evidence->found = true;
        evidence->best = *guess;
        evidence->best_worth = worth;
    }
}
