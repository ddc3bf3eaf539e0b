// Finds counts of items, laps and points: bytes that move one way, by what the player does.
#include "base/memory.h"
#include "search/learn/progress.h"

enum { COUNT_LIMIT = 3, COUNT_TRIALS = 5, STEP_TRIES = 2, LEGS_AFTER = 2 };

// Above 0 if the byte moves one way in play, in small steps, and not by itself.
static double merit_as_count(ByteStory story) {
    const double steps = MAX(story.in_play[0], story.in_play[1]);
    const double others = MIN(story.in_play[0], story.in_play[1]) + story.jumps;
    const double clean = (steps - 6 * others) / (steps + 1);
    return story.values > 2 && !story.is_timer ? clean * MIN(story.values, PROGRESS_FEW_VALUES) : 0;
}

// Plays a step of the byte again with other values in it. The game keeps a count as it is given, unlike a
// copy. And it shows the count or acts on it, unlike a place in the music. `ends` is room for COUNT_TRIALS
// states.
static bool step_counts(TrialRunner *runner, const PlayHistory *history, const HistorySnapshot *step,
                        uint32_t column, uint8_t *ends) {
    const size_t index = (size_t)(step - history->snapshots);
    const size_t saved = (index - 1) / HISTORY_SAVE_EVERY;
    const size_t first = saved * HISTORY_SAVE_EVERY;
    const uint32_t row = history->rows.items[column];
    const uint8_t pokes[COUNT_TRIALS] = {0, 1, 2, (uint8_t)(1 - step[-1].bytes[column]),
                                         (uint8_t)-step[-1].bytes[column]};
    TrialRun trials[COUNT_TRIALS];
    for (size_t i = 0; i < COUNT_TRIALS; i++) {
        trials[i] = (TrialRun){.from = history->savestates + saved * runner->size,
                               .inputs = history->inputs + first * history->gap,
                               .row = row,
                               .poke = pokes[i]};
        trials[i].to = ends + i * runner->size;
    }
    const size_t last =
        MIN(index + LEGS_AFTER + MIN(step->wait, HISTORY_LONGEST_WAIT / HISTORY_LEG), history->count - 1);
    trials_play(runner, trials, COUNT_TRIALS, (uint32_t)(last - first) * history->gap, (RowList){0});
    bool shows = false;
    for (size_t i = 1; i < COUNT_TRIALS; i++) {
        shows |= trials_look_different(runner, ends, trials[i].to);
    }
    return shows && byte_gap(trials[1].to[row], ends[row]) == 1;
}

// Several steps are tried, since a death may come right after one and undo it.
bool progress_keep_counts(Learner *learner, const PlayHistories *histories, const ByteGuesses *columns,
                          bool at_waits, ByteGuesses *kept) {
    TrialRunner *runner = &learner->runner;
    uint8_t *ends = trials_alloc(runner, COUNT_TRIALS, runner->size);
    for (uint32_t i = 0; ends && i < columns->count && kept->count < COUNT_LIMIT; i++) {
        ByteGuess guess = columns->items[i];
        const uint32_t column = guess.row;
        const PlayHistory *both[] = {&histories->random, &histories->movie};
        bool counts = false;
        for (size_t which = 0; which < COUNT_OF(both); which++) {
            const PlayHistory *history = both[which];
            for (uint32_t at = 1, tries = 0; at < history->count && tries < STEP_TRIES && !counts; at++) {
                const HistorySnapshot *now = &history->snapshots[at];
                const int change = now->frame > 0 ? byte_gap(now->bytes[column], now[-1].bytes[column]) : 0;
                if ((guess.falls ? change < 0 : change > 0) &&
                    (history_wait_before(history, now) >= HISTORY_LEAST_WAIT) == at_waits) {
                    counts = step_counts(runner, history, now, column, ends);
                    tries++;
                    at += HISTORY_SAVE_EVERY;
                }
            }
        }
        guess.row = histories->random.rows.items[column];
        guess.merit *= counts;
        guesses_offer(kept, guess, COUNT_LIMIT);
    }
    return ends != NULL;
}

bool progress_find_items(Learner *learner, const PlayHistories *histories) {
    Findings *findings = learner->findings;
    const RowList rows = histories->random.rows;
    ByteGuesses columns = {0}; // in place of rows
    for (uint32_t column = 0; column < rows.count; column++) {
        const ByteStory movie = history_story(&histories->movie, column);
        ByteStory both = history_story(&histories->random, column);
        both.values = MAX(both.values, movie.values);
        both.jumps += movie.jumps;
        both.in_play[0] += movie.in_play[0];
        both.in_play[1] += movie.in_play[1];
        const uint32_t row = rows.items[column];
        if (!guesses_include(&findings->levels, row) && !guesses_include(&findings->lives, row)) {
            const ByteGuess guess = {
                .row = column, .merit = merit_as_count(both), .falls = both.in_play[0] > both.in_play[1]};
            guesses_offer(&columns, guess, GUESS_LIMIT);
        }
    }
    return progress_keep_counts(learner, histories, &columns, false, &findings->items);
}
