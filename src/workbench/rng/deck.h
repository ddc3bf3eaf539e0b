// Drawing again until the result is new: a shuffle without repeats, or a sound that differs from the last.
#pragma once

#include "workbench/rng/generator.h"

// A generator can be stuck, as a shift register is at 0, so a deal gives up after DEAL_DRAWS_LIMIT draws.
enum { DECK_CARDS_LIMIT = 64, DECK_FACES_LIMIT = 32, DEAL_DRAWS_LIMIT = 1024 };

// A draw of 0..max picks a card. Cards with the same face count as repeats.
typedef struct {
    uint8_t faces[DECK_CARDS_LIMIT];
    uint32_t max;
} Deck;

typedef struct {
    uint64_t state;
    uint32_t seen; // a bit for each face
    uint32_t card; // the last one drawn
    uint32_t dealt;
    uint32_t draws;
} Deal;

// One draw. True if its card is new.
static inline bool deal_draw(const Generator *generator, const Deck *deck, Deal *deal) {
    deal->state = generator_next(generator, deal->state);
    deal->card = generator_value(generator, deal->state, deck->max);
    const uint32_t face = 1U << deck->faces[deal->card];
    const bool fresh = !(deal->seen & face);
    deal->seen |= face;
    deal->dealt += fresh;
    deal->draws++;
    return fresh;
}

static inline bool deal_goes_on(const Deal *deal, uint32_t count) {
    return deal->dealt < count && deal->draws < DEAL_DRAWS_LIMIT;
}
