// Where a position lies in the picture. Games count in pixels, subpixels or tiles, from the corner of the
// screen or of the level, so this finds the reading under which the position follows something that moves.
#pragma once

#include "report/panorama.h"

enum { SCREENSHOT_LIMIT = 32 };

// One screen of a scene.
typedef struct {
    Picture picture;
    ReportPoint camera;
    ReportPoint player;
} Screenshot;

// In the panorama, the player is at position * scale + offset, plus the camera if `on_screen`.
typedef struct {
    double scale_x;
    double scale_y;
    double offset_x;
    double offset_y;
    bool on_screen;
    bool found;
} Placement;

// The screenshots are of one size, and the panorama holds them all.
bool placement_find(const Panorama *panorama, const Screenshot *screenshots, size_t count,
                    Placement *placement, Error *error);
