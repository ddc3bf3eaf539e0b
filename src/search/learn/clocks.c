// Frame counters and random number generators, from a few long runs of random play.
#include <stdlib.h>

#include "base/memory.h"
#include "search/learn/study.h"

enum { FAR = 24, LEAST_KINDS_OF_MOVE = 6, SUSPECT_LIMIT = 63, FLIP_RUNS = 2 };
enum { STIRRING_CHANGES = 16, LEAST_KINDS_OF_GAP = 3 };

static void add(Addresses *list, uint32_t address) {
    if (list->count < LEARN_LIST_LIMIT) {
        list->items[list->count++] = address;
    }
}

// How often a byte moved by each amount.
typedef struct {
    uint32_t moves[UINT8_MAX + 1];
    uint32_t frames;
} Habits;

static Habits habits_of(const Series *runs, uint32_t column) {
    Habits habits = {0};
    for (uint32_t trial = 0; trial < runs->count; trial++) {
        for (uint32_t frame = 1; frame < runs->frames; frame++) {
            habits.moves[(uint8_t)series_move(runs, trial, frame, column)]++;
            habits.frames++;
        }
    }
    return habits;
}

// It may stand still in lag frames and pauses, and start again at 10 or 60, but it never turns round.
static bool counts_frames(const Habits *habits) {
    const uint32_t up = habits->moves[1];
    const uint32_t down = habits->moves[UINT8_MAX];
    return MAX(up, down) * 4 >= habits->frames * 3 && MIN(up, down) * 100 <= habits->frames;
}

static bool jumps_about(const Habits *habits) {
    uint32_t kinds = 0;
    uint32_t far = 0;
    for (int move = 1; move <= UINT8_MAX; move++) {
        kinds += habits->moves[move] > 0;
        far += abs((int8_t)move) >= FAR ? habits->moves[move] : 0;
    }
    return kinds >= LEAST_KINDS_OF_MOVE && far * 2 >= habits->frames - habits->moves[0];
}

// A fraction of a pixel jumps about too, but carries a small change along as it is. A generator soon stirs
// it.
static bool stirs(const Series *flips, uint32_t column) {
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

static bool find_generators(Study *study, const Series *runs, Rows suspects) {
    Series flips;
    if (!study_series(&flips, study, suspects.count + 1, runs->frames, suspects)) {
        return false;
    }
    uint32_t votes[SUSPECT_LIMIT] = {0};
    for (const Trial *run = runs->trials; run < runs->trials + FLIP_RUNS; run++) {
        for (uint32_t i = 0; i < flips.count; i++) {
            flips.trials[i].from = run->from;
            flips.trials[i].inputs = run->inputs;
            flips.trials[i].row = i > 0 ? suspects.items[i - 1] : 0;
            flips.trials[i].nudge = i > 0;
        }
        series_play(&flips, study);
        for (uint32_t i = 0; i < suspects.count; i++) {
            votes[i] += stirs(&flips, i);
        }
    }
    for (uint32_t i = 0; i < suspects.count; i++) {
        if (votes[i] == FLIP_RUNS) {
            add(&study->lesson->random, study_address(study, suspects.items[i]));
        }
    }
    return true;
}

bool study_clocks(Study *study) {
    const bool slow = study->lab.spec->libretro;
    Series runs;
    if (!study_series(&runs, study, slow ? FLIP_RUNS : 8, slow ? 64 : 320, study->live)) {
        return false;
    }
    for (uint32_t i = 0; i < runs.count; i++) {
        runs.trials[i].from = study->bases[i];
        lab_script(&study->lab, series_script(&runs, i), runs.frames);
    }
    series_play(&runs, study);
    uint32_t rows[SUSPECT_LIMIT];
    Rows suspects = {rows, 0};
    for (uint32_t column = 0; column < study->live.count; column++) {
        const Habits habits = habits_of(&runs, column);
        if (counts_frames(&habits)) {
            add(&study->lesson->counters, study_address(study, study->live.items[column]));
        } else if (jumps_about(&habits) && suspects.count < SUSPECT_LIMIT) {
            rows[suspects.count++] = study->live.items[column];
        }
    }
    return suspects.count == 0 || find_generators(study, &runs, suspects);
}
