// Finds the other bytes that belong to a coordinate: its high byte, its fraction, and the camera.
#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/state.h"
#include "search/learn/study.h"

enum { SCROLL_RUNS = 16, SCROLL_FRAMES = 240, LEAST_SCROLLING = 32 };

// Whether `high` moves by one just when `low` wraps, in nearly all of enough cases. A move beyond `reach` may
// be a jump, and proves nothing.
static bool carries(const Series *series, uint32_t low, uint32_t high, int reach) {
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
    return agreed >= 3 && agreed >= 4 * disagreed;
}

// A high byte may have stood still so far. So the coordinate is put at the edge, and its neighbours watched.
static bool find_high(Study *study, const Series *walks, uint32_t column, int64_t *high) {
    enum { REACH = 64, WATCHED = 2 * REACH + 1 };
    const uint32_t row = study->live.items[column];
    uint32_t rows[WATCHED];
    for (uint32_t i = 0; i < WATCHED; i++) {
        const int32_t near =
            machine_row(study->lab.machine, study_address(study, row) + (i % 2 ? (i + 1) / 2 : 0 - i / 2));
        rows[i] = near == NO_ROW ? row : (uint32_t)near;
    }
    Series edges;
    if (!study_series(&edges, study, walks->count, walks->frames, (Rows){rows, WATCHED})) {
        return false;
    }
    for (uint32_t i = 0; i < edges.count; i++) {
        Trial *trial = &edges.trials[i];
        trial->from = walks->trials[i].from;
        trial->inputs = walks->trials[i].inputs;
        trial->row = row;
        trial->nudge = (uint8_t)((i % 2 ? 4 : -4) - trial->from[row]);
    }
    series_play(&edges, study);
    for (uint32_t i = 1; i < WATCHED && *high == NO_ADDRESS; i++) {
        uint32_t address = 0;
        if (rows[i] != row && carries(&edges, 0, i, TILE) &&
            lab_address(study->lab.machine, rows[i], &address)) {
            *high = address;
        }
    }
    return true;
}

// An offset starts near 0 and goes to both sides. A place on a screen that wraps round does not start there.
static bool wraps(const Series *walks, uint32_t column) {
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

bool study_coordinate(Study *study, const Series *walks, uint32_t column, bool counts_tiles,
                      Coordinate *coordinate) {
    coordinate->address = study_address(study, study->live.items[column]);
    for (uint32_t low = 0; counts_tiles && low < study->live.count; low++) {
        if (carries(walks, low, column, INT8_MAX)) {
            coordinate->low = study_address(study, study->live.items[low]);
            return true;
        }
    }
    coordinate->is_signed = wraps(walks, column);
    return find_high(study, walks, column, &coordinate->high);
}

// Whether a byte is what the PPU is scrolled by, while x, which is the place on the screen, stands still.
static bool takes_over(const Series *runs, uint32_t column, uint32_t x, uint32_t scroll) {
    uint32_t scrolling = 0;
    uint32_t matched = 0;
    for (uint32_t trial = 0; trial < runs->count; trial++) {
        for (uint32_t frame = 1; frame < runs->frames; frame++) {
            const uint8_t shown = series_byte(runs, trial, frame, scroll);
            const bool scrolls = series_move(runs, trial, frame, scroll) > 0;
            scrolling += scrolls;
            matched += scrolls && series_move(runs, trial, frame, x) <= 0 &&
                       (series_byte(runs, trial, frame, column) == shown ||
                        series_byte(runs, trial, frame - 1, column) == shown);
        }
    }
    return scrolling >= LEAST_SCROLLING && matched * 4 >= scrolling * 3;
}

// Runs to the right, pressing other buttons at random to get over things.
static bool run_right(Study *study, Series *runs, uint32_t x_row) {
    const uint32_t count = study->live.count;
    uint32_t *rows = lab_new(&study->lab, count + 2, sizeof *rows);
    if (!rows || !study_series(runs, study, SCROLL_RUNS, SCROLL_FRAMES, (Rows){rows, count + 2})) {
        return false;
    }
    memcpy(rows, study->live.items, count * sizeof *rows);
    rows[count] = x_row;
    rows[count + 1] = ROW_SCROLL_X;
    for (uint32_t i = 0; i < runs->count; i++) {
        Input *script = series_script(runs, i);
        runs->trials[i].from = study->bases[0];
        lab_script(&study->lab, script, runs->frames);
        for (uint32_t frame = 0; frame < runs->frames; frame++) {
            script[frame] = (script[frame] & ~DIRECTIONS) | NES_RIGHT;
        }
    }
    series_play(runs, study);
    return true;
}

bool study_camera(Study *study) {
    Coordinate *x = &study->lesson->axes[0];
    if (study->lab.spec->libretro || x->address == NO_ADDRESS || x->high != NO_ADDRESS ||
        x->low != NO_ADDRESS) {
        return true;
    }
    Series runs;
    if (!run_right(study, &runs, (uint32_t)machine_row(study->lab.machine, (uint32_t)x->address))) {
        return false;
    }
    const uint32_t count = study->live.count;
    // There may be copies. The game's own has a high byte.
    for (uint32_t column = 0; column < count && x->camera_high == NO_ADDRESS; column++) {
        if (takes_over(&runs, column, count, count + 1)) {
            x->camera = study_address(study, study->live.items[column]);
            if (!find_high(study, &runs, column, &x->camera_high)) {
                return false;
            }
        }
    }
    return true;
}
