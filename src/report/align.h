// How far one route is ahead of another, frame by frame.
#pragma once

#include "report/track.h"

// For each frame of `route` from `first` on, fills in how many frames later `old` was at the same point.
// The two begin together at `first` and end together at their last frames, which both must have.
bool align_tracks(const ReportTrack *route, const ReportTrack *old, size_t first, int32_t *leads,
                  Error *error);
