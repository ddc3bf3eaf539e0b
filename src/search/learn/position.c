// Finds the player's x and y. A coordinate is a byte that the pad steers, that moves in small steps, that
// keeps a change made to it, and that moves sprites along one axis when it is changed.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/state.h"
#include "search/learn/study.h"

enum { AXES = 2, CANDIDATE_LIMIT = 96, NUDGE_FRAMES = 6, NUDGE = 2, LIBRETRO_CANDIDATES = 24, BESIDE = 4 };
enum { OAM_SIZE = 256, SPRITE_SIZE = 4, SPRITE_Y = 0, SPRITE_X = 3, HIDDEN_Y = 0xEF };

#define LEAST_MERIT 0.01
#define LEAST_PROMISE 0.25
#define COARSE_SHARE 0.25

// Each measure runs from 0 to 1.
typedef struct {
    uint32_t column;
    double steered; // other inputs give other values
    double smooth;
    double varied;
    double leans[AXES]; // it goes one way with Right or Down, and the other with Left or Up
    double holds;       // a change to it lasts
    double shows[AXES]; // a change to it moves sprites that way, and they do not drift further
    double coarse;      // ...by a tile or more for each step
} Candidate;

// Random play from the bases, two trials from each in turn.
static bool take_walks(Study *study, Series *walks) {
    if (!study_series(walks, study, (study->lab.spec->libretro ? 2 : 8) * study->base_count, STUDY_FRAMES,
                      study->live)) {
        return false;
    }
    for (uint32_t i = 0; i < walks->count; i++) {
        walks->trials[i].from = study->bases[i / 2 % study->base_count];
        lab_script(&study->lab, series_script(walks, i), STUDY_FRAMES);
    }
    series_play(walks, study);
    return true;
}

static void measure_walks(Candidate *candidate, const Series *walks) {
    const uint32_t column = candidate->column;
    bool seen[256] = {0};
    uint32_t values = 0;
    uint32_t apart = 0;
    uint32_t moves = 0;
    uint32_t small = 0;
    for (uint32_t trial = 0; trial < walks->count; trial++) {
        for (uint32_t frame = 1; frame < walks->frames; frame++) {
            const uint8_t value = series_byte(walks, trial, frame, column);
            const int move = series_move(walks, trial, frame, column);
            values += !seen[value];
            seen[value] = true;
            apart += value != series_byte(walks, trial ^ 1, frame, column);
            moves += move != 0;
            small += move != 0 && abs(move) <= SMALL_MOVE;
        }
    }
    candidate->steered = sqrt((double)apart / (walks->count * (walks->frames - 1)));
    candidate->smooth = pow((double)small / MAX(moves, 1), 2);
    candidate->varied = 1 - 2.0 / (MAX(values, 1) + 1);
}

// A jump, as from one edge of the screen to the other, does not count.
static int travel(const Series *series, uint32_t trial, uint32_t column) {
    int sum = 0;
    for (uint32_t frame = 1; frame < series->frames; frame++) {
        const int move = series_move(series, trial, frame, column);
        sum += abs(move) <= SMALL_MOVE ? move : 0;
    }
    return sum;
}

// A direction is held and then let go, so that speeds have died away by the end.
static bool measure_leans(Study *study, Candidate *candidates, uint32_t axis) {
    static const Input ways[AXES][2] = {{NES_LEFT, NES_RIGHT}, {NES_UP, NES_DOWN}};
    Series series;
    if (!study_series(&series, study, 2 * study->base_count, STUDY_FRAMES, study->live)) {
        return false;
    }
    for (uint32_t trial = 0; trial < series.count; trial++) {
        series.trials[trial].from = study->bases[trial / 2];
        for (uint32_t frame = 2; frame < STUDY_FRAMES / 2; frame++) {
            series_script(&series, trial)[frame] = ways[axis][trial % 2];
        }
    }
    series_play(&series, study);
    for (uint32_t column = 0; column < study->live.count; column++) {
        int votes = 0;
        for (uint32_t trial = 0; trial < series.count; trial += 2) {
            const int gap = travel(&series, trial + 1, column) - travel(&series, trial, column);
            votes += (gap > 0) - (gap < 0);
        }
        candidates[column].leans[axis] = (votes < 0 ? -0.5 : 1) * votes / study->base_count;
    }
    return true;
}

static double promise(const Candidate *candidate) {
    return candidate->steered * candidate->smooth * candidate->varied *
           (1 + MAX(candidate->leans[0], candidate->leans[1]));
}

static int by_promise(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    if (promise(a) != promise(b)) {
        return promise(a) > promise(b) ? -1 : 1;
    }
    return a->column < b->column ? -1 : 1;
}

// The largest move along the axis alone of any sprite, from trial 0 to another.
static int sprite_shift(const Series *nudges, uint32_t trial, uint32_t frame, uint32_t oam, uint32_t axis) {
    int largest = 0;
    for (uint32_t at = oam; at < nudges->watched.count; at += SPRITE_SIZE) {
        int gaps[SPRITE_SIZE];
        for (uint32_t i = 0; i < SPRITE_SIZE; i++) {
            gaps[i] = abs(
                (int8_t)(series_byte(nudges, trial, frame, at + i) - series_byte(nudges, 0, frame, at + i)));
        }
        const bool visible = MAX(series_byte(nudges, trial, frame, at + SPRITE_Y),
                                 series_byte(nudges, 0, frame, at + SPRITE_Y)) < HIDDEN_Y;
        const int along = gaps[axis == 0 ? SPRITE_X : SPRITE_Y];
        const int across = gaps[axis == 0 ? SPRITE_Y : SPRITE_X];
        if (visible && gaps[1] == 0 && across * 4 <= along) {
            largest = MAX(largest, along);
        }
    }
    return largest;
}

