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
    void *rules_instance;
    int64_t origin; // the progress at the search's start
    Memo memos[1 << MEMO_BITS];
} Instance;

static void *open_instance(void *context, Machine *machine, Error *error) {
    const Follower *follower = context;
    Instance *instance = memory_new(1, sizeof *instance, error);
    if (!instance) {
        return NULL;
    }
    instance->follower = follower;
    instance->origin = guide_progress_at(follower->guide, follower->start.frame);
    instance->rules_instance = follower->rules->open(follower->rules->context, machine, error);
    if (!instance->rules_instance) {
        free(instance);
        return NULL;
    }
    return instance;
}

static void close_instance(void *opened) {
    Instance *instance = opened;
    instance->follower->rules->close(instance->rules_instance);
    free(instance);
}

static Bearing locate(Instance *instance, uint32_t frame, const Point *point) {
    const Guide *guide = instance->follower->guide;
    const uint32_t hash = (uint32_t)point->x * 0x9E3779B1U + (uint32_t)point->y * 0x85EBCA77U +
                          (frame + (uint32_t)point->zone) * 0xC2B2AE3DU;
    Memo *memo = &instance->memos[hash >> (32 - MEMO_BITS)];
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
static bool evaluate_lane(Instance *instance, Evaluation *evaluation, uint32_t lane) {
    const Follower *follower = instance->follower;
    const Line *line = follower->guide->line;
    const Point point = point_of(follower->rules, evaluation, lane);
    const Track parent = {(uint32_t)evaluation->carried[lane], (uint32_t)(evaluation->carried[lane] >> 32)};
    const Bearing bearing = locate(instance, parent.frame, &point);
    const Track track = advance(follower, parent, bearing, follower->depth + evaluation->depth);
    if (follower_rejects(follower, track, &point)) {
        return false;
    }
    const Point *par = &line->points[MIN(follower->start.frame + evaluation->depth, line->frames)];
    const int64_t bonus = follower->rejoin_at ? track.streak * STREAK_BONUS : 0;
    const bool arrived = follower_has_arrived(follower, track, &point);
    evaluation->score[lane] = score_of(bearing.progress - instance->origin + bonus, &point, par);
    evaluation->carried[lane] = track_pack(track);
    evaluation->goal = (evaluation->goal & ~((LaneSet)1 << lane)) | (LaneSet)arrived << lane;
    return true;
}

static void evaluate(void *opened, Evaluation *evaluation) {
    Instance *instance = opened;
    const Follower *follower = instance->follower;
    evaluation->depth += follower->depth;
    follower->rules->evaluate(instance->rules_instance, evaluation);
    evaluation->depth -= follower->depth;
    if (evaluation->depth == 0) {
        memset(evaluation->score, 0, sizeof evaluation->score);
        evaluation->goal = evaluation->failed = 0;
        return;
    }
    LaneSet failed = 0;
    FOR_EACH_LANE(lane, evaluation->active) {
        if (evaluation->carried[lane] == HAS_FAILED || !evaluate_lane(instance, evaluation, lane)) {
            evaluation->carried[lane] = HAS_FAILED;
            evaluation->score[lane] = INT32_MIN;
            failed |= (LaneSet)1 << lane;
        }
    }
    evaluation->failed = failed;
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    const Instance *instance = opened;
    instance->follower->rules->allow(instance->rules_instance, instance->follower->depth + depth, active,
                                     allowed);
}

Evaluator follower_evaluator(const Follower *follower) {
    const Evaluator *rules = follower->rules;
    // To get in step, a state may have to come back to where a faster one has been.
    return (Evaluator){.context = (void *)follower,
                       .open = open_instance,
                       .close = close_instance,
                       .evaluate = evaluate,
                       .allow = rules->allow ? allow : NULL,
                       .has_goal = true,
                       .has_position = rules->has_position && !follower->guide->style.crowds,
                       .reads_depth = rules->reads_depth || follower->rejoin_at > 0};
}
