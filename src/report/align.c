// Dynamic time warping in a band around the leads that are likely. Movies too long for that are compared at
// every second frame, or third, and so on.
#include "report/align.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SLACK = 120, CELL_LIMIT = 1 << 26 };
// Costs, where being one frame's move apart costs about SPEED_COST.
enum { SPEED_COST = 8, FAR_COST = 256, INPUT_COST = 1, SHIFT_COST = 24 };
enum { FROM_BOTH, FROM_ROUTE, FROM_OLD };

#define UNREACHED (INT64_MAX / 2)

// Cell (row, column) pairs step `row` of the route with step `row + lowest + column` of the old one.
typedef struct {
    const ReportTrack *route;
    const ReportTrack *old;
    size_t first;
    int64_t speed;
    int64_t stride;
    int64_t rows;
    int64_t old_rows;
    int64_t lowest;
    int64_t columns;
    uint8_t *ways;
} TimeWarp;

static void choose_band(TimeWarp *warp) {
    do {
        warp->stride++;
        warp->rows = (int64_t)(warp->route->run.frames - warp->first - 1) / warp->stride + 1;
        warp->old_rows = (int64_t)(warp->old->run.frames - warp->first - 1) / warp->stride + 1;
        warp->lowest = MIN(warp->old_rows - warp->rows, 0) - SLACK;
        warp->columns = llabs(warp->old_rows - warp->rows) + 2 * SLACK + 1;
    } while (warp->rows * warp->columns > CELL_LIMIT);
}

static int64_t mismatch(const TimeWarp *warp, int64_t row, int64_t old_row) {
    const size_t frame = warp->first + (size_t)(row * warp->stride);
    const size_t old_frame = warp->first + (size_t)(old_row * warp->stride);
    const int64_t apart =
        place_distance(warp->route->places[frame], warp->old->places[old_frame]) * SPEED_COST;
    return (apart >= FAR_COST * warp->speed ? FAR_COST : (int64_t)((double)apart / (double)warp->speed)) +
           (warp->route->run.inputs[frame] != warp->old->run.inputs[old_frame] ? INPUT_COST : 0);
}

// `costs` has a spare cell at each end, and turns from the row before into this one.
static void fill_row(const TimeWarp *warp, int64_t row, int64_t *costs) {
    for (int64_t column = 0; column < warp->columns; column++) {
        const int64_t old_row = row + warp->lowest + column;
        if (old_row < 0 || old_row >= warp->old_rows) {
            costs[column] = UNREACHED;
            continue;
        }
        const int64_t both = row == 0 && old_row == 0 ? 0 : costs[column];
        const int64_t route = costs[column + 1] + SHIFT_COST;
        const int64_t old = costs[column - 1] + SHIFT_COST;
        const int64_t least = MIN(both, MIN(route, old));
        warp->ways[row * warp->columns + column] = least == both    ? FROM_BOTH
                                                   : least == route ? FROM_ROUTE
                                                                    : FROM_OLD;
        costs[column] = least + mismatch(warp, row, old_row);
    }
}

static void trace_back(const TimeWarp *warp, int32_t *leads) {
    const int64_t frames = (int64_t)(warp->route->run.frames - warp->first);
    int64_t column = warp->old_rows - warp->rows - warp->lowest;
    for (int64_t row = warp->rows - 1; row >= 0; row--) {
        for (int64_t i = row * warp->stride; i < MIN((row + 1) * warp->stride, frames); i++) {
            leads[i] = (int32_t)((warp->lowest + column) * warp->stride);
        }
        const uint8_t *ways = warp->ways + row * warp->columns;
        while (ways[column] == FROM_OLD) {
            column--;
        }
        column += ways[column] == FROM_ROUTE;
    }
    leads[frames - 1] = (int32_t)((int64_t)warp->old->run.frames - (int64_t)warp->route->run.frames);
}

bool align_tracks(const ReportTrack *route, const ReportTrack *old, size_t first, int32_t *leads,
                  Error *error) {
    TimeWarp warp = {route, old, first, .speed = MAX(track_usual_speed(route, first), 1)};
    choose_band(&warp);
    warp.ways = memory_new((size_t)warp.rows, (size_t)warp.columns, error);
    int64_t *costs = warp.ways ? memory_new((size_t)warp.columns + 2, sizeof *costs, error) : NULL;
    const bool enough_memory = costs;
    if (enough_memory) {
        for (int64_t i = 0; i < warp.columns + 2; i++) {
            costs[i] = UNREACHED;
        }
        for (int64_t row = 0; row < warp.rows; row++) {
            fill_row(&warp, row, costs + 1);
        }
        trace_back(&warp, leads);
    }
    free(costs);
    free(warp.ways);
    return enough_memory;
}
