// The experiments behind learn_game.
#pragma once

#include "search/greenzone.h"
#include "search/learn/learn.h"
#include "search/learn/samples.h"
#include "search/learn/series.h"

enum { LEARNER_CHOICES = 256, LEARNER_START_LIMIT = 32 };

typedef struct {
    const Game *game;
    Findings *findings;
    Greenzone movie; // from power-on: the game's movie, and then the way through the menus
    TrialRunner runner;
    Input buttons;                  // all that a player has
    Input choices[LEARNER_CHOICES]; // for random play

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

// Whether random play from this state moves the position that was found, after `first` is tapped.
bool learner_has_control(Learner *learner, const uint8_t *state, Input first);

// Each fills its part of the findings. The first sets `frames`, `way_in` and `position`.
bool learner_choose_moment(Learner *learner, int64_t frames);
bool learner_find_buttons(Learner *learner, const PlaySamples *samples);
bool learner_find_clocks(Learner *learner);
