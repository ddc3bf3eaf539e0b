#include "search/learn/candidates.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "search/learn/sprites.h"

enum { LEAST_SHIFT = 2, POKE_FRAMES = 6, HOLD_FRAMES = 4, HOLD_STARTS = 8 };
enum { FIRST_LIMIT = 255, LAST_LIMIT = 63, SLOW_LIMIT = 24 }; // candidates; one more trial has no poke
enum { DRAWING_DELAY = 2, LOOK_EVERY = 4, LEAST_GAP = 3, LEAST_LOOKS = 8 };

static void measure_walks(CoordinateCandidate *candidate, const TrialSeries *series) {
    const uint32_t column = candidate->column;
    bool seen[UINT8_MAX + 1] = {0};
    uint32_t values = 0;
    uint32_t apart = 0;
    uint32_t moves = 0;
    uint32_t small = 0;
    for (uint32_t trial = 0; trial < series->count; trial++) {
        for (uint32_t frame = 1; frame < series->frames; frame++) {
            const uint8_t value = series_byte(series, trial, frame, column);
            const int move = series_move(series, trial, frame, column);
            values += !seen[value];
            seen[value] = true;
            apart += value != series_byte(series, trial ^ 1, frame, column);
            moves += move != 0;
            small += move != 0 && abs(move) <= SMALL_MOVE;
        }
    }
    candidate->steered = sqrt((double)apart / (series->count * (series->frames - 1)));
    candidate->smooth = pow((double)small / MAX(moves, 1), 2);
    candidate->varied = 1 - 2.0 / MAX(values, 2);
}

// A jump, as from one edge of the screen to the other, does not count.
static int travel(const TrialSeries *series, uint32_t trial, uint32_t column) {
    int sum = 0;
    for (uint32_t frame = 1; frame < series->frames; frame++) {
        const int move = series_move(series, trial, frame, column);
        sum += abs(move) <= SMALL_MOVE ? move : 0;
    }
    return sum;
}

// A direction is held and then let go, so that speeds have died away by the end.
static bool measure_leans(const Walks *walks, CoordinateCandidate *candidates, uint32_t axis) {
    static const Input ways[POSITION_AXES][2] = {{PAD_LEFT, PAD_RIGHT}, {PAD_UP, PAD_DOWN}};
    TrialSeries series;
    if (!series_open(&series, walks->runner, 2 * walks->start_count, WALK_FRAMES, walks->live)) {
        return false;
    }
    for (uint32_t trial = 0; trial < series.count; trial++) {
        series.trials[trial].from = walks->starts[trial / 2];
        for (uint32_t frame = 2; frame < WALK_FRAMES / 2; frame++) {
            series_script(&series, trial)[frame] = ways[axis][trial % 2];
        }
    }
    series_play(&series, walks->runner);
    for (uint32_t column = 0; column < walks->live.count; column++) {
        int votes = 0;
        for (uint32_t trial = 0; trial < series.count; trial += 2) {
            const int gap = travel(&series, trial + 1, column) - travel(&series, trial, column);
            votes += (gap > 0) - (gap < 0);
        }
        candidates[column].leans[axis] = (votes < 0 ? -0.5 : 1) * votes / walks->start_count;
    }
    return true;
}

static double promise(const CoordinateCandidate *candidate) {
    return candidate->steered * candidate->smooth * candidate->varied *
           (1 + MAX(candidate->leans[0], candidate->leans[1]));
}

static int by_promise(const void *left, const void *right) {
    const CoordinateCandidate *a = left;
    const CoordinateCandidate *b = right;
    if (promise(a) != promise(b)) {
        return promise(a) > promise(b) ? -1 : 1;
    }
    return a->column < b->column ? -1 : 1;
}

// Trial n pokes candidate n and watches it in column n. The last trial pokes nothing.
static bool open_pokes(const Walks *walks, CoordinateCandidates candidates, uint32_t frames,
                       TrialSeries *pokes) {
    uint32_t rows[FIRST_LIMIT];
    for (uint32_t i = 0; i < candidates.count; i++) {
        rows[i] = candidates.items[i].row;
    }
    const RowList watched = walks_with_screen(walks, (RowList){rows, candidates.count});
    return watched.items && series_open(pokes, walks->runner, candidates.count + 1, frames, watched);
}

// The large poke lifts a player from a floor that would undo a small one at once.
static void play_pokes(const Walks *walks, const TrialSeries *pokes, uint32_t start, uint32_t number) {
    static const int sizes[] = {-2, 2, -12, 2};
    const Input *inputs = series_script(&walks->series, start * walks->series.count / walks->start_count);
    for (uint32_t i = 0; i < pokes->count; i++) {
        pokes->trials[i].from = walks->starts[start];
        pokes->trials[i].inputs = inputs;
        if (i + 1 < pokes->count) {
            pokes->trials[i].row = pokes->watched.items[i];
            pokes->trials[i].poke = (uint8_t)sizes[number % COUNT_OF(sizes)];
        }
    }
    series_play(pokes, walks->runner);
}

