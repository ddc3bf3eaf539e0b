#include "search/improve/guide.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    LEAP = 8 * GUIDE_UNIT,      // a longer move in one frame is a door or a coordinate that wraps
    LEG_BONUS = 2 * LEAP,       // for getting to the next leg
    LOST_PENALTY = LEAP,        // for being in a zone that the line does not visit
    FARTHEST = 1 << 24,         // squares of distances must not overflow
    STATIONS_BACK = 4,          // how fast a state may fall back along the line
    SKIP_COST = GUIDE_UNIT / 8, // of each station passed over, so that of two like places the first is taken
    LEGS_AWAY = 16,
    STATIONS_INTO_LEG = 256,
    TOP_SPEED_PERCENT = 90, // of the moves are no faster; the rest may be leaps
    FRAMES_A_RISE = 30,
};

static uint32_t gap(int32_t a, int32_t b) {
    return a > b ? (uint32_t)a - (uint32_t)b : (uint32_t)b - (uint32_t)a;
}

static uint32_t axis_gap(const Point *a, const Point *b, int axis) {
    return axis == 0 ? gap(a->x, b->x) : gap(a->y, b->y);
}

static int64_t axis_time(const Guide *guide, const Point *a, const Point *b, int axis) {
    const uint64_t time = (uint64_t)axis_gap(a, b, axis) * GUIDE_UNIT / guide->top_speed[axis];
    return (int64_t)MIN(time, FARTHEST);
}

static int64_t distance(const Guide *guide, const Point *a, const Point *b) {
    const int64_t across = axis_time(guide, a, b, 0);
    const int64_t down = axis_time(guide, a, b, 1);
    return MAX(across, down);
}

static bool same_zone(const Guide *guide, const Point *a, const Point *b) {
    return a->zone == b->zone && a->stage == b->stage && (!guide->counts_score || a->score == b->score);
}

static const Point *station_point(const Guide *guide, uint32_t station) {
    return &guide->line->points[guide->stations[station].first];
}

