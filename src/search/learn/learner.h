// The experiments behind learn_game.
#pragma once

#include "search/greenzone.h"
#include "search/learn/learn.h"
#include "search/learn/samples.h"
#include "search/learn/series.h"

enum { LEARNER_CHOICES = 256, LEARNER_START_LIMIT = 32, LEARNER_WAIT_LIMIT = 64 };

typedef struct {
    const Game *game;
    Findings *findings;
    Greenzone movie; // from power-on: the game's movie, and then the way through the menus
    TrialRunner runner;
    Input buttons;                  // all that a player has
    Input choices[LEARNER_CHOICES]; // for random play

    uint32_t position_rows[POSITION_AXES];

    // Once the moment is chosen:
    const uint8_t *starts[LEARNER_START_LIMIT]; // the state at that moment, and states soon after
    uint32_t start_count;
    RowList live; // the memory that changes and can affect play
} Learner;

// The state after so many frames of the movie, until the next call.
static inline const uint8_t *learner_state(Learner *learner, size_t frames) {
    greenzone_seek(&learner->movie, (uint32_t)frames);
    return greenzone_state(&learner->movie);
}

// Moves a state on by at most LEARNER_WAIT_LIMIT frames, with nothing held but a short `tap` at first.
void learner_wait(Learner *learner, uint8_t *state, Input tap, uint32_t frames);
// The bytes of x and y. If one was not found, the other is there twice.
RowList learner_position_rows(Learner *learner);
// Whether random play from this state moves the position that was found.
bool learner_has_control(Learner *learner, const uint8_t *state);

// Each fills its part of the findings. The first sets `frames`, `start_frames`, `way_in` and `position`.
bool learner_choose_moment(Learner *learner, int64_t frames);
bool learner_find_buttons(Learner *learner, const PlaySamples *samples);
bool learner_find_clocks(Learner *learner);
