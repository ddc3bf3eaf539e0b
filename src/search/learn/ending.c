// Finds what a movie achieves at its end.
#include <stdlib.h>

#include "base/memory.h"
#include "movie/replay.h"
#include "search/learn/progress.h"

enum { LAST_FRAMES = 60, ENDING_LIMIT = 3 };

// The first snapshot in the movie's last frames, or after them, in which the byte has a value that it never
// had before; NULL if there is none.
static const HistorySnapshot *find_last_news(const PlayHistory *movie, uint32_t column, size_t length) {
    bool seen[UINT8_MAX + 1] = {0};
    for (const HistorySnapshot *now = movie->snapshots; now < movie->snapshots + movie->count; now++) {
        if (!seen[now->bytes[column]] && now->frame + LAST_FRAMES >= length && now > movie->snapshots) {
            return now;
        }
        seen[now->bytes[column]] = true;
    }
    return NULL;
}

static bool takes_value(const PlayHistory *history, uint32_t column, uint8_t value) {
    bool takes = false;
    for (uint32_t i = 0; i < history->count; i++) {
        takes |= history->snapshots[i].bytes[column] == value;
    }
    return takes;
}

static bool is_on_stack(const Learner *learner, uint32_t row) {
    const Machine *machine = learner->runner.machine;
    return machine->stack_pointer_row != NO_ROW && (row - machine->areas->row) / STACK_SIZE == 1;
}

// The first frame after which the guess holds, from a time when it did not.
static size_t first_frame(Learner *learner, ByteGuess guess, size_t from) {
    while (learner_state(learner, from + 1)[guess.row] != guess.value) {
        from++;
    }
    return from;
}

void progress_find_ending(Learner *learner, const PlayHistories *histories) {
    const PlayHistory *movie = &histories->movie;
    Findings *findings = learner->findings;
    const size_t length = learner->game->movie.frames;
    for (uint32_t column = 0; findings->frames < length && column < movie->rows.count; column++) {
        const HistorySnapshot *news = find_last_news(movie, column, length);
        const ByteStory story = history_story(movie, column);
        const bool is_level = column == progress_level_column(findings, movie) ||
                              guesses_include(&findings->items, movie->rows.items[column]);
        if (!news || (!is_level && (is_on_stack(learner, movie->rows.items[column]) ||
                                    story.values > PROGRESS_FEW_VALUES ||
                                    takes_value(&histories->random, column, news->bytes[column])))) {
            continue;
        }
        ByteGuess guess = {.row = movie->rows.items[column], .value = news->bytes[column]};
        guess.frame = first_frame(learner, guess, news[-1].frame);
        // A level or a count is the likeliest ending, and then a byte that goes up by one for good. A mode is
        // likelier than a timer that was set at the same moment, and has a smaller value.
        const bool steps_up = guess.value == news[-1].bytes[column] + 1 && story.values == 2;
        const double distance = (double)llabs((int64_t)guess.frame + 1 - (int64_t)length);
        guess.merit = (is_level ? guess.frame < length ? 1 : 0.1 : 0) +
                      (steps_up ? 1.5 : 1) / (4 + distance + guess.value / 256.0);
        guesses_offer(&findings->endings, guess, ENDING_LIMIT);
    }
}
