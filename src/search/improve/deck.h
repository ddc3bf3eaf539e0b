// Plays inputs on one lane, notes each state in a Line, and can wind back to any frame of it.
#pragma once

#include "search/improve/line.h"
#include "search/search.h"

typedef struct {
    const SearchProblem *problem;
    Machine *machine; // in the state at the end of `line`
    void *instance;
    Line line;
    uint8_t *marks; // the states after 0, spacing, 2 * spacing, ... frames
    uint32_t spacing;
} Deck;

// `frames` is about as far as it will play. Close the deck either way.
bool deck_open(Deck *deck, const SearchProblem *problem, uint32_t frames, Error *error);
void deck_close(Deck *deck);

// A frame in which the machine crashes is a failed point.
bool deck_step(Deck *deck, Input input, Error *error);
void deck_rewind(Deck *deck, uint32_t frames);
// Makes these inputs the whole line. Only those that differ from the line's are played.
bool deck_load(Deck *deck, const Input *inputs, uint32_t frames, Error *error);
