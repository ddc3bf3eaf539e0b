// Measures how far a state has come along the path of a line.
//
// A state remembers the frame of the line that it was nearest to, and looks only a little way on from there.
// That tells laps and crossings apart. Its progress is the length of the path up to a point just ahead, less
// the way that it still has to go to that point, so a cut corner counts for what it saves. A distance is the
// time that it takes at the line's top speeds, with both axes moving at once; no game's units matter.
#pragma once

#include "search/improve/line.h"

// The progress made in one frame at top speed.
enum { GUIDE_UNIT = 64 };

typedef struct {
    uint32_t reach; // how many stations a state may pass in one frame: the longest detour that it can skip
    uint32_t look;  // how far ahead it aims, in frames at top speed
    uint32_t pull;  // the sixteenths of its distance from the path that count against it
    bool crowds;    // the beam does not spread over places: all of it goes to the leaders
} GuideStyle;

// Where the line stands for one frame or more.
typedef struct {
    int64_t length; // of the path, up to its first frame
    uint32_t first;
    uint32_t last;
    uint32_t leg;
    uint32_t aim; // a station of the same leg
} Station;

// A stretch of stations in one zone and stage, with no leap in it.
typedef struct {
    uint32_t first;
    uint32_t last;
} Leg;

typedef struct {
    const Line *line;
    GuideStyle style;
    uint32_t top_speed[2];
    bool counts_score;    // it rises only now and then, as with things collected, so each rise begins a leg
    uint32_t *station_of; // by frame
    Station *stations;
    uint32_t station_count;
    Leg *legs;
    uint32_t leg_count;
} Guide;

typedef struct {
    int64_t progress;
    uint32_t frame; // of the line
    bool follows;   // it has made the very move that the line made
} Bearing;

// Replaces `guide`, which may be zeroed. The line must not change while the guide is in use.
bool guide_build(Guide *guide, const Line *line, GuideStyle style, Error *error);
void guide_free(Guide *guide);

// For a state at `point` whose parent was at that frame of the line.
Bearing guide_locate(const Guide *guide, uint32_t frame, const Point *point);
// For the line's own state after that many frames.
int64_t guide_progress_at(const Guide *guide, uint32_t frame);
