// Drawing again until the result is new: a shuffle without repeats, or a sound that differs from the last.
#pragma once

#include "workbench/rng/generator.h"

// A generator can be stuck, as a shift register is at 0, so a deal gives up after DEAL_DRAWS_LIMIT draws.
enum { POOL_ENTRIES_LIMIT = 64, POOL_VALUES_LIMIT = 32, DEAL_DRAWS_LIMIT = 1024 };

// A draw of 0..max picks an entry. Entries with the same value count as repeats.
typedef struct {
    uint8_t value_ids[POOL_ENTRIES_LIMIT];
    uint32_t max;
} DrawPool;

typedef struct {
    uint64_t state;
    uint32_t seen;  // a bit for each value
    uint32_t entry; // the last one drawn
    uint32_t dealt;
    uint32_t draws;
} Deal;

// One draw. True if its entry is new.
static inline bool deal_draw(const Generator *generator, const DrawPool *pool, Deal *deal) {
    deal->state = generator_next(generator, deal->state);
    deal->entry = generator_value(generator, deal->state, pool->max);
    const uint32_t value_bit = 1U << pool->value_ids[deal->entry];
    const bool fresh = !(deal->seen & value_bit);
    deal->seen |= value_bit;
    deal->dealt += fresh;
    deal->draws++;
    return fresh;
}

static inline bool deal_goes_on(const Deal *deal, uint32_t count) {
    return deal->dealt < count && deal->draws < DEAL_DRAWS_LIMIT;
}
