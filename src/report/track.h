// Where the player is after each frame of a movie.
#pragma once

#include "movie/replay.h"
#include "report/report.h"

typedef struct {
    int32_t x;
    int32_t y;
} ReportPoint;

typedef struct {
    ReportRun run;
    ReportPoint *places; // one for each frame; all 0 if the profile has no position
} ReportTrack;

bool track_record(ReportTrack *track, const Report *report, ReportRun run, Error *error);
void track_free(ReportTrack *track);

// Plays a run on a machine from replay_open().
bool report_replay(ReportRun run, Machine *machine, FrameHook *hook, void *context, Error *error);

// Along the axes, not as the crow flies.
int64_t place_distance(ReportPoint a, ReportPoint b);
// About the median of the moves from frame `first` on that are not 0; 0 if there are none.
int64_t track_usual_speed(const ReportTrack *track, size_t first);
