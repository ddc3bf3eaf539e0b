#include "search/improve/follower.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    TIE_RANGE = 1 << 10,
    PROGRESS_RANGE = INT32_MAX / TIE_RANGE - 1,
    STREAK_BONUS = GUIDE_UNIT / 4,
    MEMO_BITS = 12,
};

// The search keeps the reference line even after it fails, so the carried word must remember that.
#define HAS_FAILED UINT64_MAX

// Many states of a beam stand on the same spot, so each thread remembers what the guide said.
typedef struct {
    Point point;
    uint32_t after; // 1 + the parent's frame of the line; 0 if the memo is empty
    Bearing bearing;
} Memo;

typedef struct {
    const Follower *follower;
    void *rules_seat;
    int64_t origin; // the progress at the search's start
    Memo memos[1 << MEMO_BITS];
} Seat;

static void *open_seat(void *context, Machine *machine, Error *error) {
    const Follower *follower = context;
    Seat *seat = memory_new(1, sizeof *seat, error);
    if (!seat) {
        return NULL;
    }
    seat->follower = follower;
    seat->origin = guide_progress_at(follower->guide, follower->start.frame);
    seat->rules_seat = follower->rules->open(follower->rules->context, machine, error);
    if (!seat->rules_seat) {
        free(seat);
        return NULL;
    }
    return seat;
}

static void close_seat(void *opened) {
    Seat *seat = opened;
    seat->follower->rules->close(seat->rules_seat);
    free(seat);
}

static Bearing locate(Seat *seat, uint32_t frame, const Point *point) {
    const Guide *guide = seat->follower->guide;
    const uint32_t hash = (uint32_t)point->x * 0x9E3779B1U + (uint32_t)point->y * 0x85EBCA77U +
                          (frame + (uint32_t)point->zone) * 0xC2B2AE3DU;
    Memo *memo = &seat->memos[hash >> (32 - MEMO_BITS)];
    if (memo->after != frame + 1 || !points_coincide(&memo->point, point) ||
        (guide->counts_score && memo->point.score != point->score)) {
        *memo = (Memo){*point, frame + 1, guide_locate(guide, frame, point)};
    }
    return memo->bearing;
}

static Track advance(const Follower *follower, Track parent, Bearing bearing, uint32_t depth) {
    const bool counts =
        bearing.follows && (!follower->rejoin_at || bearing.frame >= depth + follower->least_lead);
    return (Track){bearing.frame, counts ? MIN(parent.streak + 1, IN_STEP_FRAMES) : 0};
}

Track follower_track(const Follower *follower, Track parent, const Point *point, uint32_t depth) {
    return advance(follower, parent, guide_locate(follower->guide, parent.frame, point), depth);
}

bool follower_rejects(const Follower *follower, Track track, const Point *point) {
    return point->failed && !follower->past_goal &&
           !(track.streak > 0 && follower->guide->line->points[track.frame].failed);
}

bool follower_has_arrived(const Follower *follower, Track track, const Point *point) {
    return (point->goal && !point->failed && !follower->past_goal) ||
           (follower->rejoin_at > 0 && track.streak == IN_STEP_FRAMES && track.frame >= follower->rejoin_at);
}

static int64_t clamp(int64_t value, int64_t limit) {
    return MIN(MAX(value, -limit), limit);
}

// Ties go by the profile's score, which is taken as a difference from the line's so that it fits.
static int32_t score_of(int64_t progress, const Point *point, const Point *par) {
    return (int32_t)(clamp(progress, PROGRESS_RANGE) * TIE_RANGE +
                     clamp((int64_t)point->score - par->score, TIE_RANGE / 2 - 1));
}

int64_t follower_progress(const Follower *follower, int32_t score) {
    const int64_t whole = ((int64_t)score - INT32_MIN + TIE_RANGE / 2) / TIE_RANGE + INT32_MIN / TIE_RANGE;
    return guide_progress_at(follower->guide, follower->start.frame) + whole;
}

// Sets the lane's score, carried word and goal, and returns true; unless it fails.
static bool judge_lane(Seat *seat, Ruling *ruling, uint32_t lane) {
    const Follower *follower = seat->follower;
    const Line *line = follower->guide->line;
    const Point point = point_of(follower->rules, ruling, lane);
    const Track parent = {(uint32_t)ruling->carried[lane], (uint32_t)(ruling->carried[lane] >> 32)};
    const Bearing bearing = locate(seat, parent.frame, &point);
    const Track track = advance(follower, parent, bearing, follower->depth + ruling->depth);
    if (follower_rejects(follower, track, &point)) {
        return false;
    }
    const Point *par = &line->points[MIN(follower->start.frame + ruling->depth, line->frames)];
    const int64_t bonus = follower->rejoin_at ? track.streak * STREAK_BONUS : 0;
    const bool arrived = follower_has_arrived(follower, track, &point);
    ruling->score[lane] = score_of(bearing.progress - seat->origin + bonus, &point, par);
    ruling->carried[lane] = track_pack(track);
    ruling->goal = (ruling->goal & ~((LaneSet)1 << lane)) | (LaneSet)arrived << lane;
    return true;
}

static void judge(void *opened, Ruling *ruling) {
    Seat *seat = opened;
    const Follower *follower = seat->follower;
    ruling->depth += follower->depth;
    follower->rules->judge(seat->rules_seat, ruling);
    ruling->depth -= follower->depth;
    if (ruling->depth == 0) {
        memset(ruling->score, 0, sizeof ruling->score);
        ruling->goal = ruling->failed = 0;
        return;
    }
    LaneSet failed = 0;
    FOR_EACH_LANE(lane, ruling->active) {
        if (ruling->carried[lane] == HAS_FAILED || !judge_lane(seat, ruling, lane)) {
            ruling->carried[lane] = HAS_FAILED;
            ruling->score[lane] = INT32_MIN;
            failed |= (LaneSet)1 << lane;
        }
    }
    ruling->failed = failed;
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    const Seat *seat = opened;
    seat->follower->rules->allow(seat->rules_seat, seat->follower->depth + depth, active, allowed);
}

Judge follower_judge(const Follower *follower) {
    const Judge *rules = follower->rules;
    // To get in step, a state may have to come back to where a faster one has been.
    return (Judge){.context = (void *)follower,
                   .open = open_seat,
                   .close = close_seat,
                   .judge = judge,
                   .allow = rules->allow ? allow : NULL,
                   .has_goal = true,
                   .has_position = rules->has_position && !follower->guide->style.crowds,
                   .reads_depth = rules->reads_depth || follower->rejoin_at > 0};
}
