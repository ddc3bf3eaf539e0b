// Finds the lives, and bytes that say that the player is dying. Random play dies often.
#include "base/memory.h"
#include "search/learn/progress.h"

enum { LEAST_DEATHS = 3, MOST_LIVES = 99, DYING_FRAMES = 2 };

// Whether the level's number goes up in the wait that the snapshot is in.
static bool is_win(const PlayHistory *history, const HistorySnapshot *snapshot, uint32_t level) {
    const HistorySnapshot *first = snapshot;
    const HistorySnapshot *last = snapshot;
    while (first->wait > 0 && history_step(history, first, -1)) {
        first--;
    }
    while (last->wait > 0 && history_step(history, last, 1)) {
        last++;
    }
    return level < history->rows.count && last->bytes[level] > first->bytes[level];
}

// For each value of a byte.
typedef struct {
    uint32_t deaths[UINT8_MAX + 1];  // times that it comes in a wait that finishes no level
    uint32_t lengths[UINT8_MAX + 1]; // of those, added up
    uint32_t wins[UINT8_MAX + 1];    // ...or in one that does
    uint32_t playing[UINT8_MAX + 1]; // legs with control that have it throughout
} ValueCounts;

static void count_values(const PlayHistory *history, uint32_t column, uint32_t level, bool counts_deaths,
                         ValueCounts *counts) {
    for (const HistorySnapshot *now = history->snapshots; now < history->snapshots + history->count; now++) {
        const HistorySnapshot *next = history_step(history, now, 1);
        const uint8_t value = now->bytes[column];
        counts->playing[value] += now->wait == 0 && next && next->bytes[column] == value;
        if (now->wait >= HISTORY_LEAST_WAIT && now->frame > 0 && now[-1].bytes[column] != value) {
            const bool wins = is_win(history, now, level);
            counts->wins[value] += wins;
            counts->deaths[value] += counts_deaths && !wins;
            counts->lengths[value] +=
                counts_deaths && !wins ? MIN(now->wait, HISTORY_LONGEST_WAIT / HISTORY_LEG) : 0;
        }
    }
}

// Offers the values that a byte has when random play loses control, and at no other time.
static void offer_deaths(const PlayHistories *histories, uint32_t column, uint32_t level, ByteStory story,
                         ByteGuesses *guesses) {
    ValueCounts counts = {0};
    count_values(&histories->random, column, level, true, &counts);
    count_values(&histories->movie, column, level, false, &counts);
    for (uint32_t value = 0; value <= UINT8_MAX; value++) {
        const uint32_t deaths = counts.deaths[value];
        if (deaths >= LEAST_DEATHS && counts.wins[value] == 0 && counts.playing[value] * 10 <= deaths) {
            // A small number, in a byte with few values, is likeliest to be the game's own word for it.
            const double merit =
                counts.lengths[value] / (10.0 + story.values) / (value <= PROGRESS_FEW_VALUES ? 1 : 2);
            guesses_offer(guesses,
                          (ByteGuess){.row = histories->random.rows.items[column],
                                      .value = (uint8_t)value,
                                      .merit = merit},
                          GUESS_LIMIT);
        }
    }
}

// Lives go down by one in a wait, and come back only when they have run out. Of such bytes, they go with the
// longest waits.
static double merit_as_lives(ByteStory story, uint32_t waits) {
    const uint32_t falls = story.at_waits[0];
    const uint32_t others = story.in_play[0] + story.in_play[1] + story.jumps;
    const uint32_t refills = story.at_waits[1] + story.resets;
    const bool fits = falls >= LEAST_DEATHS && falls <= waits && others * 8 <= falls &&
                      refills * 3 <= falls * 2 && story.values > 2;
    const double wait = (double)story.fall_waits / MAX(falls, 1);
    return fits && wait >= 3 && wait <= 2.0 * HISTORY_LONGEST_WAIT / HISTORY_LEG ? wait : 0;
}

bool progress_find_deaths(Learner *learner, const PlayHistories *histories) {
    const PlayHistory *random = &histories->random;
    Findings *findings = learner->findings;
    const uint8_t *start = learner->starts[0];
    const uint32_t level = progress_level_column(findings, random);
    uint32_t waits = 0;
    for (const HistorySnapshot *now = random->snapshots; now < random->snapshots + random->count; now++) {
        waits += now->wait > 1 && now->frame > 0 && now[-1].wait == 0;
    }
    ByteGuesses deaths = {0};
    ByteGuesses lives = {0};
    for (uint32_t column = 0; column < random->rows.count; column++) {
        const uint32_t row = random->rows.items[column];
        const ByteStory story = history_story(random, column);
        if (story.values > 1 && story.values <= 2 * PROGRESS_FEW_VALUES) {
            offer_deaths(histories, column, level, story, &deaths);
        }
        if (start[row] > 0 && start[row] <= MOST_LIVES) {
            guesses_offer(&lives,
                          (ByteGuess){.row = column, .falls = true, .merit = merit_as_lives(story, waits)},
                          GUESS_LIMIT);
        }
    }
    // The cause, and not a sound or a pose that goes with it, takes control away when it is put into play.
    uint8_t *state = trials_alloc(&learner->runner, 1, learner->runner.size);
    for (const ByteGuess *guess = deaths.items; state && guess < deaths.items + deaths.count; guess++) {
        memcpy(state, start, learner->runner.size);
        state[guess->row] = guess->value;
        learner_wait(learner, state, 0, DYING_FRAMES);
        if (findings->deaths.count < 2 && !learner_has_control(learner, state)) {
            guesses_offer(&findings->deaths, *guess, 2);
        }
    }
    return state && progress_keep_counts(learner, histories, &lives, true, &findings->lives);
}
