#include "workbench/rng/identify.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/shipped.h"
#include "workbench/rng/evidence.h"
#include "workbench/rng/generator_file.h"
#include "workbench/rng/orbit.h"

static void gather_changes(const RngSamples *samples, RngEvidence *evidence) {
    for (size_t i = samples->count; i-- > 1 && evidence->count < CHANGES_LIMIT;) {
        const RngChange change = {samples->at[i - 1], samples->at[i]};
        bool adds_nothing = change.from == change.to;
        for (size_t n = 0; !adds_nothing && n < evidence->count; n++) {
            adds_nothing = evidence->changes[n].from == change.from && evidence->changes[n].to == change.to;
        }
        if (!adds_nothing) {
            evidence->changes[evidence->count++] = change;
            evidence->largest = MAX(evidence->largest, MAX(change.from, change.to));
            evidence->varying |= change.from ^ change.to;
        }
    }
}

static bool try_shipped(RngEvidence *evidence, RngIdentity *identity, Error *error) {
    for (const ShippedFile *file = shipped_files; file->name && !evidence->found; file++) {
        Span rest = span_of(file->name);
        const Span folder = span_cut(&rest, '/');
        Generator generator;
        if (span_is(rest, "rng.lua")) {
            snprintf(identity->game, sizeof identity->game, "%.*s", SPAN_ARGS(folder));
            if (!generator_load(identity->game, &generator, error)) {
                return false;
            }
            evidence_weigh(evidence, &generator, 0);
        }
    }
    if (!evidence->found) {
        identity->game[0] = '\0';
    }
    return true;
}

// The cheap and the plain kinds go first.
static void try_width(RngEvidence *evidence, uint32_t bits) {
    guess_lcg(evidence, (Wide)1 << bits);
    guess_register(evidence, bits);
    if (!evidence->found) {
        guess_lcg_modulus(evidence);
    }
    if (!evidence->found) {
        guess_every_register(evidence, bits);
    }
    if (!evidence->found) {
        guess_linear(evidence, bits);
    }
}

// The width that the user names is one more to try, and must do better than the values' own.
static void try_widths(RngEvidence *evidence, uint32_t seen, uint32_t named) {
    RngEvidence as_named = *evidence;
    try_width(evidence, seen);
    if (!evidence->found && seen % 8 != 0) {
        try_width(evidence, seen + 8 - seen % 8);
    }
    if (named > seen) {
        try_width(&as_named, named);
    }
    if (as_named.best_worth > evidence->best_worth) {
        *evidence = as_named;
    }
}

static void explain_none(const RngEvidence *evidence, uint32_t seen, Error *error) {
    for (uint32_t bit = 0; bit < seen; bit += 8) {
        if ((evidence->varying >> bit & UINT8_MAX) == 0) {
            error_set(
                error,
                "no generator explains these %zu changes; bits %u to %u never change, so give the value "
                "without that byte",
                evidence->count, bit, bit + 7);
            return;
        }
    }
    error_set(error,
              "no generator explains these %zu changes; give more values, and check that each is the "
              "whole state, with its bytes in the right order",
              evidence->count);
}

bool identify_generator(const RngSamples *samples, uint32_t bits, uint32_t most_draws, RngIdentity *identity,
                        Error *error) {
    RngEvidence evidence = {.most_draws = most_draws};
    *identity = (RngIdentity){0};
    gather_changes(samples, &evidence);
    evidence_price_changes(&evidence);
    const uint32_t seen = bits_needed(evidence.largest);
    if (bits > 0 && seen > bits) {
        return FAIL(error, "the value %s does not fit in %u bits", wide_text(evidence.largest).text, bits);
    }
    if (evidence.count == 0) {
        error_set(error, "the value never changes, in %zu samples", samples->count);
        return true;
    }
    if (!try_shipped(&evidence, identity, error)) {
        return false;
    }
    if (!evidence.found) {
        try_widths(&evidence, seen, bits);
    }
    identity->found = evidence.found;
    identity->generator = evidence.best;
    if (!evidence.found) {
        explain_none(&evidence, seen, error);
    }
    return true;
}

int64_t identify_draws(const Generator *generator, const RngSamples *samples, size_t index,
                       uint32_t most_draws) {
    const uint64_t from = samples->at[index - 1];
    const uint64_t to = samples->at[index];
    if (from != to && from >= generator->size) {
        return -1;
    }
    return orbit_walk(generator, from, to, evidence_reach(generator, most_draws));
}
