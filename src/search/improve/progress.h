// The evaluator of `improve`: it wraps a profile's, and scores a state by its progress along a path. The
// profile's own score only settles ties.
#pragma once

#include "search/improve/reference_path.h"

// So many moves in a row just like the trajectory's, and a state is taken to be in step with it.
enum { IN_STEP_FRAMES = 16 };

// What a state carries.
typedef struct {
    uint32_t frame;  // of the trajectory, that it has come to
    uint32_t streak; // up to IN_STEP_FRAMES
} PathCursor;

typedef struct {
    const Evaluator *rules;
    const ReferencePath *path;
    uint32_t depth; // of the search's start state, in the rules' count
    PathCursor start;

    // If `rejoin_at` is not 0, it is a goal too to be in step with the trajectory at that frame of it or
    // later, and at least `least_lead` frames ahead of it.
    uint32_t rejoin_at;
    int32_t least_lead;

    // The problem's inputs. If `common_inputs` is not 0, those after the first so many are tried only near
    // where the trajectory holds them.
    const Input *inputs;
    uint32_t input_count;
    uint32_t common_inputs;
} ProgressHeuristic;

// The heuristic must outlive it.
Evaluator heuristic_evaluator(const ProgressHeuristic *heuristic);

// The cursor of a state at `point`, `depth` frames from the rules' start, from that of its parent.
PathCursor heuristic_follow(const ProgressHeuristic *heuristic, PathCursor parent, const PathPoint *point,
                            uint32_t depth);
// Whether the state has failed. Where the trajectory itself fails, a state that follows it may too.
bool heuristic_rejects(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point);
bool heuristic_has_arrived(const ProgressHeuristic *heuristic, PathCursor cursor, const PathPoint *point);
// The path's progress that one of its scores stands for.
int64_t heuristic_progress(const ProgressHeuristic *heuristic, int32_t score);

static inline uint64_t cursor_pack(PathCursor cursor) {
    return (uint64_t)cursor.streak << 32 | cursor.frame;
}
