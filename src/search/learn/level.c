// Finds the number of the level. It is a byte that stands still in play, and if it is held at another value
// while the level loads, another level appears. A movie that goes through levels counts it up.

#include "base/memory.h"
#include "search/learn/progress.h"

enum { LOOK_BACK = 16, LOAD_BYTES = 128, BEFORE_LOAD = 192, AFTER_LOAD = 32, FARTHEST_LOAD = 4000 }; // frames
enum { LEAST_CHANGE = 16, CONTROL_TRIES = 8, MOST_LUCKY_RISES = 10 };

// Merits that need no other sign. A byte that only swaps a few tiles or colours has less.
#define ENOUGH_LOAD 0.4
#define ENOUGH_MOVIE 0.6

// How many bytes of the picture differ, without the sprites.
static uint32_t scenery_changes(const TrialRunner *runner, const uint8_t *a, const uint8_t *b) {
    const RowRange picture = runner->traits.picture;
    const SpriteTable *sprites = &runner->traits.sprites;
    uint32_t count = 0;
    for (uint32_t row = picture.first; row < picture.first + picture.count; row++) {
        count += a[row] != b[row] && row - sprites->row >= sprites->count * sprites->size;
    }
    return count;
}

// The frame by which the screen was last drawn anew before the moment of the experiments; 0 if it was not.
static size_t find_load(Learner *learner, uint8_t *later) {
    const size_t moment = learner->findings->frames;
    for (size_t frame = moment; frame > 0 && frame + FARTHEST_LOAD > moment; frame -= MIN(frame, LOOK_BACK)) {
        memcpy(later, learner_state(learner, frame), learner->runner.size);
        if (scenery_changes(&learner->runner, later, learner_state(learner, frame - MIN(frame, LOOK_BACK))) >=
            LOAD_BYTES) {
            return frame;
        }
    }
    return 0;
}

typedef struct {
    Learner *learner;
    const uint8_t *from;  // a while before the load
    const uint8_t *usual; // just after it
    const Input *inputs;
    uint32_t frames;
    uint8_t *ends; // room for LANES_LIMIT states
} LevelLoad;

static TrialRun load_with(const LevelLoad *load, uint32_t row, uint8_t more, size_t slot) {
    return (TrialRun){.from = load->from,
                      .inputs = load->inputs,
                      .to = load->ends + slot * load->learner->runner.size,
                      .row = row,
                      .pinned = (uint8_t)(load->usual[row] + more),
                      .pinned_frames = load->frames - AFTER_LOAD};
}

// Plays on from the state, which it changes.
static bool comes_to_play(Learner *learner, uint8_t *state) {
    for (uint32_t i = 0; i < CONTROL_TRIES; i++) {
        if (learner_has_control(learner, state)) {
            return true;
        }
        learner_wait(learner, state, 0, LEARNER_WAIT_LIMIT);
    }
    return false;
}

// From 0 to 1. A pointer or a flag also changes the picture, but seldom to two other playable ones.
static double merit_of_loads(const LevelLoad *load, uint32_t row) {
    TrialRunner *runner = &load->learner->runner;
    TrialRun trials[] = {load_with(load, row, 1, 0), load_with(load, row, 2, 1)};
    trials_play(runner, trials, COUNT_OF(trials), load->frames, (RowList){0});
    const uint32_t first = scenery_changes(runner, trials[0].to, load->usual);
    const uint32_t second = MIN(scenery_changes(runner, trials[1].to, load->usual),
                                scenery_changes(runner, trials[1].to, trials[0].to));
    const double size = MIN(first, second);
    const bool plays = size >= LEAST_CHANGE && comes_to_play(load->learner, trials[0].to);
    return plays && trials[0].to[row] == trials[0].pinned ? size / (size + LOAD_BYTES) : 0;
}

// Fills the merit of each of the rows that loads another level.
static void try_loads(const LevelLoad *load, RowList rows, double *merits) {
    TrialRunner *runner = &load->learner->runner;
    for (uint32_t first = 0; first < rows.count; first += LANES_LIMIT) {
        const uint32_t count = MIN(rows.count - first, LANES_LIMIT);
        TrialRun trials[LANES_LIMIT];
        for (uint32_t i = 0; i < count; i++) {
            trials[i] = load_with(load, rows.items[first + i], 1, i);
        }
        trials_play(runner, trials, count, load->frames, (RowList){0});
        LaneSet changed = 0;
        for (uint32_t i = 0; i < count; i++) {
            const TrialRun *trial = &trials[i];
            changed |= (LaneSet)(trial->to[trial->row] == trial->pinned &&
                                 scenery_changes(runner, trial->to, load->usual) >= LEAST_CHANGE)
                       << i;
        }
        FOR_EACH_LANE(i, changed) {
            const double merit = merit_of_loads(load, trials[i].row);
            merits[trials[i].row] = MAX(merits[trials[i].row], merit);
        }
    }
}