static int poke_left(const TrialSeries *pokes, uint32_t index) {
    return series_gap(pokes, index, pokes->count - 1, pokes->frames - 1, index);
}

// The copies that a game draws from look just like a position, but it overwrites them. So only those bytes
// are kept in which a change lasts, and with `shown`, in which it also changes a sprite.
static bool drop_copies(const Walks *walks, bool shown, CoordinateCandidates *candidates) {
    TrialSeries pokes;
    bool lasts[FIRST_LIMIT] = {0};
    if (!open_pokes(walks, *candidates, HOLD_FRAMES, &pokes)) {
        return false;
    }
    const uint32_t sprites = walks_sprite_column(walks, &pokes, 0);
    const uint8_t *unchanged = series_bytes(&pokes, candidates->count, HOLD_FRAMES - 1) + sprites;
    const uint32_t starts = MIN(HOLD_STARTS, walks->start_count);
    for (uint32_t n = 0; n < starts; n++) {
        play_pokes(walks, &pokes, n * walks->start_count / starts, n);
        for (uint32_t i = 0; i < candidates->count; i++) {
            const uint8_t *drawn = series_bytes(&pokes, i, HOLD_FRAMES - 1) + sprites;
            lasts[i] |= poke_left(&pokes, i) != 0 &&
                        (!shown || memcmp(drawn, unchanged, pokes.watched.count - sprites) != 0);
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < candidates->count && kept < LAST_LIMIT; i++) {
        if (lasts[i]) {
            candidates->items[kept++] = candidates->items[i];
        }
    }
    candidates->count = kept;
    return true;
}

static const uint8_t *sprites_of(const Walks *walks, const TrialSeries *series, uint32_t trial,
                                 uint32_t frame) {
    return series_bytes(series, trial, frame) + walks_sprite_column(walks, series, 0);
}

static SpriteShift shift_by_poke(const Walks *walks, const TrialSeries *pokes, uint32_t index,
                                 uint32_t frame) {
    return sprites_shift(&walks->runner->traits.sprites, sprites_of(walks, pokes, pokes->count - 1, frame),
                         sprites_of(walks, pokes, index, frame));
}

typedef uint8_t ShiftCounts[POSITION_AXES][INT8_MAX + 2];

static void weigh_poke(const Walks *walks, CoordinateCandidate *candidate, const TrialSeries *pokes,
                       uint32_t index, uint32_t start, ShiftCounts counts) {
    const double share = 1.0 / walks->start_count;
    const int poke = byte_gap(pokes->trials[index].poke, 0);
    const int left = poke_left(pokes, index);
    candidate->holds += abs(left - poke) * 2 < abs(poke) ? share : left != 0 ? share / 4 : 0;
    const SpriteShift first = shift_by_poke(walks, pokes, index, DRAWING_DELAY);
    const SpriteShift last = shift_by_poke(walks, pokes, index, POKE_FRAMES - 1);
    for (uint32_t axis = 0; axis < POSITION_AXES; axis++) {
        const int early = first.pixels[axis];
        const int late = last.pixels[axis];
        candidate->sprites[axis][start] = first.sprites[axis];
        const int pixels = (MAX(early, late) + abs(poke) / 2) / abs(poke);
        if (MIN(early, late) >= LEAST_SHIFT && pixels > 0) {
            candidate->shows[axis] += abs(late - early) * 2 < abs(poke) ? share : share / 3;
            if (++counts[axis][pixels] > counts[axis][candidate->pixels[axis]]) {
                candidate->pixels[axis] = pixels;
            }
        }
    }
}

static bool drives_another(CoordinateCandidates candidates, const TrialSeries *pokes, uint32_t index) {
    bool drives = false;
    for (uint32_t i = 0; i < candidates.count; i++) {
        const double *leans = candidates.items[i].leans;
        bool grows = i != index && MAX(leans[0], leans[1]) >= 0.5;
        for (uint32_t frame = 1; grows && frame < POKE_FRAMES; frame += 2) {
            grows = abs(series_gap(pokes, index, candidates.count, frame, i)) >
                    abs(frame > 1 ? series_gap(pokes, index, candidates.count, frame - 2, i) : 0);
        }
        drives |= grows;
    }
    return drives;
}

static bool measure_pokes(const Walks *walks, CoordinateCandidates candidates) {
    TrialSeries pokes;
    ShiftCounts *counts = trials_alloc(walks->runner, candidates.count, sizeof *counts);
    if (!counts || !open_pokes(walks, candidates, POKE_FRAMES, &pokes)) {
        return false;
    }
    for (uint32_t start = 0; start < walks->start_count; start++) {
        play_pokes(walks, &pokes, start, start);
        for (uint32_t i = 0; i < candidates.count; i++) {
            weigh_poke(walks, &candidates.items[i], &pokes, i, start, counts[i]);
            candidates.items[i].drives +=
                drives_another(candidates, &pokes, i) ? 1.0 / walks->start_count : 0;
        }
    }
    return true;
}

// Whether `seen` pixels are what the byte says lies between a pair of walks, now or a moment ago.
static bool matches_gap(const TrialSeries *series, uint32_t trial, uint32_t frame, uint32_t column,
                        int pixels, int seen) {
    bool matches = false;
    for (uint32_t delay = 0; delay <= DRAWING_DELAY; delay++) {
        matches |=
            abs((int8_t)(series_gap(series, trial, trial + 1, frame - delay, column) * pixels - seen)) <
            pixels;
    }
    return matches && seen != 0;
}

// The check by playing. A speed, or a byte that the game no longer uses, fails it.
static void measure_following(const Walks *walks, CoordinateCandidate *candidate, uint32_t axis) {
    const TrialSeries *series = &walks->series;
    const MachineTraits *traits = &walks->runner->traits;
    const uint32_t column = candidate->column;
    const int pixels = candidate->pixels[axis];
    uint32_t looks = 0;
    uint32_t followed = 0;
    uint32_t scrolled = 0;
    for (uint32_t trial = 0; trial < series->count; trial += 2) {
        for (uint32_t frame = LOOK_EVERY - 1; frame < series->frames; frame += LOOK_EVERY) {
            if (abs(series_gap(series, trial, trial + 1, frame, column) * pixels) < LEAST_GAP) {
                continue;
            }
            const int scroll =
                axis < traits->scroll.count
                    ? series_gap(series, trial, trial + 1, frame, walks_scroll_column(walks, series, axis))
                    : 0;
            bool follows = false;
            const SpriteTable *table = &traits->sprites;
            for (uint32_t at = 0; at < table->count * table->size && !follows; at += table->size) {
                int gaps[POSITION_AXES];
                follows = sprites_gaps(table, sprites_of(walks, series, trial, frame) + at,
                                       sprites_of(walks, series, trial + 1, frame) + at, gaps) &&
                          (matches_gap(series, trial, frame, column, pixels, gaps[axis]) ||
                           matches_gap(series, trial, frame, column, pixels, gaps[axis] + scroll));
            }
            looks++;
            followed += follows;
            scrolled += matches_gap(series, trial, frame, column, pixels, scroll);
        }
    }
    candidate->follows[axis] = (double)followed / MAX(looks, LEAST_LOOKS);
    candidate->scrolls[axis] = (double)scrolled / MAX(looks, LEAST_LOOKS);
}

bool candidates_measure(const Walks *walks, CoordinateCandidates *candidates) {
    CoordinateCandidate *items = trials_alloc(walks->runner, walks->live.count, sizeof *items);
    if (!items || !measure_leans(walks, items, 0) || !measure_leans(walks, items, 1)) {
        return false;
    }
    for (uint32_t column = 0; column < walks->live.count; column++) {
        items[column].row = walks->live.items[column];
        items[column].column = column;
        measure_walks(&items[column], &walks->series);
    }
    qsort(items, walks->live.count, sizeof *items, by_promise);
    const uint32_t most = walks->runner->traits.slow ? SLOW_LIMIT : FIRST_LIMIT;
    *candidates = (CoordinateCandidates){items, 0};
    while (candidates->count < MIN(walks->live.count, most) && promise(&items[candidates->count]) > 0) {
        candidates->count++;
    }
    if (!drop_copies(walks, false, candidates) || !measure_pokes(walks, *candidates)) {
        return false;
    }
    for (uint32_t i = 0; i < candidates->count; i++) {
        for (uint32_t axis = 0; axis < POSITION_AXES; axis++) {
            measure_following(walks, &items[i], axis);
        }
    }
    return true;
}

bool candidates_measure_near(const Walks *walks, uint32_t row, CoordinateCandidates *candidates) {
    TrialRunner *runner = walks->runner;
    *candidates = (CoordinateCandidates){trials_alloc(runner, FIRST_LIMIT, sizeof *candidates->items), 0};
    for (uint32_t i = 1; candidates->items && i <= FIRST_LIMIT; i++) {
        const int32_t near = trials_neighbour(runner, row, i);
        uint32_t column = 0;
        while (column < walks->live.count && walks->live.items[column] != (uint32_t)near) {
            column++;
        }
        if (near != NO_ROW) {
            candidates->items[candidates->count++] =
                (CoordinateCandidate){.row = (uint32_t)near, .column = column};
        }
    }
    return candidates->items && drop_copies(walks, true, candidates) && measure_pokes(walks, *candidates);
}
