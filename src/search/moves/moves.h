// The search over whole moves, as a library call (docs/moves.md). It takes the place of job_search:
//
//     job_open(&job, ...) && moves_search(&job, &request, &moves, error) && job_write(&job, error) &&
//         moves_write(&job, &request, &moves, error)
//
// It first plays the greedy choice, and then tries to beat that with a beam. The route never depends on
// threads or lanes, nor on whether the search was resumed.
#pragma once

#include "search/job.h"
#include "search/moves/heat_map.h"

enum { HEAT_MAP_LIMIT = 8 };

// All of it may be zero. Check the paths with job_check_output first.
typedef struct {
    const char *list;     // where the shot list goes
    const char *log_file; // the log is added to it
    MoveLogWriter *show_log;
    void *context;
    bool heat_maps;
    bool saves_no_levels; // the route is only a piece of the job's movie
} MovesRequest;

typedef struct {
    ShotParameters parameters; // their names belong to the profile
    Shot *shots;
    size_t count;
    int64_t gain;
    SweepEffort effort;
    uint32_t greedy_frames;            // what the greedy choice took; 0 if it did not reach the goal
    uint32_t width;                    // of the beam that ran; 1 if none did
    HeatMap heat_maps[HEAT_MAP_LIMIT]; // for the first moves, as far as time allowed
    size_t heat_map_count;
    Error why; // no route was found, and what to change; empty for a limit that the options set
    Error log_failure;
    uint8_t *origin; // MovePlayer's
} MovesResult;

// Fills job->result too. False only for an error. Free `moves` either way, after job_write.
bool moves_search(SearchJob *job, const MovesRequest *request, MovesResult *moves, Error *error);
// Writes the shot list, if the movie was written. Also fails if the log was not written in full.
bool moves_write(SearchJob *job, const MovesRequest *request, const MovesResult *moves, Error *error);
void moves_result_free(MovesResult *moves);
