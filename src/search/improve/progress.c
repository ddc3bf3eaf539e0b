#include "search/improve/progress.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    TIE_RANGE = 1 << 10,
    PROGRESS_RANGE = INT32_MAX / TIE_RANGE - 1,
    STREAK_BONUS = PROGRESS_UNIT / 4,
    MEMO_BITS = 12,
    RARE_INPUT_EARLY = 120, // frames by which a rare input may come before the trajectory's own...
    RARE_INPUT_LATE = 60,   // ...or after
};

// The search keeps the reference line even after it fails, so the carried word must remember that.
#define HAS_FAILED UINT64_MAX

// Many states of a beam stand on the same spot, so each thread remembers what the path said.
typedef struct {
    PathPoint point;
    uint32_t after; // 1 + the parent's frame of the trajectory; 0 if the memo is empty
    PathMatch match;
} Memo;

typedef struct {
    const ProgressHeuristic *heuristic;
    void *rules_instance;
    int64_t origin; // the progress at the search's start
    Memo memos[1 << MEMO_BITS];
} Instance;

static void *open_instance(void *context, Machine *machine, Error *error) {
    const ProgressHeuristic *heuristic = context;
    Instance *instance = memory_new(1, sizeof *instance, error);
    if (!instance) {
        return NULL;
    }
    instance->heuristic = heuristic;
    instance->origin = path_progress_at(heuristic->path, heuristic->start.frame);
    instance->rules_instance = heuristic->rules->open(heuristic->rules->context, machine, error);
    if (!instance->rules_instance) {
        free(instance);
        return NULL;
    }
    return instance;
}

static void close_instance(void *opened) {
    Instance *instance = opened;
    instance->heuristic->rules->close(instance->rules_instance);
    free(instance);
}

static PathMatch locate(Instance *instance, uint32_t frame, const PathPoint *point) {
    const ReferencePath *path = instance->heuristic->path;
    const uint32_t hash = (uint32_t)point->x * 0x9E3779B1U + (uint32_t)point->y * 0x85EBCA77U +
                          (frame + (uint32_t)point->zone) * 0xC2B2AE3DU;
    Memo *memo = &instance->memos[hash >> (32 - MEMO_BITS)];
    if (memo->after != frame + 1 || !points_coincide(&memo->point, point) ||
        (path->counts_score && memo->point.score != point->score)) {
        *memo = (Memo){*point, frame + 1, path_locate(path, frame, point)};
    }
    return memo->match;
}

static PathCursor advance(const ProgressHeuristic *heuristic, PathCursor parent, PathMatch match,
                          uint32_t depth) {
    const bool counts =
        match.follows && (!heuristic->rejoin_at || match.frame >= (int64_t)depth + heuristic->least_lead);
    return (PathCursor){match.frame, counts ? MIN(parent.streak + 1, IN_STEP_FRAMES) : 0};
}

PathCursor heuristic_follow(const ProgressHeuristic *heuristic, PathCursor parent, const PathPoint *point,
                            uint32_t depth) {
    return advance(heuristic, parent, path_locate(heuristic->path, parent.frame, point), depth);
}

bool heuristic_rejects(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point) {
    return point->failed && !(cursor.streak > 0 && heuristic->path->trajectory->points[cursor.frame].failed);
}

bool heuristic_has_arrived(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point) {
    return (point->goal && !point->failed) || (heuristic->rejoin_at > 0 && cursor.streak == IN_STEP_FRAMES &&
                                               cursor.frame >= heuristic->rejoin_at);
}

static int64_t clamp(int64_t value, int64_t limit) {
    return MIN(MAX(value, -limit), limit);
}

// Ties go by the profile's score, which is taken as a difference from the trajectory's so that it fits.
static int32_t score_of(int64_t progress, const PathPoint *point, const PathPoint *expected) {
    return (int32_t)(clamp(progress, PROGRESS_RANGE) * TIE_RANGE +
                     clamp((int64_t)point->score - expected->score, TIE_RANGE / 2 - 1));
}

int64_t heuristic_progress(const ProgressHeuristic *heuristic, int32_t score) {
    const int64_t whole = ((int64_t)score - INT32_MIN + TIE_RANGE / 2) / TIE_RANGE + INT32_MIN / TIE_RANGE;
    return path_progress_at(heuristic->path, heuristic->start.frame) + whole;
}

// Sets the lane's score, carried word and goal, and returns true; unless it fails.
static bool evaluate_lane(Instance *instance, Evaluation *evaluation, uint32_t lane) {
    const ProgressHeuristic *heuristic = instance->heuristic;
    const Trajectory *trajectory = heuristic->path->trajectory;
    const PathPoint point = point_of(heuristic->rules, evaluation, lane);
    const PathCursor parent = {(uint32_t)evaluation->carried[lane],
                               (uint32_t)(evaluation->carried[lane] >> 32)};
    const PathMatch match = locate(instance, parent.frame, &point);
    const PathCursor cursor = advance(heuristic, parent, match, heuristic->depth + evaluation->depth);
    if (heuristic_rejects(heuristic, cursor, &point)) {
        return false;
    }
    const PathPoint *expected =
        &trajectory->points[MIN(heuristic->start.frame + evaluation->depth, trajectory->frames)];
    const int64_t bonus = heuristic->rejoin_at ? cursor.streak * STREAK_BONUS : 0;
    const bool arrived = heuristic_has_arrived(heuristic, cursor, &point);
    evaluation->score[lane] = score_of(match.progress - instance->origin + bonus, &point, expected);
    evaluation->carried[lane] = cursor_pack(cursor);
    evaluation->goal = (evaluation->goal & ~((LaneSet)1 << lane)) | (LaneSet)arrived << lane;
    return true;
}

static void evaluate(void *opened, Evaluation *evaluation) {
    Instance *instance = opened;
    const ProgressHeuristic *heuristic = instance->heuristic;
    evaluation->depth += heuristic->depth;
    heuristic->rules->evaluate(instance->rules_instance, evaluation);
    evaluation->depth -= heuristic->depth;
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

static bool is_held_near(const Trajectory *trajectory, uint32_t frame, Input input) {
    const uint32_t end = MIN(frame + RARE_INPUT_EARLY, trajectory->frames);
    uint32_t at = frame - MIN(frame, (uint32_t)RARE_INPUT_LATE);
    while (at < end && trajectory->inputs[at] != input) {
        at++;
    }
    return at < end;
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    const Instance *instance = opened;
    const ProgressHeuristic *heuristic = instance->heuristic;
    if (heuristic->rules->allow) {
        heuristic->rules->allow(instance->rules_instance, heuristic->depth + depth, active, allowed);
    }
    for (uint32_t i = heuristic->common_inputs; i > 0 && i < heuristic->input_count; i++) {
        const bool near =
            is_held_near(heuristic->path->trajectory, heuristic->start.frame + depth, heuristic->inputs[i]);
        allowed[i] = near ? allowed[i] : 0;
    }
}

Evaluator heuristic_evaluator(const ProgressHeuristic *heuristic) {
    const Evaluator *rules = heuristic->rules;
    // To get in step, a state may have to come back to where a faster one has been.
    return (Evaluator){.context = (void *)heuristic,
                       .open = open_instance,
                       .close = close_instance,
                       .evaluate = evaluate,
                       .allow = rules->allow || heuristic->common_inputs > 0 ? allow : NULL,
                       .has_goal = true,
                       .has_position = rules->has_position && !heuristic->path->style.crowds,
                       .reads_depth = rules->reads_depth || heuristic->rejoin_at > 0};
}
