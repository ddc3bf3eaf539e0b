// Finds the bytes that a profile needs to say what winning and losing are.
#pragma once

#include "search/learn/history.h"

enum { PROGRESS_FEW_VALUES = 8 }; // a mode or a flag has no more

// Does all of the following. The position must be known.
bool progress_find(Learner *learner);

// The two histories have the same rows.
typedef struct {
    PlayHistory random;
    PlayHistory movie; // it goes on for a while after the last input
} PlayHistories;

// Each fills its part of the findings, and may use what those before it have found.
bool progress_find_level(Learner *learner, const PlayHistories *histories);
bool progress_find_deaths(Learner *learner, const PlayHistories *histories);
bool progress_find_items(Learner *learner, const PlayHistories *histories);
void progress_find_ending(Learner *learner, const PlayHistories *histories);

// Adds to `kept` the best of those guesses that the game really counts with. They have the history's columns
// in place of rows. Their steps come in waits, or else in play.
bool progress_keep_counts(Learner *learner, const PlayHistories *histories, const ByteGuesses *columns,
                          bool at_waits, ByteGuesses *kept);

// The level's place among the history's rows, or their count if no level was found.
uint32_t progress_level_column(const Findings *findings, const PlayHistory *history);

// Keeps the `limit` guesses of the highest merit, best first. A merit of 0 or less is refused.
void guesses_offer(ByteGuesses *guesses, ByteGuess guess, uint32_t limit);
bool guesses_include(const ByteGuesses *guesses, uint32_t row);
