// One self-contained HTML page about a route (docs/report.md). It replays the movies itself, for positions
// and pictures. Only `title`, `spec` and `route` are needed; a part with no data is left off the page.
#pragma once

#include "profile/profile.h"
#include "report/search_log.h"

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
    uint32_t coast; // blank frames at the end of `route` that do not count towards its length
    uint32_t old_coast;
    size_t first_frame; // the movies are the same before this frame, and the page begins here

    const char *ending; // a sentence that says why the search ended
    const ReportFact *facts;
    size_t fact_count;
    const ReportLog *log;
    const ReportGain *gains; // in order of frame; each gets a ring
    size_t gain_count;
    // Every change of the lead, if `gains` merges some. With neither, the lead is read off the two routes.
    const ReportGain *lead_changes;
    size_t lead_change_count;
    const ReportHeatMap *heat_maps;
    size_t heat_map_count;
    size_t move_count; // if that is more
} Report;

bool report_write(const Report *report, const char *path, Error *error);
