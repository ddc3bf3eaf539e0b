#include "search/improve/reference_path.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    LEAP = 8 * PROGRESS_UNIT,      // a longer move in one frame is a door or a coordinate that wraps
    SEGMENT_BONUS = 2 * LEAP,      // for getting to the next segment
    LOST_PENALTY = LEAP,           // for being in a zone that the trajectory does not visit
    FARTHEST = 1 << 24,            // squares of distances must not overflow
    STOPS_BACK = 4,                // how fast a state may fall back along the trajectory
    SKIP_COST = PROGRESS_UNIT / 8, // of each stop passed over, so that of two like places the first is taken
    SEGMENTS_AWAY = 16,
    STOPS_INTO_SEGMENT = 256,
    TOP_SPEED_PERCENT = 90, // of the moves are no faster; the rest may be leaps
    FRAMES_A_RISE = 30,
};

static uint32_t gap(int32_t a, int32_t b) {
    return a > b ? (uint32_t)a - (uint32_t)b : (uint32_t)b - (uint32_t)a;
}

static uint32_t axis_gap(const PathPoint *a, const PathPoint *b, int axis) {
    return axis == 0 ? gap(a->x, b->x) : gap(a->y, b->y);
}

static int64_t axis_time(const ReferencePath *path, const PathPoint *a, const PathPoint *b, int axis) {
    const uint64_t time = (uint64_t)axis_gap(a, b, axis) * PROGRESS_UNIT / path->top_speed[axis];
    return (int64_t)MIN(time, FARTHEST);
}

static int64_t distance(const ReferencePath *path, const PathPoint *a, const PathPoint *b) {
    const int64_t across = axis_time(path, a, b, 0);
    const int64_t down = axis_time(path, a, b, 1);
    return MAX(across, down);
}

static bool same_zone(const ReferencePath *path, const PathPoint *a, const PathPoint *b) {
    return a->zone == b->zone && a->stage == b->stage && (!path->counts_score || a->score == b->score);
}

static const PathPoint *stop_point(const ReferencePath *path, uint32_t stop) {
    return &path->trajectory->points[path->stops[stop].first];
}

