// Many screens laid over one another as the camera moves. Each pixel takes the colour that it had most of
// the time, which leaves the scenery and removes what moves.
#pragma once

#include "base/picture.h"
#include "report/track.h"

// A zeroed one is empty. Places are in pixels from the first screen's corner.
typedef struct {
    uint32_t *cells; // a colour, and in the top byte how far it leads the others
    ReportPoint low;
    ReportPoint high; // just past the last pixel
} Panorama;

// Whether it can still grow to hold a picture at that place.
bool panorama_fits(const Panorama *panorama, Picture picture, ReportPoint corner);
bool panorama_paint(Panorama *panorama, Picture picture, ReportPoint corner, Error *error);
// For a place that has been painted: the colours from there to the right, each to be masked with 0xFFFFFF.
const uint32_t *panorama_line(const Panorama *panorama, ReportPoint place);
// Turns it into a picture from `low` to `high`, which is good until it is freed. It takes no more paint.
Picture panorama_finish(Panorama *panorama);
void panorama_free(Panorama *panorama);
