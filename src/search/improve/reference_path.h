// Measures how far a state has come along the path of a trajectory.
//
// A state remembers the frame of the trajectory that it was nearest to, and looks only a little way on from
// there. That tells laps and crossings apart. Its progress is the length of the path up to a point just
// ahead, less the way that it still has to go to that point, so a cut corner counts for what it saves. A
// distance is the time that it takes at the trajectory's top speeds, with both axes moving at once; no game's
// units matter.
#pragma once

#include "search/improve/trajectory.h"

// The progress made in one frame at top speed.
enum { PROGRESS_UNIT = 64 };

typedef struct {
    uint32_t reach; // how many stops a state may pass in one frame: the longest detour that it can skip
    uint32_t look;  // how far ahead it aims, in frames at top speed
    uint32_t pull;  // the sixteenths of its distance from the path that count against it
    bool trusts;    // states that leave the path rank above its followers, and the latest stage comes first
    bool crowds;    // the beam does not spread over places: all of it goes to the leaders
} PathStyle;

// Where the trajectory stands for one frame or more.
typedef struct {
    int64_t length; // of the path, up to its first frame
    uint32_t first;
    uint32_t last;
    uint32_t segment;
    uint32_t aim; // a stop of the same segment
} PathStop;

// A stretch of stops in one zone and stage, with no leap in it.
typedef struct {
    uint32_t first;
    uint32_t last;
} PathSegment;

typedef struct {
    const Trajectory *trajectory;
    PathStyle style;
    uint32_t top_speed[2];
    uint32_t wraps[2]; // each coordinate is taken modulo this; 0 for 2^32
    bool counts_score; // it rises only now and then, as with things collected, so each rise begins a segment
    uint32_t *stop_of; // by frame
    PathStop *stops;
    uint32_t stop_count;
    PathSegment *segments;
    uint32_t segment_count;
} ReferencePath;

typedef struct {
    int64_t progress;
    uint32_t frame; // of the trajectory
} PathMatch;

// Replaces `path`, which may be zeroed. The trajectory must not change while the path is in use.
bool path_build(ReferencePath *path, const Trajectory *trajectory, PathStyle style, Error *error);
void path_free(ReferencePath *path);

// For a state at `point` whose parent was at that frame of the trajectory.
PathMatch path_locate(const ReferencePath *path, uint32_t frame, const PathPoint *point);
// For the trajectory's own state after that many frames.
int64_t path_progress_at(const ReferencePath *path, uint32_t frame);
// For a state at `point` that has come to that frame.
int64_t path_progress(const ReferencePath *path, uint32_t frame, const PathPoint *point);
// The frame that a state has come to if it has played the trajectory's next input and is still on its path.
// Lag frames of either are passed over. -1 if it has not.
int64_t path_follow(const ReferencePath *path, uint32_t frame, Input input, const PathPoint *point);
// The frame whose input a state at that frame plays next, if it follows the trajectory.
uint32_t path_next_input(const ReferencePath *path, uint32_t frame);
// The stage that a follower may have come to at that frame.
uint16_t path_stage_at(const ReferencePath *path, uint32_t frame);
// How many stops there are from that frame until the trajectory has come to that stage.
uint32_t path_stops_to_stage(const ReferencePath *path, uint32_t frame, uint32_t stage);
// Fills a share of the beam's width for each frame. Gains lie where the trajectory slows down or turns, and
// are set up just before, so little is spent where it goes straight on at top speed.
void path_share_width(const ReferencePath *path, uint8_t *shares);
