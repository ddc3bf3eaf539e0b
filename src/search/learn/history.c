#include "search/learn/history.h"

#include <stdlib.h>

#include "base/memory.h"

enum { ROW_LIMIT = 16 << 10, RUN_LIMIT = 21, LEGS = 200, MOVIE_LEGS = 4096 };
enum { SLOW_RUNS = 2, SLOW_LEGS = 32, SLOW_MOVIE_LEGS = 64 };
enum { FORKS = 3, SMALL_CHANGE = 4, TIMER_CHANGES = 3 };

typedef struct {
    Learner *learner;
    PlayHistory *history;
    uint32_t slots;    // legs that are played at once
    TrialSeries forks; // FORKS for each slot
    uint8_t *states;   // for each slot, where its leg begins...
    uint8_t *ends;     // ...and ends
    uint8_t *losses;   // for each run, the state in which control was last lost
    uint8_t *bytes;    // of all snapshots
} HistoryRecorder;

static bool open_recorder(HistoryRecorder *recorder, Learner *learner, uint32_t slots, uint32_t count,
                          PlayHistory *history) {
    TrialRunner *runner = &learner->runner;
    *history = (PlayHistory){.rows = {trials_alloc(runner, ROW_LIMIT, sizeof(uint32_t)), 0},
                             .snapshots = trials_alloc(runner, count, sizeof *history->snapshots),
                             .count = count,
                             .savestates = trials_alloc(runner, count / HISTORY_SAVE_EVERY + 1, runner->size),
                             .wait_state = trials_alloc(runner, 1, runner->size)};
    for (uint32_t row = 0, address = 0;
         history->rows.items && row < runner->size && history->rows.count < ROW_LIMIT; row++) {
        if (runner->roles[row] == ROLE_MEMORY && machine_address(runner->machine, row, &address)) {
            history->rows.items[history->rows.count++] = row;
        }
    }
    *recorder = (HistoryRecorder){.learner = learner,
                                  .history = history,
                                  .slots = slots,
                                  .states = trials_alloc(runner, slots, runner->size),
                                  .ends = trials_alloc(runner, slots, runner->size),
                                  .losses = trials_alloc(runner, slots, runner->size),
                                  .bytes = trials_alloc(runner, count, history->rows.count)};
    return history->rows.items && history->snapshots && history->savestates && history->wait_state &&
           recorder->states && recorder->ends && recorder->losses && recorder->bytes &&
           series_open(&recorder->forks, runner, FORKS * slots, HISTORY_LEG, learner_position_rows(learner));
}

// From each state, plays random inputs to its end, and two opposite ways to see if there is control.
static void play_legs(HistoryRecorder *recorder) {
    Learner *learner = recorder->learner;
    const TrialSeries *forks = &recorder->forks;
    const Input actions = learner->findings->buttons & ~PAD_DIRECTIONS;
    for (uint32_t i = 0; i < forks->count; i++) {
        const size_t offset = (size_t)(i / FORKS) * learner->runner.size;
        Input *script = series_script(forks, i);
        forks->trials[i].from = recorder->states + offset;
        if (i % FORKS == 0) {
            trials_random_inputs(&learner->runner, script, HISTORY_LEG);
            forks->trials[i].to = recorder->ends + offset;
        }
        for (uint32_t frame = 0; i % FORKS > 0 && frame < HISTORY_LEG; frame++) {
            const bool early = frame < HISTORY_LEG / 2;
            script[frame] =
                i % FORKS == 1 ? (early ? PAD_LEFT : PAD_UP) : (early ? PAD_RIGHT : PAD_DOWN) | actions;
        }
    }
    series_play(forks, &learner->runner);
}

static bool has_control(const TrialSeries *forks, uint32_t slot) {
    bool differ = false;
    for (uint32_t i = 1; i < FORKS; i++) {
        differ |= memcmp(series_bytes(forks, FORKS * slot, 0), series_bytes(forks, FORKS * slot + i, 0),
                         (size_t)HISTORY_LEG * POSITION_AXES) != 0;
    }
    return differ;
}

// Until measure_waits, a snapshot's `wait` counts only the snapshots so far.
static void keep_snapshot(HistoryRecorder *recorder, uint32_t slot, uint32_t index, uint32_t run,
                          uint32_t frame) {
    PlayHistory *history = recorder->history;
    const size_t size = recorder->learner->runner.size;
    const uint8_t *state = recorder->states + slot * size;
    uint8_t *bytes = recorder->bytes + (size_t)index * history->rows.count;
    for (uint32_t i = 0; i < history->rows.count; i++) {
        bytes[i] = state[history->rows.items[i]];
    }
    if (index % HISTORY_SAVE_EVERY == 0) {
        memcpy(history->savestates + index / HISTORY_SAVE_EVERY * size, state, size);
    }
    HistorySnapshot *now = &history->snapshots[index];
    const uint32_t waited = frame > 0 ? now[-1].wait : 0;
    *now = (HistorySnapshot){bytes, frame, run, has_control(&recorder->forks, slot) ? 0 : waited + 1};
    const uint32_t began = (now - waited)->frame;
    if (now->wait == 1) {
        memcpy(recorder->losses + run * size, state, size);
    } else if (now->wait == 0 && began > 0 && frame - began > history->wait_frames &&
               frame - began <= HISTORY_LONGEST_WAIT) {
        memcpy(history->wait_state, recorder->losses + run * size, size);
        history->wait_frames = frame - began;
    }
}

