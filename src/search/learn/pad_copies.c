#include "search/learn/pad_copies.h"

#include "base/memory.h"

enum { TRIED_SAMPLES = 12, FEWEST_SAMPLES = 4, WATCH_LIMIT = 1024, FRAMES = 2 };

typedef struct {
    TrialRunner *runner;
    uint32_t pairs; // of inputs
    TrialRun *trials;
    RowList candidates;
    uint8_t *traces;   // of the candidates, for each pair
    uint8_t *expected; // the traces of the first sample that was of use
} CopyFinder;

// A candidate's byte after a pair of inputs.
static uint8_t byte_of(const CopyFinder *finder, const uint8_t *traces, uint32_t pair, uint32_t candidate) {
    return traces[((size_t)pair * FRAMES + 1) * finder->candidates.count + candidate];
}

// Returns whether the game took notice of both inputs.
static bool play(const CopyFinder *finder, const uint8_t *state) {
    const uint32_t inputs = finder->runner->choice_count;
    const size_t size = finder->candidates.count;
    for (uint32_t pair = 0; pair < finder->pairs; pair++) {
        finder->trials[pair].from = state;
        finder->trials[pair].trace = finder->traces + (size_t)pair * FRAMES * size;
    }
    trials_play(finder->runner, finder->trials, finder->pairs, FRAMES, finder->candidates);
    bool first = false;
    bool second = false;
    for (size_t code = 1; code < inputs; code++) {
        first |= memcmp(finder->traces, finder->trials[code * inputs].trace, size) != 0;
        second |= memcmp(finder->traces + size, finder->trials[code].trace + size, size) != 0;
    }
    return first && second;
}

// Keeps the candidates that vary with the inputs, and do so as expected.
static void sift(CopyFinder *finder) {
    const uint32_t count = finder->candidates.count;
    bool kept[WATCH_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        bool varies = false;
        bool same = true;
        for (uint32_t pair = 0; same && pair < finder->pairs; pair++) {
            const uint8_t byte = byte_of(finder, finder->traces, pair, i);
            varies |= byte != byte_of(finder, finder->traces, 0, i);
            same = byte == byte_of(finder, finder->expected, pair, i);
        }
        kept[i] = varies && same;
    }
    for (size_t from = 0, to = 0; from < (size_t)finder->pairs * FRAMES * count; from += count) {
        for (uint32_t i = 0; i < count; i++) {
            finder->expected[to] = finder->expected[from + i];
            to += kept[i];
        }
    }
    finder->candidates.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        finder->candidates.items[finder->candidates.count] = finder->candidates.items[i];
        finder->candidates.count += kept[i];
    }
}

bool pad_copies_find(TrialRunner *runner, const PlaySamples *samples, PadCopies *copies) {
    const uint32_t inputs = runner->choice_count;
    copies->count = 0;
    if (inputs > PAD_COPY_INPUTS) {
        return true;
    }
    uint32_t rows[WATCH_LIMIT] = {0};
    CopyFinder finder = {.runner = runner, .pairs = inputs * inputs, .candidates = {rows, 0}};
    for (uint32_t row = 0; row < runner->size && finder.candidates.count < WATCH_LIMIT; row++) {
        rows[finder.candidates.count] = row;
        finder.candidates.count += samples->varies[row] && runner->roles[row] == ROLE_MEMORY;
    }
    const size_t size = (size_t)finder.pairs * FRAMES * finder.candidates.count;
    Input(*scripts)[FRAMES] = trials_alloc(runner, finder.pairs, sizeof *scripts);
    finder.trials = trials_alloc(runner, finder.pairs, sizeof *finder.trials);
    finder.traces = trials_alloc(runner, size, 1);
    finder.expected = trials_alloc(runner, size, 1);
    if (!scripts || !finder.trials || !finder.traces || !finder.expected) {
        return false;
    }
    for (uint32_t pair = 0; pair < finder.pairs; pair++) {
        scripts[pair][0] = runner->choices[pair / inputs];
        scripts[pair][1] = runner->choices[pair % inputs];
        finder.trials[pair].inputs = scripts[pair];
    }
    uint32_t used = 0;
    for (uint32_t n = 0; n < TRIED_SAMPLES && finder.candidates.count > 0; n++) {
        if (play(&finder, samples_spread(samples, n, TRIED_SAMPLES))) {
            memcpy(finder.expected, finder.traces, used++ == 0 ? size : 0);
            sift(&finder);
        }
    }
    copies->count = used < FEWEST_SAMPLES ? 0 : MIN(finder.candidates.count, PAD_COPY_ROWS);
    for (uint32_t i = 0; i < copies->count; i++) {
        copies->rows[i] = rows[i];
        for (uint32_t pair = 0; pair < finder.pairs; pair++) {
            copies->values[i][pair / inputs][pair % inputs] = byte_of(&finder, finder.expected, pair, i);
        }
    }
    return true;
}
