// Cuts a movie into scenes, wherever the picture changes as a whole, and makes one map of each.
#pragma once

#include <jansson.h>

#include "report/track.h"

// Appends to the array `scenes`. `machine` comes from replay_open(). Frames count from `first` in the result.
bool scenes_find(const Report *report, Machine *machine, const ReportTrack *track, size_t first,
                 json_t *scenes, Error *error);
