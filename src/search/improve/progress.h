// The evaluator of `improve`: it wraps a part's, and scores a state by its lead along a path. The profile's
// own score only settles ties.
//
// A lead by position alone is often false: the state is about to fall, or is on the wrong side of a wall. So
// some of the beam is kept for followers: states that play the trajectory's own inputs and stay on its path.
// The longer one has followed, the surer its lead is. Followers also get a lead past the moves that no search
// would find again.
#pragma once

#include "search/improve/milestones.h"
#include "search/improve/reference_path.h"

// A state that has followed for this many frames in a row is taken to be in step with the trajectory.
enum { IN_STEP_FRAMES = 48 };

// What a state carries.
typedef struct {
    uint32_t frame;  // of the trajectory, that it has come to
    uint32_t streak; // frames for which it has followed, up to IN_STEP_FRAMES
} PathCursor;

// The first `common` are tried everywhere. The others only near where the trajectory holds them.
typedef struct {
    const Input *inputs;
    uint32_t count;
    uint32_t common;
} InputChoice;

typedef struct {
    const Evaluator *rules;
    const MilestoneRules *milestones; // that `rules` is made of
    const ReferencePath *path;
    uint32_t depth; // of the search's start state, in the rules' count
    PathCursor start;

    // If not 0, no state begins to follow after this depth of the search, so that at its end the best are in
    // step.
    uint32_t closes_at;
    bool only_follows; // and from then on all others fail

    // If `rejoin_at` is not 0, it is a goal too to be in step with the trajectory at that frame of it or
    // later.
    uint32_t rejoin_at;
    int32_t least_lead; // a state that is not this many frames ahead of the trajectory is no follower

    InputChoice choice;
} ProgressHeuristic;

// The heuristic must outlive it.
Evaluator heuristic_evaluator(const ProgressHeuristic *heuristic);

// The cursor of the state after `frames` of the trajectory's inputs, from that of its parent.
PathCursor heuristic_follow(const ProgressHeuristic *heuristic, PathCursor parent,
                            const Trajectory *trajectory, uint32_t frames);
// Whether the state has failed. Where the trajectory itself fails, a state in the same place may too.
bool heuristic_rejects(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point);
bool heuristic_has_arrived(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point);
// Whether a state at that frame of the path, which goes from one stage to another, comes to a scene or to
// the end far from where the trajectory does. That is seldom what it seems: dying loads a room much as a door
// does.
bool path_is_skipped(const ReferencePath *path, const MilestoneRules *rules, uint32_t frame, uint32_t before,
                     uint32_t after);
// The lead that one of its scores stands for, in the path's units.
int64_t heuristic_lead(int32_t score);

// A state carries its own stage too, because the one that it is ranked by may be held back.
static inline uint64_t cursor_pack(PathCursor cursor, uint16_t stage) {
    return (uint64_t)stage << 48 | (uint64_t)cursor.streak << 32 | cursor.frame;
}
