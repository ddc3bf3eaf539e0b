// The evaluator of `improve`: it wraps a profile's, and scores a state by its progress along a guide. The
// profile's own score only settles ties.
#pragma once

#include "search/improve/guide.h"

// So many moves in a row just like the line's, and a state is taken to be in step with it.
enum { IN_STEP_FRAMES = 16 };

// What a state carries.
typedef struct {
    uint32_t frame;  // of the line, that it has come to
    uint32_t streak; // up to IN_STEP_FRAMES
} Track;

typedef struct {
    const Evaluator *rules;
    const Guide *guide;
    uint32_t depth; // of the search's start state, in the rules' count
    Track start;

    // If `rejoin_at` is not 0, it is a goal too to be in step with the line at that frame of it or later, and
    // at least `least_lead` frames ahead of it.
    uint32_t rejoin_at;
    uint32_t least_lead;
    bool past_goal; // the rules' goal and failures no longer count
} Follower;

// The follower must outlive it.
Evaluator follower_evaluator(const Follower *follower);

// The track of a state at `point`, `depth` frames from the rules' start, from that of its parent.
Track follower_track(const Follower *follower, Track parent, const Point *point, uint32_t depth);
// Whether the state has failed. Where the line itself fails, a state that follows it may too.
bool follower_rejects(const Follower *follower, Track track, const Point *point);
bool follower_has_arrived(const Follower *follower, Track track, const Point *point);
// The guide's progress that one of its scores stands for.
int64_t follower_progress(const Follower *follower, int32_t score);

static inline uint64_t track_pack(Track track) {
    return (uint64_t)track.streak << 32 | track.frame;
}
