#include "search/learn/coordinate.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

enum { SCROLL_RUNS = 16, SCROLL_FRAMES = 240, LEAST_SCROLLING = 32, NUMBER_SIZE = 44 };

// A number in memory, of one byte or two.
typedef struct {
    int32_t low;  // rows
    int32_t high; // may be NO_ROW
    bool is_signed;
    uint32_t column; // of the low byte, among the live rows
} GameNumber;

// Whether `high` moves by one just when `low` wraps, in most of enough cases. A move beyond `reach` may be a
// jump, and proves nothing. Bytes that lie side by side need less proof.
static bool carries(const TrialSeries *series, uint32_t low, uint32_t high, int reach) {
    uint32_t agreed = 0;
    uint32_t disagreed = 0;
    for (uint32_t trial = 0; trial < series->count; trial++) {
        for (uint32_t frame = 1; frame < series->frames; frame++) {
            const int sum =
                series_byte(series, trial, frame - 1, low) + series_move(series, trial, frame, low);
            const int carry = (sum > UINT8_MAX) - (sum < 0);
            const int move = series_move(series, trial, frame, high);
            agreed += carry != 0 && move == carry && abs(series_move(series, trial, frame, low)) <= reach;
            disagreed += move != carry;
        }
    }
    const bool beside = series->watched.items[low] - series->watched.items[high] + 1 <= 2;
    return beside ? agreed >= 2 && agreed >= disagreed : agreed >= 3 && agreed >= 4 * disagreed;
}

// A high byte may have stood still so far. So the number is put at the edge, and its neighbours watched while
// the same trials are played again. A copy, which loses that change, gets no high byte.
static bool find_high(TrialRunner *runner, const TrialSeries *played, int reach, GameNumber *number) {
    enum { WATCHED = 129, EDGE = 4 };
    const uint32_t row = (uint32_t)number->low;
    uint32_t rows[WATCHED];
    for (uint32_t i = 0; i < WATCHED; i++) {
        const int32_t near = trials_neighbour(runner, row, i);
        rows[i] = near == NO_ROW ? row : (uint32_t)near;
    }
    TrialSeries edges;
    if (!series_open(&edges, runner, played->count, played->frames, (RowList){rows, WATCHED})) {
        return false;
    }
    for (uint32_t i = 0; i < edges.count; i++) {
        TrialRun *trial = &edges.trials[i];
        trial->from = played->trials[i].from;
        trial->inputs = played->trials[i].inputs;
        trial->row = row;
        trial->poke = (uint8_t)((i % 2 ? EDGE : -EDGE) - trial->from[row]);
    }
    series_play(&edges, runner);
    uint32_t held = 0;
    for (uint32_t i = 0; i < edges.count; i++) {
        held += series_byte(&edges, i, 2, 0) != series_byte(played, i, 2, number->column);
    }
    for (uint32_t i = 1; i < WATCHED && number->high == NO_ROW && held * 4 >= edges.count; i++) {
        number->high = rows[i] != row && carries(&edges, 0, i, reach) ? (int32_t)rows[i] : NO_ROW;
    }
    return true;
}

// An offset starts near 0 and goes to both sides. A place on a screen that wraps round does not start there.
static bool wraps(const TrialSeries *walks, uint32_t column) {
    uint32_t near_zero = 0;
    uint32_t crossings = 0;
    for (uint32_t trial = 0; trial < walks->count; trial++) {
        for (uint32_t frame = 1; frame < walks->frames; frame++) {
            const uint8_t now = series_byte(walks, trial, frame, column);
            const uint8_t before = series_byte(walks, trial, frame - 1, column);
            near_zero += abs((int8_t)now) < 2 * SMALL_MOVE;
            crossings += abs(now - before) > UINT8_MAX - SMALL_MOVE;
        }
    }
    return abs((int8_t)series_byte(walks, 0, 0, column)) <= TILE && crossings > 0 &&
           near_zero * 10 >= walks->count * (walks->frames - 1) * 9;
}

// Whether a byte is what the screen is scrolled by, while the coordinate, which is then only a place on the
// screen, does not move with it.
static bool is_camera(const TrialSeries *runs, uint32_t column, uint32_t coordinate, uint32_t scroll) {
    uint32_t scrolling = 0;
    uint32_t matched = 0;
    uint32_t apart = 0;
    for (uint32_t trial = 0; trial < runs->count; trial++) {
        for (uint32_t frame = 1; frame < runs->frames; frame++) {
            const uint8_t shown = series_byte(runs, trial, frame, scroll);
            const int move = series_move(runs, trial, frame, scroll);
            scrolling += move != 0;
            matched += move != 0 && series_move(runs, trial, frame, coordinate) * move <= 0 &&
                       (series_byte(runs, trial, frame, column) == shown ||
                        series_byte(runs, trial, frame - 1, column) == shown);
            apart += series_gap(runs, trial, 0, frame, scroll) != 0;
        }
    }
    // A screen that scrolls by itself says nothing of where the player has gone.
    return scrolling >= LEAST_SCROLLING && matched * 4 >= scrolling * 3 && apart * 4 >= scrolling;
}