// Plays the inputs, in which a level loads, with each of the rows held at other values.
static bool measure_load(Learner *learner, const uint8_t *state, const Input *inputs, uint32_t frames,
                         RowList rows, double *merits) {
    TrialRunner *runner = &learner->runner;
    uint8_t *from = trials_alloc(runner, 1, runner->size);
    uint8_t *usual = trials_alloc(runner, 1, runner->size);
    uint8_t *ends = trials_alloc(runner, LANES_LIMIT, runner->size);
    if (!from || !usual || !ends || !inputs) {
        return false;
    }
    memcpy(from, state, runner->size);
    trials_play(runner, &(TrialRun){.from = from, .inputs = inputs, .to = usual}, 1, frames, (RowList){0});
    try_loads(&(LevelLoad){learner, from, usual, inputs, frames, ends}, rows, merits);
    return true;
}

// A game may set the number in the very frame in which it loads the first level. It does not after a death.
static bool measure_loads(Learner *learner, const PlayHistory *random, RowList rows, double *merits) {
    TrialRunner *runner = &learner->runner;
    uint8_t *spare = trials_alloc(runner, 1, runner->size);
    const size_t loaded = spare ? find_load(learner, spare) : 0;
    const size_t first = loaded - MIN(loaded, BEFORE_LOAD);
    const uint32_t frames = random->wait_frames + AFTER_LOAD;
    return spare &&
           (loaded == 0 || measure_load(learner, learner_state(learner, first), learner->movie.inputs + first,
                                        (uint32_t)(loaded + AFTER_LOAD - first), rows, merits)) &&
           (random->wait_frames == 0 ||
            measure_load(learner, random->wait_state, trials_alloc(runner, frames, sizeof(Input)), frames,
                         rows, merits));
}

// Random play seldom finishes a level, and never goes back to one but through the menus.
static bool stands_still(const PlayHistory *random, uint32_t column) {
    const ByteStory story = history_story(random, column);
    return story.in_play[0] + story.in_play[1] + story.jumps <= story.at_waits[1] / 4;
}

// From 0 to 1.
static double merit_of_movie(const PlayHistory *movie, uint32_t column) {
    const ByteStory story = history_story(movie, column);
    const double rises = story.at_waits[1] + story.in_play[1] / 2.0; // few games go on without a wait
    const double others = story.at_waits[0] + story.in_play[0] + story.jumps + story.resets;
    return rises < 1 ? 0 : rises / (rises + 1 + others + 2 * story.returns);
}

bool progress_find_level(Learner *learner, const PlayHistories *histories) {
    TrialRunner *runner = &learner->runner;
    const RowList all = histories->random.rows;
    const MemoryArea *ram = runner->machine->areas;
    RowList rows = {trials_alloc(runner, all.count, sizeof *rows.items), 0};
    double *merits = trials_alloc(runner, runner->size, sizeof *merits);
    if (!rows.items || !merits) {
        return false;
    }
    for (uint32_t column = 0; column < all.count; column++) {
        const uint32_t row = all.items[column];
        if (row - ram->row < ram->size &&
            (learner->starts[0][row] <= 1 || merit_of_movie(&histories->movie, column) > 0) &&
            stands_still(&histories->random, column)) {
            rows.items[rows.count++] = row;
        }
    }
    if (runner->traits.picture.count > 0 && !measure_loads(learner, &histories->random, rows, merits)) {
        return false;
    }
    for (uint32_t column = 0; column < all.count; column++) {
        const uint32_t row = all.items[column];
        const bool is_rare =
            merits[row] > 0 || history_story(&histories->random, column).at_waits[1] <= MOST_LUCKY_RISES;
        const double movie = is_rare && stands_still(&histories->random, column)
                                 ? merit_of_movie(&histories->movie, column)
                                 : 0;
        const bool is_likely =
            merits[row] >= ENOUGH_LOAD || movie >= ENOUGH_MOVIE || (merits[row] > 0 && movie > 0);
        const double merit = is_likely ? merits[row] + 2 * movie : 0;
        guesses_offer(&learner->findings->levels, (ByteGuess){.row = row, .merit = merit}, 3);
    }
    const uint32_t level = progress_level_column(learner->findings, &histories->movie);
    if (level < all.count) {
        const ByteStory story = history_story(&histories->movie, level);
        learner->findings->levels_passed = story.at_waits[1] + story.in_play[1];
    }
    return true;
}
