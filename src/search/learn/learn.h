// What can be found out about a game by experiment: all that a first profile needs (docs/learn.md).
#pragma once

#include "movie/game.h"
#include "search/learn/position.h"

enum { LEARN_LIST_LIMIT = 12, GUESS_LIMIT = 24, LEARN_AT_BEST = -1 };

typedef struct {
    uint32_t items[LEARN_LIST_LIMIT];
    uint32_t count;
} AddressList;

// A byte that may have some meaning.
typedef struct {
    uint32_t row;
    uint8_t value; // the one that has the meaning, or else the one that it has at the start
    bool falls;    // for a count
    double merit;
    size_t frame; // for an ending, the first frame of the movie after which it has the value
} ByteGuess;

// The likeliest first.
typedef struct {
    ByteGuess items[GUESS_LIMIT + 1]; // one more, for a guess that is pushed out
    uint32_t count;
} ByteGuesses;

typedef struct {
    WorkerPool pool;
    const Machine *machine; // for names and addresses
    size_t frames;          // played before the experiments
    size_t start_frames;    // where a search should begin: there, or for an ending, where play begins
    Input *way_in;          // if those are more than the movie's, the inputs that follow it
    Input buttons;          // those that change play
    bool has_diagonals;     // two directions at once do what neither does alone
    Input menu_buttons;     // Start and Select, if they do anything
    Input pause_buttons;    // of those, the ones that take the player's control away
    Input skip_buttons;     // Start and Select, if they shorten a wait
    FoundPosition position;
    AddressList counters;
    AddressList random;
    uint8_t *uses; // a ByteUse for each row: BYTE_UNKNOWN unless it never affects play
    ByteGuesses levels;
    uint32_t levels_passed; // in the movie, by the first of those
    ByteGuesses lives;
    ByteGuesses deaths;
    ByteGuesses items;
    ByteGuesses endings;    // only for a movie that goes on after `frames`
    ByteGuess nearby_place; // a value that a coordinate soon reaches; of no merit if there is none
    uint64_t steps;
} Findings;

// Experiments after `frames` frames of the game's movie. LEARN_AT_BEST takes its end if the player can move
// there. Otherwise it looks earlier, and then plays on through the menus. Free the findings either way.
bool learn_game(const Game *game, int64_t frames, Findings *findings, Error *error);
void findings_free(Findings *findings);