static int compare_moves(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// 0 if the trajectory never moves along that axis. `moves` is scratch space.
static uint32_t top_speed(const Trajectory *trajectory, int axis, uint32_t *moves) {
    size_t count = 0;
    for (uint32_t frame = 0; frame < trajectory->frames; frame++) {
        moves[count] = axis_gap(&trajectory->points[frame], &trajectory->points[frame + 1], axis);
        count += moves[count] > 0;
    }
    qsort(moves, count, sizeof *moves, compare_moves);
    return count > 0 ? moves[(count - 1) * TOP_SPEED_PERCENT / 100] : 0;
}

static bool score_is_count(const Trajectory *trajectory) {
    uint32_t rises = 0;
    for (const PathPoint *point = trajectory->points; point < trajectory_end(trajectory); point++) {
        if (point[1].stage == point->stage && point[1].score < point->score) {
            return false;
        }
        rises += point[1].score > point->score;
    }
    return rises > 0 && rises <= trajectory->frames / FRAMES_A_RISE;
}

// A frame of waiting adds the least length that there is. It keeps states in order through a forced wait.
static void add_frame(ReferencePath *path, uint32_t frame) {
    const PathPoint *point = &path->trajectory->points[frame];
    PathStop *stop = &path->stops[path->stop_count - 1];
    const bool stays = same_zone(path, point - 1, point);
    if (stays && points_coincide(point - 1, point)) {
        stop->last = frame;
        return;
    }
    const int64_t move = distance(path, point - 1, point);
    const bool leaps = !stays || move > LEAP;
    if (leaps) {
        path->segments[path->segment_count++].first = path->stop_count;
    }
    path->segments[path->segment_count - 1].last = path->stop_count;
    path->stops[path->stop_count++] = (PathStop){.length = stop->length + (stop->last - stop->first) +
                                                           (leaps ? SEGMENT_BONUS : MAX(move, 1)),
                                                 .first = frame,
                                                 .last = frame,
                                                 .segment = path->segment_count - 1};
}

static void choose_aims(ReferencePath *path) {
    const int64_t look = (int64_t)path->style.look * PROGRESS_UNIT;
    uint32_t aim = 0;
    for (uint32_t at = 0; at < path->stop_count; at++) {
        PathStop *stop = &path->stops[at];
        aim = MAX(aim, at);
        while (aim < path->segments[stop->segment].last && path->stops[aim].length < stop->length + look) {
            aim++;
        }
        stop->aim = aim;
    }
}

bool path_build(ReferencePath *path, const Trajectory *trajectory, PathStyle style, Error *error) {
    const size_t points = (size_t)trajectory->frames + 1;
    path_free(path);
    *path = (ReferencePath){.trajectory = trajectory,
                            .style = style,
                            .counts_score = score_is_count(trajectory),
                            .stop_count = 1,
                            .segment_count = 1};
    path->stop_of = memory_new(points, sizeof(uint32_t), error);
    path->stops = memory_new(points, sizeof(PathStop), error);
    path->segments = memory_new(points, sizeof(PathSegment), error);
    if (!path->stop_of || !path->stops || !path->segments) {
        return false;
    }
    const uint32_t across = top_speed(trajectory, 0, path->stop_of);
    const uint32_t down = top_speed(trajectory, 1, path->stop_of);
    path->top_speed[0] = across > 0 ? across : MAX(down, 1);
    path->top_speed[1] = down > 0 ? down : MAX(across, 1);
    path->stop_of[0] = 0;
    for (uint32_t frame = 1; frame <= trajectory->frames; frame++) {
        add_frame(path, frame);
        path->stop_of[frame] = path->stop_count - 1;
    }
    choose_aims(path);
    return true;
}

void path_free(ReferencePath *path) {
    free(path->stop_of);
    free(path->stops);
    free(path->segments);
    *path = (ReferencePath){0};
}

// The nearest stop from `first` to `last` in the point's zone, or -1. `here` is the one to expect.
static int64_t nearest(const ReferencePath *path, const PathPoint *point, uint32_t first, uint32_t last,
                       uint32_t here) {
    int64_t best = -1;
    int64_t least = INT64_MAX;
    for (uint32_t at = first; at <= last; at++) {
        const PathPoint *there = stop_point(path, at);
        if (same_zone(path, point, there)) {
            const int64_t across = axis_time(path, point, there, 0);
            const int64_t down = axis_time(path, point, there, 1);
            const int64_t skipped = (int64_t)gap((int32_t)at, (int32_t)here) * SKIP_COST;
            const int64_t cost = across * across + down * down + skipped;
            best = cost <= least ? at : best;
            least = MIN(cost, least);
        }
    }
    return best;
}

// For a state that has changed zones far from where the trajectory does: of the segments in its new zone, the
// one that is fewest stops away.
static int64_t nearest_elsewhere(const ReferencePath *path, const PathPoint *point, uint32_t here) {
    const uint32_t own = path->stops[here].segment;
    const PathSegment *best = NULL;
    uint32_t fewest = UINT32_MAX;
    for (uint32_t at = own - MIN(own, SEGMENTS_AWAY); at < MIN(own + SEGMENTS_AWAY + 1, path->segment_count);
         at++) {
        const PathSegment *segment = &path->segments[at];
        const uint32_t away = at > own ? segment->first - here : here - MIN(segment->last, here);
        if (away < fewest && same_zone(path, point, stop_point(path, segment->first))) {
            best = segment;
            fewest = away;
        }
    }
    if (!best) {
        return -1;
    }
    const uint32_t span = MIN(best->last - best->first, STOPS_INTO_SEGMENT);
    return best->first > here ? nearest(path, point, best->first, best->first + span, best->first)
                              : nearest(path, point, best->last - span, best->last, best->last);
}

static int64_t progress(const ReferencePath *path, uint32_t frame, const PathPoint *point) {
    const PathStop *stop = &path->stops[path->stop_of[frame]];
    const int64_t astray = distance(path, point, &path->trajectory->points[frame]);
    const int64_t still_to_wait = stop->last - frame;
    const int64_t aimed = stop->aim == path->stop_of[frame] ? stop->last - stop->first : 0;
    return path->stops[stop->aim].length + aimed - still_to_wait -
           distance(path, point, stop_point(path, stop->aim)) - astray * path->style.pull / 16;
}

int64_t path_progress_at(const ReferencePath *path, uint32_t frame) {
    return progress(path, frame, &path->trajectory->points[frame]);
}

PathMatch path_locate(const ReferencePath *path, uint32_t frame, const PathPoint *point) {
    const PathPoint *next = &path->trajectory->points[frame + 1];
    if (frame < path->trajectory->frames && points_coincide(point, next) && same_zone(path, point, next)) {
        return (PathMatch){progress(path, frame + 1, point), frame + 1, true};
    }
    const uint32_t here = path->stop_of[frame];
    const uint32_t last = MIN(here + path->style.reach, path->stop_count - 1);
    int64_t found = nearest(path, point, here - MIN(here, STOPS_BACK), last, here);
    found = found >= 0 ? found : nearest_elsewhere(path, point, here);
    if (found < 0) {
        return (PathMatch){path->stops[here].length - LOST_PENALTY, frame, false};
    }
    const PathStop *stop = &path->stops[found];
    const uint32_t reached = found > here ? stop->first : MIN(frame + 1, stop->last);
    return (PathMatch){progress(path, reached, point), reached, false};
}
