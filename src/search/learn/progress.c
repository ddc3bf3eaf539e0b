#include "search/learn/progress.h"

#include "base/memory.h"

enum { COAST_FRAMES = 600, TEST_LEGS = 4 };

void guesses_offer(ByteGuesses *guesses, ByteGuess guess, uint32_t limit) {
    uint32_t at = guesses->count;
    for (; guess.merit > 0 && at > 0 && guess.merit > guesses->items[at - 1].merit; at--) {
        guesses->items[at] = guesses->items[at - 1];
    }
    if (guess.merit > 0) {
        guesses->items[at] = guess;
        guesses->count = MIN(guesses->count + 1, limit);
    }
}

bool guesses_include(const ByteGuesses *guesses, uint32_t row) {
    bool guessed = false;
    for (uint32_t i = 0; i < guesses->count; i++) {
        guessed |= guesses->items[i].row == row;
    }
    return guessed;
}

uint32_t progress_level_column(const Findings *findings, const PlayHistory *history) {
    uint32_t column = 0;
    while (column < history->rows.count &&
           !(findings->levels.count > 0 && history->rows.items[column] == findings->levels.items[0].row)) {
        column++;
    }
    return column;
}

// Whether tapping the button brings control back sooner. `states` is room for two.
static bool skips_wait(Learner *learner, const PlayHistory *history, Input button, uint8_t *states) {
    const size_t size = learner->runner.size;
    uint8_t *tapped = memcpy(states, history->wait_state, size);
    uint8_t *idle = memcpy(states + size, history->wait_state, size);
    for (uint32_t frame = 0; frame < HISTORY_LONGEST_WAIT && !learner_has_control(learner, idle);
         frame += 2 * HISTORY_LEG) {
        if (learner_has_control(learner, tapped)) {
            learner_wait(learner, idle, 0, HISTORY_LEG);
            return !learner_has_control(learner, idle);
        }
        learner_wait(learner, tapped, button, 2 * HISTORY_LEG);
        learner_wait(learner, idle, 0, 2 * HISTORY_LEG);
    }
    return false;
}

static bool find_skips(Learner *learner, const PlayHistories *histories) {
    const PlayHistory *both[] = {&histories->random, &histories->movie};
    uint8_t *states = trials_alloc(&learner->runner, 2, learner->runner.size);
    for (size_t i = 0; states && i < COUNT_OF(both); i++) {
        FOR_EACH_LANE(bit, both[i]->wait_frames > 0 ? learner->buttons & PAD_MENU_BUTTONS : 0) {
            const Input button = (Input)1 << bit;
            learner->findings->skip_buttons |= skips_wait(learner, both[i], button, states) ? button : 0;
        }
    }
    return states != NULL;
}

// The farthest that a coordinate comes early in random play.
static void find_nearby_place(Learner *learner, const PlayHistory *random) {
    const RowList axes = learner_position_rows(learner);
    ByteGuesses places = {0};
    for (uint32_t column = 0; column < random->rows.count; column++) {
        const uint32_t row = random->rows.items[column];
        for (uint32_t i = 0; (row == axes.items[0] || row == axes.items[1]) && i < random->count; i++) {
            const uint8_t value = random->snapshots[i].bytes[column];
            const int gap = random->snapshots[i].frame <= TEST_LEGS * HISTORY_LEG
                                ? byte_gap(value, learner->starts[0][row])
                                : 0;
            guesses_offer(&places, (ByteGuess){.row = row, .value = value, .merit = gap * gap}, 1);
        }
    }
    learner->findings->nearby_place = places.items[0];
}

// The last snapshot before the player has control.
static size_t find_first_play(Learner *learner, const PlayHistory *movie) {
    const HistorySnapshot *now = movie->snapshots;
    while (now->frame + movie->gap <= learner->findings->frames &&
           (now->wait > 0 || !learner_has_control(learner, learner_state(learner, now->frame)))) {
        now++;
    }
    return now->frame;
}

static void note_values(Learner *learner, size_t frames) {
    Findings *findings = learner->findings;
    const uint8_t *start = learner_state(learner, frames);
    ByteGuesses *lists[] = {&findings->levels, &findings->lives, &findings->items};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (uint32_t i = 0; i < lists[list]->count; i++) {
            lists[list]->items[i].value = start[lists[list]->items[i].row];
        }
    }
}

bool progress_find(Learner *learner) {
    // A level often ends some time after a movie's last input.
    learner_state(learner, MAX(learner->findings->frames, learner->game->movie.frames));
    for (uint32_t frame = 0; frame < COAST_FRAMES; frame++) {
        if (!greenzone_step(&learner->movie, 0, NULL, learner->runner.error)) {
            return false;
        }
    }
    PlayHistories histories;
    if (!history_of_random_play(learner, &histories.random) || !history_of_movie(learner, &histories.movie) ||
        !progress_find_level(learner, &histories) || !progress_find_deaths(learner, &histories) ||
        !progress_find_items(learner, &histories) || !find_skips(learner, &histories)) {
        return false;
    }
    progress_find_ending(learner, &histories);
    find_nearby_place(learner, &histories.random);
    Findings *findings = learner->findings;
    const size_t first =
        findings->endings.count > 0 ? find_first_play(learner, &histories.movie) : findings->frames;
    Input pressed = 0;
    for (size_t frame = 0; frame < first; frame++) {
        pressed |= learner->movie.inputs[frame];
    }
    findings->start_frames =
        pressed || first == findings->frames ? first : 0; // with no menu, power-on will do
    note_values(learner, MIN(first + HISTORY_LEG, findings->frames));
    return true;
}
