#include "search/improve/progress.h"

#include <stdlib.h>

#include "base/memory.h"

// A score holds a rank, a lead and a tie-breaker, from the highest bits to the lowest.
enum { TIE_BITS = 8, LEAD_BITS = 21 };

enum {
    NEW_FOLLOWER_FRAMES = 8,
    STREAK_BONUS = PROGRESS_UNIT / 4, // at the longest streak
    MEMO_BITS = 12,
    RARE_INPUT_EARLY = 24, // frames by which a rare input may come before the trajectory's own...
    RARE_INPUT_LATE = 8,   // ...or after
    EXIT_STOPS = 32,       // of the path, that a state may skip by passing a milestone
};

typedef enum { RANK_EXPLORER, RANK_NEW_FOLLOWER, RANK_IN_STEP, RANK_TRUSTED } StateRank;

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
    uint16_t *codes; // by frame: which of the inputs the trajectory holds, or their count if none
    Memo memos[1 << MEMO_BITS];
} Instance;

static void close_instance(void *opened) {
    Instance *instance = opened;
    if (instance->rules_instance) {
        instance->heuristic->rules->close(instance->rules_instance);
    }
    free(instance->codes);
    free(instance);
}

static void *open_instance(void *context, Machine *machine, Error *error) {
    const ProgressHeuristic *heuristic = context;
    const Trajectory *trajectory = heuristic->path->trajectory;
    Instance *instance = memory_new(1, sizeof *instance, error);
    if (!instance) {
        return NULL;
    }
    instance->heuristic = heuristic;
    instance->codes = memory_new(trajectory->frames, sizeof *instance->codes, error);
    if (!instance->codes ||
        !(instance->rules_instance = heuristic->rules->open(heuristic->rules->context, machine, error))) {
        close_instance(instance);
        return NULL;
    }
    for (uint32_t frame = 0; frame < trajectory->frames; frame++) {
        uint16_t *code = &instance->codes[frame];
        while (*code < heuristic->choice.count &&
               heuristic->choice.inputs[*code] != trajectory->inputs[frame]) {
            ++*code;
        }
    }
    return instance;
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

// The streak of a state that has followed the trajectory to that frame, `depth` frames from the rules' start.
static uint32_t next_streak(const ProgressHeuristic *heuristic, PathCursor parent, int64_t frame,
                            uint32_t depth) {
    const bool is_closed = heuristic->closes_at > 0 && depth > heuristic->depth + heuristic->closes_at;
    const bool counts = frame >= (int64_t)depth + heuristic->least_lead && !(is_closed && parent.streak == 0);
    return counts ? MIN(parent.streak + 1, IN_STEP_FRAMES) : 0;
}

PathCursor heuristic_follow(const ProgressHeuristic *heuristic, PathCursor parent,
                            const Trajectory *trajectory, uint32_t frames) {
    const PathPoint *point = &trajectory->points[frames];
    const int64_t frame = path_follow(heuristic->path, parent.frame, trajectory->inputs[frames - 1], point);
    return frame >= 0 ? (PathCursor){(uint32_t)frame, next_streak(heuristic, parent, frame, frames)}
                      : (PathCursor){path_locate(heuristic->path, parent.frame, point).frame, 0};
}

bool heuristic_rejects(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point) {
    const PathPoint *expected = &heuristic->path->trajectory->points[cursor.frame];
    return point->failed && !(expected->failed && points_coincide(point, expected));
}

bool heuristic_has_arrived(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point) {
    return (point->goal && !point->failed) || (heuristic->rejoin_at > 0 && cursor.streak == IN_STEP_FRAMES &&
                                               cursor.frame >= heuristic->rejoin_at);
}

bool path_is_skipped(const ReferencePath *path, const MilestoneRules *rules, uint32_t frame, uint32_t before,
                     uint32_t after) {
    const uint32_t stages = milestone_stages(rules);
    bool leaves = false;
    for (uint32_t passed = before / stages; passed < after / stages; passed++) {
        const MilestoneKind kind = rules->milestones[passed].kind;
        if (kind != MILESTONE_SCENE && (kind != MILESTONE_COUNT || path->style.trusts)) {
            return false; // it has achieved something too
        }
        leaves |= kind == MILESTONE_SCENE || (passed + 1 == rules->count && !rules->obeys_rules);
    }
    return leaves && path_stops_to_stage(path, frame, after / stages * stages) > EXIT_STOPS;
}

// In the range of so many bits, with 0 in the middle.
static uint32_t biased(int64_t value, int bits) {
    return (uint32_t)MIN(MAX(value + (1 << (bits - 1)), 0), (1 << bits) - 1);
}

int64_t heuristic_lead(int32_t score) {
    return (int64_t)((uint32_t)score >> TIE_BITS & ((1U << LEAD_BITS) - 1)) - (1 << (LEAD_BITS - 1));
}

// What the lanes of one batch have in common.
typedef struct {
    uint32_t depth; // in the rules' count
    int64_t par;    // the trajectory's progress after as many frames
    int32_t par_score;
    bool is_closed;
    uint16_t stages[LANES_LIMIT]; // the parents'
} Level;

static void place_lane(const ProgressHeuristic *heuristic, Evaluation *evaluation, uint32_t lane,
                       StateRank rank) {
    if (heuristic->path->style.crowds || !heuristic->rules->has_position) {
        evaluation->x[lane] = evaluation->y[lane] = evaluation->zone[lane] = 0;
    }
    if (rank == RANK_NEW_FOLLOWER || rank == RANK_IN_STEP) {
        evaluation->zone[lane] = ZONE_ONE_PLACE + (int32_t)rank;
    }
}

// Sets the lane's score, place, carried word and goal, and returns true; unless it fails.
static bool evaluate_lane(Instance *instance, Evaluation *evaluation, const Level *level, uint32_t lane) {
    const ProgressHeuristic *heuristic = instance->heuristic;
    const ReferencePath *path = heuristic->path;
    const PathPoint point = point_of(heuristic->rules, evaluation, lane);
    const PathCursor parent = {(uint32_t)evaluation->carried[lane],
                               (uint16_t)(evaluation->carried[lane] >> 32)};
    const int64_t followed = path_follow(path, parent.frame, evaluation->inputs[lane], &point);
    const PathMatch match =
        followed >= 0 ? (PathMatch){path_progress(path, (uint32_t)followed, &point), (uint32_t)followed}
                      : locate(instance, parent.frame, &point);
    const PathCursor cursor = {match.frame,
                               followed >= 0 ? next_streak(heuristic, parent, followed, level->depth) : 0};
    if (heuristic_rejects(heuristic, cursor, &point) ||
        (level->is_closed && heuristic->only_follows && followed < 0) ||
        (point.stage != level->stages[lane] &&
         path_is_skipped(path, heuristic->milestones, parent.frame, level->stages[lane], point.stage))) {
        return false;
    }
    const StateRank rank = cursor.streak == IN_STEP_FRAMES        ? RANK_IN_STEP
                           : cursor.streak >= NEW_FOLLOWER_FRAMES ? RANK_NEW_FOLLOWER
                           : path->style.trusts                   ? RANK_TRUSTED
                                                                  : RANK_EXPLORER;
    const int64_t lead =
        match.progress - level->par - STREAK_BONUS * (IN_STEP_FRAMES - cursor.streak) / IN_STEP_FRAMES;
    evaluation->score[lane] = (int32_t)((rank << LEAD_BITS | biased(lead, LEAD_BITS)) << TIE_BITS |
                                        biased((int64_t)point.score - level->par_score, TIE_BITS));
    evaluation->carried[lane] = cursor_pack(cursor, point.stage);
    // A coin that is picked up early must not put a state ahead of all others.
    evaluation->stage[lane] =
        path->style.trusts ? point.stage : MIN(point.stage, path_stage_at(path, cursor.frame));
    evaluation->goal = (evaluation->goal & ~((LaneSet)1 << lane)) |
                       (LaneSet)heuristic_has_arrived(heuristic, cursor, &point) << lane;
    place_lane(heuristic, evaluation, lane, rank);
    return true;
}

static void evaluate(void *opened, Evaluation *evaluation) {
    Instance *instance = opened;
    const ProgressHeuristic *heuristic = instance->heuristic;
    const Trajectory *trajectory = heuristic->path->trajectory;
    const uint32_t depth = evaluation->depth;
    const uint32_t par = MIN(heuristic->start.frame + depth, trajectory->frames);
    Level level = {heuristic->depth + depth,
                   path_progress_at(heuristic->path, par),
                   trajectory->points[par].score,
                   heuristic->closes_at > 0 && depth > heuristic->closes_at,
                   {0}};
    FOR_EACH_LANE(lane, evaluation->active) {
        const uint64_t carried = evaluation->carried[lane];
        evaluation->stage[lane] = level.stages[lane] = carried == HAS_FAILED ? 0 : (uint16_t)(carried >> 48);
    }
    evaluation->depth = level.depth;
    heuristic->rules->evaluate(instance->rules_instance, evaluation);
    evaluation->depth = depth;
    LaneSet failed = 0;
    FOR_EACH_LANE(lane, evaluation->active) {
        if (depth == 0) {
            evaluation->score[lane] = (int32_t)(biased(0, LEAD_BITS) << TIE_BITS);
            evaluation->goal = 0;
        } else if (evaluation->carried[lane] == HAS_FAILED ||
                   !evaluate_lane(instance, evaluation, &level, lane)) {
            evaluation->carried[lane] = HAS_FAILED;
            evaluation->score[lane] = INT32_MIN;
            failed |= (LaneSet)1 << lane;
        }
    }
    evaluation->failed = failed;
}

static void allow(void *opened, uint32_t depth, LaneSet active, LaneSet *allowed) {
    const Instance *instance = opened;
    instance->heuristic->rules->allow(instance->rules_instance, instance->heuristic->depth + depth, active,
                                      allowed);
}

// A state may always follow the trajectory, even where the profile would not try that input.
static void allow_by_cursor(void *opened, uint32_t depth, const uint64_t *carried, LaneSet active,
                            LaneSet *allowed) {
    const Instance *instance = opened;
    const ProgressHeuristic *heuristic = instance->heuristic;
    const InputChoice *choice = &heuristic->choice;
    const uint32_t frames = heuristic->path->trajectory->frames;
    const bool only_follows = heuristic->only_follows && depth >= heuristic->closes_at;
    for (uint32_t code = only_follows ? 0 : choice->common; code < choice->count; code++) {
        allowed[code] = 0;
    }
    FOR_EACH_LANE(lane, active) {
        const uint32_t frame = (uint32_t)carried[lane];
        const uint32_t next = frame < frames ? path_next_input(heuristic->path, frame) : 0;
        const uint32_t end = frame < frames ? MIN(frame + RARE_INPUT_EARLY, frames) : 0;
        for (uint32_t at = frame - MIN(frame, (uint32_t)RARE_INPUT_LATE); at < end; at++) {
            const uint32_t code = instance->codes[at];
            if (code < choice->count && (at == next || (code >= choice->common && !only_follows))) {
                allowed[code] |= (LaneSet)1 << lane;
            }
        }
    }
}

Evaluator heuristic_evaluator(const ProgressHeuristic *heuristic) {
    const Evaluator *rules = heuristic->rules;
    // To get in step, a state may have to come back to where a faster one has been.
    return (Evaluator){.context = (void *)heuristic,
                       .open = open_instance,
                       .close = close_instance,
                       .evaluate = evaluate,
                       .allow = rules->allow ? allow : NULL,
                       .allow_by_carried = allow_by_cursor,
                       .has_goal = true,
                       .has_position = true,
                       .reads_depth = rules->reads_depth || heuristic->rejoin_at > 0};
}
