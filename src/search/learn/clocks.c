// Frame counters and random number generators.
#include <stdlib.h>

#include "search/learn/study.h"

enum { FAR = 24, LEAST_KINDS_OF_MOVE = 8, FLIP_BASES = 4 };

static void add(Addresses *list, uint32_t address) {
    if (list->count < LEARN_LIST_LIMIT) {
        list->items[list->count++] = address;
    }
}

// How often a byte moved by each amount.
typedef struct {
    uint32_t moves[256];
    uint32_t frames;
} Habits;

static Habits habits_of(const Series *walks, uint32_t column) {
    Habits habits = {0};
    for (uint32_t trial = 0; trial < walks->count; trial++) {
        for (uint32_t frame = 1; frame < walks->frames; frame++) {
            habits.moves[(uint8_t)series_move(walks, trial, frame, column)]++;
            habits.frames++;
        }
    }
    return habits;
}

// It may skip lag frames, and start again after a second.
static bool counts_frames(const Habits *habits) {
    return habits->moves[1] * 10 >= habits->frames * 9 || habits->moves[UINT8_MAX] * 10 >= habits->frames * 9;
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

// A fraction of a pixel jumps about too, but carries a small change along as it is. A generator stirs it.
static bool stirs(const Series *flips, uint32_t column) {
    uint32_t stirred = 0;
    for (uint32_t trial = 0; trial < flips->count; trial += 2) {
        bool seen[256] = {0};
        uint32_t kinds = 0;
        for (uint32_t frame = 0; frame < flips->frames; frame++) {
            const uint8_t gap =
                series_byte(flips, trial + 1, frame, column) - series_byte(flips, trial, frame, column);
            kinds += abs((int8_t)gap) >= FAR && !seen[gap];
            seen[gap] = true;
        }
        stirred += kinds > 0;
    }
    return stirred * 2 >= FLIP_BASES;
}

bool study_clocks(Study *study, const Series *walks) {
    Series flips;
    if (!series_new(&flips, study, 2 * FLIP_BASES, STUDY_FRAMES, study->live)) {
        return false;
    }
    for (uint32_t column = 0; column < study->live.count; column++) {
        const Habits habits = habits_of(walks, column);
        if (counts_frames(&habits)) {
            add(&study->lesson->counters, study_address(study, column));
        } else if (jumps_about(&habits) && study->lesson->random.count < LEARN_LIST_LIMIT) {
            for (uint32_t i = 0; i < flips.count; i++) {
                const Trial *walk = &walks->trials[i / 2 * walks->count / FLIP_BASES];
                flips.trials[i].from = walk->from;
                flips.trials[i].inputs = walk->inputs;
                flips.trials[i].row = study->live.items[column];
                flips.trials[i].nudge = i % 2;
            }
            series_play(&flips, study);
            if (stirs(&flips, column)) {
                add(&study->lesson->random, study_address(study, column));
            }
        }
    }
    return true;
}
