#include "search/improve/reference_path.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/search.h"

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
    NEAR = 3 * PROGRESS_UNIT / 2, // a follower stays this close to the path...
    STAGE_SLIP = 3,               // ...and passes each milestone within this many frames of it
    LAG_SLIP = 2,                 // lag frames in a row that it may do without
    SLACK_FRAMES = 24,            // over which the time that the trajectory loses is measured
    FULL_SLACK = 4 * PROGRESS_UNIT,
    RUN_UP_FRAMES = 40,
};

static uint32_t gap(int32_t a, int32_t b) {
    return a > b ? (uint32_t)a - (uint32_t)b : (uint32_t)b - (uint32_t)a;
}

static int32_t coordinate(const PathPoint *point, int axis) {
    return axis == 0 ? point->x : point->y;
}

static uint32_t axis_gap(const ReferencePath *path, const PathPoint *a, const PathPoint *b, int axis) {
    const uint32_t plain = gap(coordinate(a, axis), coordinate(b, axis));
    const uint32_t wrap = path->wraps[axis];
    return plain < wrap ? MIN(plain, wrap - plain) : plain;
}

// A word is taken to wrap, as y does above the screen. A byte is only if the trajectory shows it.
static uint32_t find_wrap(const Trajectory *trajectory, int axis) {
    enum { BYTE = 1 << 8, WORD = 1 << 16, LONGEST_MOVE = 16 };
    int64_t low = INT32_MAX;
    int64_t high = INT32_MIN;
    bool leaps = false;
    for (const PathPoint *point = trajectory->points; point < trajectory_end(trajectory); point++) {
        low = MIN(low, coordinate(point, axis));
        high = MAX(high, coordinate(point, axis));
        leaps |= gap(coordinate(point, axis), coordinate(point + 1, axis)) >= BYTE - LONGEST_MOVE;
    }
    return high - low < BYTE && leaps ? BYTE : low >= INT16_MIN && high < WORD ? WORD : 0;
}