static void measure_waits(PlayHistory *history) {
    for (HistorySnapshot *now = history->snapshots + history->count; now-- > history->snapshots;) {
        if (now->wait > 0 && history_step(history, now, 1)) {
            now->wait = MAX(now->wait, now[1].wait);
        }
    }
}

bool history_of_random_play(Learner *learner, PlayHistory *history) {
    const size_t size = learner->runner.size;
    const uint32_t runs = learner->runner.traits.slow ? SLOW_RUNS : RUN_LIMIT;
    const uint32_t legs = learner->runner.traits.slow ? SLOW_LEGS : LEGS;
    HistoryRecorder recorder;
    Input *inputs = trials_alloc(&learner->runner, (size_t)runs * legs * HISTORY_LEG, sizeof *inputs);
    if (!inputs || !open_recorder(&recorder, learner, runs, runs * legs, history)) {
        return false;
    }
    history->gap = HISTORY_LEG;
    history->inputs = inputs;
    for (uint32_t leg = 0; leg < legs; leg++) {
        for (uint32_t run = 0; run < runs; run++) {
            memcpy(recorder.states + run * size, leg == 0 ? learner->starts[0] : recorder.ends + run * size,
                   size);
        }
        play_legs(&recorder);
        for (uint32_t run = 0; run < runs; run++) {
            const uint32_t index = run * legs + leg;
            keep_snapshot(&recorder, run, index, run, leg * HISTORY_LEG);
            memcpy(inputs + (size_t)index * HISTORY_LEG, series_script(&recorder.forks, FORKS * run),
                   HISTORY_LEG * sizeof *inputs);
        }
    }
    measure_waits(history);
    return true;
}

bool history_of_movie(Learner *learner, PlayHistory *history) {
    const size_t size = learner->runner.size;
    const bool slow = learner->runner.traits.slow;
    const uint32_t gap = MAX(learner->movie.frames / (slow ? SLOW_MOVIE_LEGS : MOVIE_LEGS), HISTORY_LEG);
    const uint32_t count = learner->movie.frames / gap + 1;
    HistoryRecorder recorder;
    if (!open_recorder(&recorder, learner, slow ? 1 : RUN_LIMIT, count, history)) {
        return false;
    }
    history->gap = gap;
    history->inputs = learner->movie.inputs;
    for (uint32_t first = 0; first < count; first += recorder.slots) {
        for (uint32_t i = 0; i < recorder.slots; i++) {
            memcpy(recorder.states + i * size,
                   learner_state(learner, (size_t)MIN(first + i, count - 1) * gap), size);
        }
        play_legs(&recorder);
        for (uint32_t i = 0; i < MIN(recorder.slots, count - first); i++) {
            keep_snapshot(&recorder, i, first + i, 0, (first + i) * gap);
        }
    }
    measure_waits(history);
    return true;
}

uint32_t history_wait_before(const PlayHistory *history, const HistorySnapshot *now) {
    const HistorySnapshot *earlier = history_step(history, now, -2);
    return MAX(MAX(now->wait, now[-1].wait), earlier ? earlier->wait : 0);
}

// A wall or a jump can hold the player for one leg, which is no real wait.
static void count_change(ByteStory *story, int change, uint32_t wait) {
    if (wait >= HISTORY_LEAST_WAIT) {
        ++*(abs(change) == 1 ? &story->at_waits[change > 0] : &story->resets);
        story->fall_waits += change == -1 ? wait : 0;
    } else {
        ++*(abs(change) <= SMALL_CHANGE ? &story->in_play[change > 0] : &story->jumps);
    }
}

static bool is_timer(const PlayHistory *history, uint32_t column) {
    uint64_t hashes[RUN_LIMIT] = {0}; // of each run's first changes
    uint32_t changes[RUN_LIMIT] = {0};
    const uint32_t runs = history->snapshots[history->count - 1].run + 1;
    for (const HistorySnapshot *now = history->snapshots; now < history->snapshots + history->count; now++) {
        if (now->frame > 0 && now->bytes[column] != now[-1].bytes[column] &&
            changes[now->run]++ < TIMER_CHANGES) {
            hashes[now->run] =
                random_mix(hashes[now->run] + ((uint64_t)now->frame << 8 | now->bytes[column]));
        }
    }
    uint32_t most = 0;
    for (uint32_t run = 0; run < runs; run++) {
        uint32_t alike = 0;
        for (uint32_t other = 0; changes[run] > 0 && other < runs; other++) {
            alike += hashes[other] == hashes[run];
        }
        most = MAX(most, alike);
    }
    return most > 1 && most * 2 > runs;
}

ByteStory history_story(const PlayHistory *history, uint32_t column) {
    ByteStory story = {0};
    uint32_t seen[UINT8_MAX + 1] = {0}; // the last run that had each value, plus 1
    bool begun = false;
    for (const HistorySnapshot *now = history->snapshots; now < history->snapshots + history->count; now++) {
        const uint8_t value = now->bytes[column];
        begun = begun && now->frame > 0;
        if (begun && value != now[-1].bytes[column]) {
            count_change(&story, byte_gap(value, now[-1].bytes[column]), history_wait_before(history, now));
            story.returns += seen[value] == now->run + 1;
        }
        begun |= now->wait == 0;
        if (begun) {
            story.values += seen[value] == 0;
            seen[value] = now->run + 1;
        }
    }
    story.is_timer = story.values > 1 && is_timer(history, column);
    return story;
}
