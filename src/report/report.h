// One self-contained HTML page about a route (docs/report.md). It replays the movies itself, for positions
// and pictures. Only `title`, `spec` and `route` are needed; a part with no data is left off the page.
#pragma once

#include "profile/profile.h"

// A whole movie from power-on, up to its goal.
typedef struct {
    const Input *inputs;
    size_t frames;
} ReportRun;

// A line under the title, such as "Emulator" and "FCEUX", or a movie's author or comment.
typedef struct {
    const char *label;
    const char *text;
} ReportFact;

// The search at one moment. Log as many as you like; the page thins them out.
typedef struct {
    double seconds;
    uint64_t steps;  // so far
    uint64_t states; // kept at this depth
    uint32_t frame;  // the depth
    double score;    // the best; NAN if there is none
} ReportSample;

typedef struct {
    uint32_t frame; // of the new movie
    int32_t gained; // there, not in all
} ReportGain;

// Cell i stands for the value from + i * step.
typedef struct {
    const char *name;
    int32_t from;
    int32_t step;
    uint32_t count;
    int32_t chosen; // the value that was played
} ReportAxis;

typedef struct {
    const char *title; // such as "Move 3"
    ReportAxis x;
    ReportAxis y;
    const float
        *scores; // y.count rows of x.count; higher is better; NAN where the move failed or was not tried
} ReportHeatMap;

typedef struct {
    const char *title;
    const MachineSpec *spec;
    const Profile *profile; // for its `position`
    ReportRun route;
    ReportRun old;
    size_t first_frame; // the movies are the same before this frame, and the page begins here

    const ReportFact *facts;
    size_t fact_count;
    const ReportSample *samples; // in order of time
    size_t sample_count;
    const ReportGain *gains; // in order of frame. Without them, gains are read off the two routes
    size_t gain_count;
    const ReportHeatMap *heat_maps;
    size_t heat_map_count;
} Report;

bool report_write(const Report *report, const char *path, Error *error);
