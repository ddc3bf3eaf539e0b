// What can be found out about a game by experiment: all that a first profile needs (docs/learn.md).
#pragma once

#include "movie/game.h"
#include "search/learn/position.h"

enum { LEARN_LIST_LIMIT = 12, LEARN_AT_BEST = -1 };

typedef struct {
    uint32_t items[LEARN_LIST_LIMIT];
    uint32_t count;
} AddressList;

typedef struct {
    uint32_t address;
    uint8_t value;
    size_t frame; // the first on which it had that value
} Landmark;

typedef struct {
    WorkerPool pool;
    const Machine *machine; // for names and addresses
    size_t frames;          // played before the experiments
    Input *way_in;          // if those are more than the movie's, the inputs that follow it
    Input buttons;          // those that change play
    Input menu_buttons;     // Start and Select, if they do anything
    Input pause_buttons;    // of those, the ones that take the player's control away
    FoundPosition position;
    AddressList counters;
    AddressList random;
    uint8_t *uses;                      // a ByteUse for each row: BYTE_UNKNOWN unless it never affects play
    Landmark endings[LEARN_LIST_LIMIT]; // what sets the movie's end apart, the latest first
    uint32_t ending_count;
    uint64_t steps;
} Findings;

// Experiments after `frames` frames of the game's movie. LEARN_AT_BEST takes its end if the player can move
// there. Otherwise it looks earlier, and then plays on through the menus. Free the findings either way.
bool learn_game(const Game *game, int64_t frames, Findings *findings, Error *error);
void findings_free(Findings *findings);
