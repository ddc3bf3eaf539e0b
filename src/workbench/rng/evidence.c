#include "workbench/rng/evidence.h"

#include <math.h>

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

// Each change is written as its number of draws, at the price of how rare that number is so far.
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
        double likeness = gap < 0 ? 0 : 1 / ((double)gap * (double)(gap + 1));
        for (size_t n = 0; n < hits; n++) {
            likeness += gaps[n] == gap;
        }
        worth += gap < 0 ? -1 : bits_needed(evidence->varying) + log2(likeness / (double)(hits + 1));
        gaps[hits] = gap;
        hits += gap >= 0;
    }
    if (2 * hits > evidence->count && worth >= CONVINCING_BITS && worth > evidence->best_worth) {
        evidence->found = true;
        evidence->best = *guess;
        evidence->best_worth = worth;
    }
}
