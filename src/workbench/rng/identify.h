// Recovers a generator from its whole state, seen at intervals with an unknown number of draws between.
#pragma once

#include "workbench/rng/generator.h"
#include "workbench/rng/samples.h"

typedef struct {
    bool found;
    Generator generator;
    char game[64]; // the shipped game whose generator it is, or empty
} RngIdentity;

// `bits` is the state's width, or 0 to take it from the samples. When none is found, the error says why.
bool identify_generator(const RngSamples *samples, uint32_t bits, uint32_t most_draws, RngIdentity *identity,
                        Error *error);

// The draws that lead to sample `index` from the one before; -1 if it takes more than are believed.
int64_t identify_draws(const Generator *generator, const RngSamples *samples, size_t index,
                       uint32_t most_draws);
