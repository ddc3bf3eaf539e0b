// What can be found out about a game by experiment: all that a starter profile needs (docs/learn.md).
#pragma once

#include "movie/game.h"
#include "search/learn/inert.h"

enum { LEARN_LIST_LIMIT = 12, LEARN_AT_BEST = -1, NO_ADDRESS = -1 };

typedef struct {
    uint32_t items[LEARN_LIST_LIMIT];
    uint32_t count;
} Addresses;

// Each address may be NO_ADDRESS.
typedef struct {
    int64_t address;
    int64_t high;   // takes the carry from `address`
    int64_t low;    // carries into it; given only where `address` counts in whole tiles
    bool is_signed; // it moves around 0
    int64_t camera; // to add, where `address` is only the place on the screen
    int64_t camera_high;
    int64_t runner_up;
} Coordinate;

typedef struct {
    uint32_t address;
    uint8_t value;
    size_t frame; // the first on which it had that value
} Landmark;

typedef struct {
    Machine *machine;   // for names and addresses
    size_t frames;      // of the movie, played before the experiments
    Input buttons;      // those that change play
    Input menu_buttons; // Start and Select, if they do
    Coordinate axes[2];
    Addresses counters;
    Addresses random;
    uint8_t *kinds;                     // an InertKind for each row
    Landmark endings[LEARN_LIST_LIMIT]; // what sets the movie's end apart, the latest first
    uint32_t ending_count;
    uint64_t steps;
} Lesson;

// Experiments after `frames` frames of the game's movie. LEARN_AT_BEST takes its end if the player can move
// there, and else looks earlier. Free the lesson either way.
bool learn_game(const Game *game, int64_t frames, Lesson *lesson, Error *error);
void lesson_free(Lesson *lesson);

static inline bool lesson_has_position(const Lesson *lesson) {
    return lesson->axes[0].address != NO_ADDRESS || lesson->axes[1].address != NO_ADDRESS;
}