static int compare_moves(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// 0 if the line never moves along that axis. `moves` is scratch space.
static uint32_t top_speed(const Line *line, int axis, uint32_t *moves) {
    size_t count = 0;
    for (uint32_t frame = 0; frame < line->frames; frame++) {
        moves[count] = axis_gap(&line->points[frame], &line->points[frame + 1], axis);
        count += moves[count] > 0;
    }
    qsort(moves, count, sizeof *moves, compare_moves);
    return count > 0 ? moves[(count - 1) * TOP_SPEED_PERCENT / 100] : 0;
}

static bool score_is_count(const Line *line) {
    uint32_t rises = 0;
    for (const Point *point = line->points; point < line_end(line); point++) {
        if (point[1].stage == point->stage && point[1].score < point->score) {
            return false;
        }
        rises += point[1].score > point->score;
    }
    return rises > 0 && rises <= line->frames / FRAMES_A_RISE;
}

// A frame of waiting adds the least length that there is. It keeps states in order through a forced wait.
static void add_frame(Guide *guide, uint32_t frame) {
    const Point *point = &guide->line->points[frame];
    Station *station = &guide->stations[guide->station_count - 1];
    const bool stays = same_zone(guide, point - 1, point);
    if (stays && points_coincide(point - 1, point)) {
        station->last = frame;
        return;
    }
    const int64_t move = distance(guide, point - 1, point);
    const bool leaps = !stays || move > LEAP;
    if (leaps) {
        guide->legs[guide->leg_count++].first = guide->station_count;
    }
    guide->legs[guide->leg_count - 1].last = guide->station_count;
    guide->stations[guide->station_count++] = (Station){
        .length = station->length + (station->last - station->first) + (leaps ? LEG_BONUS : MAX(move, 1)),
        .first = frame,
        .last = frame,
        .leg = guide->leg_count - 1};
}

static void choose_aims(Guide *guide) {
    const int64_t look = (int64_t)guide->style.look * GUIDE_UNIT;
    uint32_t aim = 0;
    for (uint32_t at = 0; at < guide->station_count; at++) {
        Station *station = &guide->stations[at];
        aim = MAX(aim, at);
        while (aim < guide->legs[station->leg].last && guide->stations[aim].length < station->length + look) {
            aim++;
        }
        station->aim = aim;
    }
}

bool guide_build(Guide *guide, const Line *line, GuideStyle style, Error *error) {
    const size_t points = (size_t)line->frames + 1;
    guide_free(guide);
    *guide = (Guide){.line = line,
                     .style = style,
                     .counts_score = score_is_count(line),
                     .station_count = 1,
                     .leg_count = 1};
    guide->station_of = memory_new(points, sizeof(uint32_t), error);
    guide->stations = memory_new(points, sizeof(Station), error);
    guide->legs = memory_new(points, sizeof(Leg), error);
    if (!guide->station_of || !guide->stations || !guide->legs) {
        return false;
    }
    const uint32_t across = top_speed(line, 0, guide->station_of);
    const uint32_t down = top_speed(line, 1, guide->station_of);
    guide->top_speed[0] = across > 0 ? across : MAX(down, 1);
    guide->top_speed[1] = down > 0 ? down : MAX(across, 1);
    guide->station_of[0] = 0;
    for (uint32_t frame = 1; frame <= line->frames; frame++) {
        add_frame(guide, frame);
        guide->station_of[frame] = guide->station_count - 1;
    }
    choose_aims(guide);
    return true;
}

void guide_free(Guide *guide) {
    free(guide->station_of);
    free(guide->stations);
    free(guide->legs);
    *guide = (Guide){0};
}

// The nearest station from `first` to `last` in the point's zone, or -1. `here` is the one to expect.
static int64_t nearest(const Guide *guide, const Point *point, uint32_t first, uint32_t last, uint32_t here) {
    int64_t best = -1;
    int64_t least = INT64_MAX;
    for (uint32_t at = first; at <= last; at++) {
        const Point *there = station_point(guide, at);
        if (same_zone(guide, point, there)) {
            const int64_t across = axis_time(guide, point, there, 0);
            const int64_t down = axis_time(guide, point, there, 1);
            const int64_t skipped = (int64_t)gap((int32_t)at, (int32_t)here) * SKIP_COST;
            const int64_t cost = across * across + down * down + skipped;
            best = cost <= least ? at : best;
            least = MIN(cost, least);
        }
    }
    return best;
}

// For a state that has changed zones far from where the line does: of the legs in its new zone, the one that
// is fewest stations away.
static int64_t nearest_elsewhere(const Guide *guide, const Point *point, uint32_t here) {
    const uint32_t own = guide->stations[here].leg;
    const Leg *best = NULL;
    uint32_t fewest = UINT32_MAX;
    for (uint32_t at = own - MIN(own, LEGS_AWAY); at < MIN(own + LEGS_AWAY + 1, guide->leg_count); at++) {
        const Leg *leg = &guide->legs[at];
        const uint32_t away = at > own ? leg->first - here : here - MIN(leg->last, here);
        if (away < fewest && same_zone(guide, point, station_point(guide, leg->first))) {
            best = leg;
            fewest = away;
        }
    }
    if (!best) {
        return -1;
    }
    const uint32_t span = MIN(best->last - best->first, STATIONS_INTO_LEG);
    return best->first > here ? nearest(guide, point, best->first, best->first + span, best->first)
                              : nearest(guide, point, best->last - span, best->last, best->last);
}

static int64_t progress(const Guide *guide, uint32_t frame, const Point *point) {
    const Station *station = &guide->stations[guide->station_of[frame]];
    const int64_t astray = distance(guide, point, &guide->line->points[frame]);
    const int64_t still_to_wait = station->last - frame;
    const int64_t aimed = station->aim == guide->station_of[frame] ? station->last - station->first : 0;
    return guide->stations[station->aim].length + aimed - still_to_wait -
           distance(guide, point, station_point(guide, station->aim)) - astray * guide->style.pull / 16;
}

int64_t guide_progress_at(const Guide *guide, uint32_t frame) {
    return progress(guide, frame, &guide->line->points[frame]);
}

Bearing guide_locate(const Guide *guide, uint32_t frame, const Point *point) {
    const Point *next = &guide->line->points[frame + 1];
    if (frame < guide->line->frames && points_coincide(point, next) && same_zone(guide, point, next)) {
        return (Bearing){progress(guide, frame + 1, point), frame + 1, true};
    }
    const uint32_t here = guide->station_of[frame];
    const uint32_t last = MIN(here + guide->style.reach, guide->station_count - 1);
    int64_t found = nearest(guide, point, here - MIN(here, STATIONS_BACK), last, here);
    found = found >= 0 ? found : nearest_elsewhere(guide, point, here);
    if (found < 0) {
        return (Bearing){guide->stations[here].length - LOST_PENALTY, frame, false};
    }
    const Station *station = &guide->stations[found];
    const uint32_t reached = found > here ? station->first : MIN(frame + 1, station->last);
    return (Bearing){progress(guide, reached, point), reached, false};
}