static int64_t axis_time(const ReferencePath *path, const PathPoint *a, const PathPoint *b, int axis) {
    const uint64_t time = (uint64_t)axis_gap(path, a, b, axis) * PROGRESS_UNIT / path->top_speed[axis];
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
static uint32_t top_speed(const ReferencePath *path, int axis, uint32_t *moves) {
    const Trajectory *trajectory = path->trajectory;
    size_t count = 0;
    for (uint32_t frame = 0; frame < trajectory->frames; frame++) {
        moves[count] = axis_gap(path, &trajectory->points[frame], &trajectory->points[frame + 1], axis);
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
                            .wraps = {find_wrap(trajectory, 0), find_wrap(trajectory, 1)},
                            .counts_score = score_is_count(trajectory),
                            .stop_count = 1,
                            .segment_count = 1};
    path->stop_of = memory_new(points, sizeof(uint32_t), error);
    path->stops = memory_new(points, sizeof(PathStop), error);
    path->segments = memory_new(points, sizeof(PathSegment), error);
    if (!path->stop_of || !path->stops || !path->segments) {
        return false;
    }
    const uint32_t across = top_speed(path, 0, path->stop_of);
    const uint32_t down = top_speed(path, 1, path->stop_of);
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

int64_t path_progress(const ReferencePath *path, uint32_t frame, const PathPoint *point) {
    const PathStop *stop = &path->stops[path->stop_of[frame]];
    const int64_t astray = distance(path, point, &path->trajectory->points[frame]);
    const int64_t still_to_wait = stop->last - frame;
    const int64_t aimed = stop->aim == path->stop_of[frame] ? stop->last - stop->first : 0;
    return path->stops[stop->aim].length + aimed - still_to_wait -
           distance(path, point, stop_point(path, stop->aim)) - astray * path->style.pull / 16;
}

int64_t path_progress_at(const ReferencePath *path, uint32_t frame) {
    return path_progress(path, frame, &path->trajectory->points[frame]);
}

PathMatch path_locate(const ReferencePath *path, uint32_t frame, const PathPoint *point) {
    const PathPoint *next = &path->trajectory->points[frame + 1];
    if (frame < path->trajectory->frames && points_coincide(point, next) && same_zone(path, point, next)) {
        return (PathMatch){path_progress(path, frame + 1, point), frame + 1};
    }
    const uint32_t here = path->stop_of[frame];
    const uint32_t last = MIN(here + path->style.reach, path->stop_count - 1);
    int64_t found = nearest(path, point, here - MIN(here, STOPS_BACK), last, here);
    if (found < 0 && !path->style.trusts && point->stage > stop_point(path, here)->stage) {
        PathPoint held_back = *point;
        held_back.stage = stop_point(path, MIN(here + 1, last))->stage;
        found = nearest(path, &held_back, here - MIN(here, STOPS_BACK), last, here);
    }
    found = found >= 0 ? found : nearest_elsewhere(path, point, here);
    if (found < 0) {
        return (PathMatch){path->stops[here].length - LOST_PENALTY, frame};
    }
    const PathStop *stop = &path->stops[found];
    const uint32_t reached = found > here ? stop->first : MIN(frame + 1, stop->last);
    return (PathMatch){path_progress(path, reached, point), reached};
}

uint32_t path_next_input(const ReferencePath *path, uint32_t frame) {
    const Trajectory *trajectory = path->trajectory;
    uint32_t next = frame;
    while (next < trajectory->frames && next <= frame + LAG_SLIP && trajectory->points[next + 1].lag) {
        next++;
    }
    return next <= frame + LAG_SLIP && next < trajectory->frames ? next : frame;
}

int64_t path_follow(const ReferencePath *path, uint32_t frame, Input input, const PathPoint *point) {
    const Trajectory *trajectory = path->trajectory;
    const PathPoint *points = trajectory->points;
    if (frame >= trajectory->frames) {
        return -1;
    }
    const uint32_t next = point->lag ? frame + points[frame + 1].lag : path_next_input(path, frame) + 1;
    const bool follows = (point->lag || input == trajectory->inputs[next - 1]) &&
                         point->zone == points[next].zone &&
                         point->stage >= points[next - MIN(next, (uint32_t)STAGE_SLIP)].stage &&
                         (!path->counts_score || point->score == points[next].score) &&
                         distance(path, point, &points[next]) <= NEAR;
    return follows ? (int64_t)next : -1;
}

uint32_t path_stops_to_stage(const ReferencePath *path, uint32_t frame, uint32_t stage) {
    const uint32_t here = path->stop_of[frame];
    for (uint32_t at = path->stops[here].segment; at < path->segment_count; at++) {
        const uint32_t first = path->segments[at].first;
        if (stop_point(path, first)->stage >= stage) {
            return first - MIN(here, first);
        }
    }
    return path->stop_count - 1 - here;
}

// How much sooner a state at top speed would be where the trajectory is a little after that frame.
static int64_t slack_at(const ReferencePath *path, uint32_t frame) {
    const Trajectory *trajectory = path->trajectory;
    const uint32_t end = MIN(frame + SLACK_FRAMES, trajectory->frames);
    int64_t moved[2] = {0};
    int64_t time = 0;
    uint32_t from = frame;
    for (uint32_t at = frame; at < end; at++) {
        const PathPoint *point = &trajectory->points[at];
        const bool loads = point[1].lag && (point->lag || (at + 1 < end && point[2].lag));
        const bool leaps = distance(path, point, point + 1) > LEAP;
        time += loads || leaps ? 0 : PROGRESS_UNIT;
        for (int axis = 0; axis < 2 && (leaps || at + 1 == end); axis++) {
            moved[axis] += axis_time(path, &trajectory->points[from], point + !leaps, axis);
        }
        from = leaps ? at + 1 : from;
    }
    return MAX(time - MAX(moved[0], moved[1]), 0);
}

void path_share_width(const ReferencePath *path, uint8_t *shares) {
    const uint32_t frames = path->trajectory->frames;
    memset(shares, 1, frames);
    for (uint32_t frame = 0; frame < frames; frame++) {
        const int64_t share = MIN(slack_at(path, frame) * SEARCH_FULL_SHARE / FULL_SLACK, SEARCH_FULL_SHARE);
        for (uint32_t at = frame - MIN(frame, (uint32_t)RUN_UP_FRAMES); at <= frame && share > 1; at++) {
            shares[at] = (uint8_t)MAX(shares[at], share);
        }
    }
}

uint16_t path_stage_at(const ReferencePath *path, uint32_t frame) {
    return path->trajectory->points[MIN(frame + STAGE_SLIP, path->trajectory->frames)].stage;
}