// Long runs of random play. For x they keep to one direction, to come to where the screen scrolls.
static bool run_far(const Walks *walks, uint32_t axis, TrialSeries *runs) {
    if (!series_open(runs, walks->runner, SCROLL_RUNS, SCROLL_FRAMES, walks->series.watched)) {
        return false;
    }
    runs->watched.count = walks_sprite_column(walks, runs, 0);
    for (uint32_t i = 0; i < runs->count; i++) {
        Input *script = series_script(runs, i);
        runs->trials[i].from = walks->starts[0];
        trials_random_inputs(walks->runner, script, runs->frames);
        for (uint32_t frame = 0; axis == 0 && frame < runs->frames; frame++) {
            script[frame] = (script[frame] & ~PAD_DIRECTIONS) | (i % 4 ? PAD_RIGHT : PAD_LEFT);
        }
    }
    series_play(runs, walks->runner);
    return true;
}

static bool find_camera(const Walks *walks, uint32_t coordinate, uint32_t axis, GameNumber *camera) {
    TrialSeries runs;
    if (!run_far(walks, axis, &runs)) {
        return false;
    }
    // There may be copies. The game's own has a high byte.
    for (uint32_t column = 0; column < walks->live.count && camera->high == NO_ROW; column++) {
        if (is_camera(&runs, column, coordinate, walks->live.count + axis)) {
            camera->low = (int32_t)walks->live.items[column];
            camera->column = column;
            if (!find_high(walks->runner, &runs, SMALL_MOVE, camera)) {
                return false;
            }
        }
    }
    return true;
}

static void write_number(const TrialRunner *runner, GameNumber number, char *text) {
    const char sign = number.is_signed ? 's' : 'u';
    const uint32_t low = trials_address(runner, (uint32_t)number.low);
    const uint32_t high = trials_address(runner, (uint32_t)number.high);
    if (number.high == NO_ROW) {
        snprintf(text, NUMBER_SIZE, "%c8[$%02X]", sign, low);
    } else if (high == low + 1 || high == low - 1) {
        snprintf(text, NUMBER_SIZE, "%c16%s[$%02X]", sign, high < low ? "be" : "", MIN(low, high));
    } else {
        snprintf(text, NUMBER_SIZE, "%c8[$%02X] * 256 + u8[$%02X]", sign, high, low);
    }
}

// The byte under a count of tiles that carries into it, or NO_ROW.
static int32_t find_fraction(const Walks *walks, uint32_t column) {
    for (uint32_t low = 0; low < walks->live.count; low++) {
        if (carries(&walks->series, low, column, INT8_MAX)) {
            return (int32_t)walks->live.items[low];
        }
    }
    return NO_ROW;
}

static bool find_bytes(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                       GameNumber *place, GameNumber *camera) {
    const uint32_t column = candidate->column;
    const bool counts_tiles = candidate->pixels[axis] >= TILE / 2;
    const int32_t fraction = counts_tiles ? find_fraction(walks, column) : NO_ROW;
    if (fraction != NO_ROW) {
        *place = (GameNumber){.low = fraction, .high = place->low};
        return true;
    }
    if (!find_high(walks->runner, &walks->series, TILE, place)) {
        return false;
    }
    // Screens are few, so a count of them that looks large is one that has gone below 0.
    place->is_signed = place->high != NO_ROW || wraps(&walks->series, column);
    return place->is_signed || counts_tiles || axis >= walks->runner->traits.scroll.count ||
           find_camera(walks, column, axis, camera);
}

bool coordinate_complete(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                         FoundCoordinate *found) {
    found->row = (int32_t)candidate->row;
    GameNumber place = {.low = found->row, .high = NO_ROW, .column = candidate->column};
    GameNumber camera = {.low = NO_ROW, .high = NO_ROW};
    if (candidate->column < walks->live.count && !find_bytes(walks, candidate, axis, &place, &camera)) {
        return false;
    }
    char parts[2][NUMBER_SIZE] = {0};
    write_number(walks->runner, place, parts[0]);
    if (camera.low != NO_ROW) {
        write_number(walks->runner, camera, parts[1]);
    }
    snprintf(found->text, sizeof found->text, "%s%s%s", parts[0], camera.low != NO_ROW ? " + " : "",
             parts[1]);
    return true;
}