static void weigh_nudge(Candidate *candidate, const Series *nudges, uint32_t index, double share) {
    const uint32_t trial = index + 1;
    const uint32_t oam = nudges->count - 1;
    const uint32_t last = NUDGE_FRAMES - 1;
    const uint8_t left = series_byte(nudges, trial, last, index) - series_byte(nudges, 0, last, index);
    candidate->holds += left == nudges->trials[trial].nudge ? share : left != 0 ? share / 4 : 0;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        const int early = sprite_shift(nudges, trial, last / 2, oam, axis);
        const int late = sprite_shift(nudges, trial, last, oam, axis);
        candidate->shows[axis] += MIN(early, late) < NUDGE ? 0 : early == late ? share : share / 3;
        candidate->coarse += MIN(early, late) >= NUDGE * TILE ? share : 0;
    }
}

static bool measure_nudges(Study *study, Candidate *candidates, uint32_t count) {
    uint32_t rows[CANDIDATE_LIMIT + OAM_SIZE];
    Rows watched = {rows, count + (study->lab.spec->libretro ? 0 : OAM_SIZE)};
    for (uint32_t i = 0; i < watched.count; i++) {
        rows[i] = i < count ? study->live.items[candidates[i].column] : ROW_OAM + i - count;
    }
    Series nudges;
    if (!study_series(&nudges, study, count + 1, NUDGE_FRAMES, watched)) {
        return false;
    }
    for (uint32_t base = 0; base < study->base_count; base++) {
        nudges.trials[0].from = study->bases[base];
        for (uint32_t i = 0; i < count; i++) {
            Trial *trial = &nudges.trials[i + 1];
            trial->from = study->bases[base];
            trial->row = rows[i];
            trial->nudge = (uint8_t)(base % 2 ? NUDGE : -NUDGE);
        }
        series_play(&nudges, study);
        for (uint32_t i = 0; i < count; i++) {
            weigh_nudge(&candidates[i], &nudges, i, 1.0 / study->base_count);
        }
    }
    return true;
}

static double merit(const Candidate *candidate, uint32_t axis) {
    const double shows = MAX(candidate->shows[axis] - candidate->shows[!axis] / 2, 0);
    const double leans = MAX(candidate->leans[axis] - candidate->leans[!axis] / 2, 0);
    return candidate->steered * candidate->smooth * candidate->varied * (0.1 + candidate->holds) *
           (shows + leans / 4 + shows * leans);
}

static const Candidate *choose(const Candidate *candidates, uint32_t count, uint32_t axis,
                               const Candidate *except) {
    const Candidate *best = NULL;
    for (const Candidate *next = candidates; next < candidates + count; next++) {
        if (next != except && merit(next, axis) > merit(next, !axis) &&
            merit(next, axis) > (best ? merit(best, axis) : LEAST_MERIT)) {
            best = next;
        }
    }
    return best;
}

// With no sprites to watch, a y that only jumping changes has just its place beside x to speak for it.
static const Candidate *choose_beside(const Study *study, const Candidate *candidates, uint32_t count,
                                      const Coordinate *x) {
    const Candidate *best = NULL;
    int64_t nearest = BESIDE + 1;
    for (const Candidate *next = candidates; next < candidates + count; next++) {
        const int64_t gap = llabs(study_address(study, study->live.items[next->column]) - x->address);
        if (gap > 0 && gap < nearest && next->leans[0] < 0.5 && promise(next) >= LEAST_PROMISE) {
            best = next;
            nearest = gap;
        }
    }
    return best;
}

static bool settle_axis(Study *study, const Series *walks, const Candidate *candidates, uint32_t count,
                        uint32_t axis) {
    Coordinate *axes = study->lesson->axes;
    const Candidate *best = choose(candidates, count, axis, NULL);
    const Candidate *second = choose(candidates, count, axis, best);
    if (best && second && merit(second, axis) * 2 >= merit(best, axis)) {
        axes[axis].runner_up = study_address(study, study->live.items[second->column]);
    }
    if (!best && axis == 1 && study->lab.spec->libretro && axes[0].address != NO_ADDRESS) {
        best = choose_beside(study, candidates, count, &axes[0]);
    }
    return !best || study_coordinate(study, walks, best->column, best->coarse >= COARSE_SHARE, &axes[axis]);
}

bool study_position(Study *study) {
    Series walks;
    Candidate *candidates = lab_new(&study->lab, study->live.count, sizeof *candidates);
    if (!candidates || !take_walks(study, &walks) || !measure_leans(study, candidates, 0) ||
        !measure_leans(study, candidates, 1)) {
        return false;
    }
    for (uint32_t column = 0; column < study->live.count; column++) {
        candidates[column].column = column;
        measure_walks(&candidates[column], &walks);
    }
    qsort(candidates, study->live.count, sizeof *candidates, by_promise);
    const uint32_t most = study->lab.spec->libretro ? LIBRETRO_CANDIDATES : CANDIDATE_LIMIT;
    uint32_t count = 0;
    while (count < MIN(study->live.count, most) && promise(&candidates[count]) > 0) {
        count++;
    }
    return measure_nudges(study, candidates, count) && settle_axis(study, &walks, candidates, count, 0) &&
           settle_axis(study, &walks, candidates, count, 1) && study_camera(study);
}
