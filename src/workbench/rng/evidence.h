// Weighs guesses at a generator against the changes that were seen. A guess is worth the bits that it saves
// in writing those changes down, less the bits that it takes to write the guess: so it cannot win by fitting
// noise.
#pragma once

#include "workbench/rng/generator.h"

enum { CHANGES_LIMIT = 256 };

typedef struct {
    uint64_t from, to;
} RngChange;

typedef struct {
    RngChange
        changes[CHANGES_LIMIT];   // all different, latest first, since a game's start-up is the least regular
    double prices[CHANGES_LIMIT]; // the bits that each takes to write with no guess
    size_t count;
    uint64_t largest; // of all the states
    uint64_t varying; // the bits that some change flips
    uint32_t most_draws;
    bool found;
    Generator best;
    double best_worth;
} RngEvidence;

// Fills the prices. A value that only moved along costs just the bits that came in, since every shift
// register predicts the rest, whatever its taps.
void evidence_price_changes(RngEvidence *evidence);
// False if the changes are too few for any guess that takes this many bits to write.
bool evidence_can_convince(const RngEvidence *evidence, uint32_t guess_bits);
// The longest gap that is believed. A small generator gets anywhere in a few hundred steps.
uint32_t evidence_reach(const Generator *generator, uint32_t most_draws);
// Keeps the guess if it is convincing and the best so far. `guess_bits` is 0 for a known game's generator.
void evidence_weigh(RngEvidence *evidence, const Generator *guess, uint32_t guess_bits);

// Each of these weighs the guesses of its kind that the changes suggest.
void guess_lcg(RngEvidence *evidence, Wide modulus);
void guess_lcg_modulus(RngEvidence *evidence);
void guess_register(RngEvidence *evidence, uint32_t bits);
void guess_every_register(RngEvidence *evidence, uint32_t bits);
void guess_linear(RngEvidence *evidence, uint32_t bits);
