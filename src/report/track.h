// Where the player is after each frame of a movie.
#pragma once

#include "movie/replay.h"
#include "report/report.h"

typedef struct {
    int32_t x;
    int32_t y;
} Place;

typedef struct {
    ReportRun run;
    Place *places; // one for each frame; all 0 if the profile has no position
} Track;

bool track_record(Track *track, const Report *report, ReportRun run, Error *error);
void track_free(Track *track);

// Plays a run on a machine from replay_open().
bool report_replay(ReportRun run, Machine *machine, FrameHook *hook, void *context, Error *error);

// Along the axes, not as the crow flies.
int64_t place_distance(Place a, Place b);
// About the median of the moves from frame `first` on that are not 0; 0 if there are none.
int64_t track_usual_speed(const Track *track, size_t first);
