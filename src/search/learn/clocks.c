// Frame counters and random number generators, from a few long runs of random play.
#include <stdlib.h>

#include "base/memory.h"
#include "search/learn/learner.h"

enum { FAR = 24, LEAST_KINDS_OF_MOVE = 6, SUSPECT_LIMIT = 63, FLIP_RUNS = 2 };
enum { STIRRING_CHANGES = 16, LEAST_KINDS_OF_GAP = 3 };

static void add(AddressList *list, uint32_t address) {
    if (list->count < LEARN_LIST_LIMIT) {
        list->items[list->count++] = address;
    }
}

// How often a byte moved by each amount.
typedef struct {
    uint32_t moves[UINT8_MAX + 1];
    uint32_t frames;
} MoveCounts;

static MoveCounts count_moves(const TrialSeries *runs, uint32_t column) {
    MoveCounts counts = {0};
    for (uint32_t trial = 0; trial < runs->count; trial++) {
        for (uint32_t frame = 1; frame < runs->frames; frame++) {
            counts.moves[(uint8_t)series_move(runs, trial, frame, column)]++;
            counts.frames++;
        }
    }
    return counts;
}

// It may stand still in lag frames and pauses, and start again at 10 or 60, but it never turns round.
static bool counts_frames(const MoveCounts *counts) {
    const uint32_t up = counts->moves[1];
    const uint32_t down = counts->moves[UINT8_MAX];
    return MAX(up, down) * 4 >= counts->frames * 3 && MIN(up, down) * 100 <= counts->frames;
}

static bool jumps_about(const MoveCounts *counts) {
    uint32_t kinds = 0;
    uint32_t far = 0;
    for (int move = 1; move <= UINT8_MAX; move++) {
        kinds += counts->moves[move] > 0;
        far += abs((int8_t)move) >= FAR ? counts->moves[move] : 0;
    }
    return kinds >= LEAST_KINDS_OF_MOVE && far * 2 >= counts->frames - counts->moves[0];
}

// A fraction of a pixel jumps about too, but carries a small change along as it is. A generator soon stirs
// it.
static bool stirs(const TrialSeries *flips, uint32_t column) {
    bool seen[UINT8_MAX + 1] = {0};
    uint32_t kinds = 0;
    for (uint32_t frame = 1, changes = 0; frame < flips->frames && changes < STIRRING_CHANGES; frame++) {
        const uint8_t gap =
            series_byte(flips, column + 1, frame, column) - series_byte(flips, 0, frame, column);
        changes += series_move(flips, 0, frame, column) != 0;
        kinds += abs((int8_t)gap) >= FAR && !seen[gap];
        seen[gap] = true;
    }
    return kinds >= LEAST_KINDS_OF_GAP;
}

static bool find_generators(Learner *learner, const TrialSeries *runs, RowList suspects) {
    TrialSeries flips;
    if (!series_open(&flips, &learner->runner, suspects.count + 1, runs->frames, suspects)) {
        return false;
    }
    uint32_t votes[SUSPECT_LIMIT] = {0};
    for (const TrialRun *run = runs->trials; run < runs->trials + FLIP_RUNS; run++) {
        for (uint32_t i = 0; i < flips.count; i++) {
            flips.trials[i].from = run->from;
            flips.trials[i].inputs = run->inputs;
            flips.trials[i].row = i > 0 ? suspects.items[i - 1] : 0;
            flips.trials[i].poke = i > 0;
        }
        series_play(&flips, &learner->runner);
        for (uint32_t i = 0; i < suspects.count; i++) {
            votes[i] += stirs(&flips, i);
        }
    }
    for (uint32_t i = 0; i < suspects.count; i++) {
        if (votes[i] == FLIP_RUNS) {
            add(&learner->findings->random, trials_address(&learner->runner, suspects.items[i]));
        }
    }
    return true;
}

bool learner_find_clocks(Learner *learner) {
    const bool slow = learner->runner.traits.slow;
    TrialSeries runs;
    if (!series_open(&runs, &learner->runner, slow ? FLIP_RUNS : 8, slow ? 64 : 320, learner->live)) {
        return false;
    }
    for (uint32_t i = 0; i < runs.count; i++) {
        runs.trials[i].from = learner->starts[i];
        trials_random_inputs(&learner->runner, series_script(&runs, i), runs.frames);
    }
    series_play(&runs, &learner->runner);
    uint32_t rows[SUSPECT_LIMIT];
    RowList suspects = {rows, 0};
    for (uint32_t column = 0; column < learner->live.count; column++) {
        const MoveCounts counts = count_moves(&runs, column);
        if (counts_frames(&counts)) {
            add(&learner->findings->counters, trials_address(&learner->runner, learner->live.items[column]));
        } else if (jumps_about(&counts) && suspects.count < SUSPECT_LIMIT) {
            rows[suspects.count++] = learner->live.items[column];
        }
    }
    return suspects.count == 0 || find_generators(learner, &runs, suspects);
}
