// The search over whole moves, as a library call (docs/moves.md).
//
// It first plays the greedy choice to the goal, and then tries to beat that with a beam. The route never
// depends on threads or lanes, nor on whether the search was resumed.
#pragma once

#include "search/moves/heat_map.h"

enum { HEAT_MAP_LIMIT = 8 };

typedef struct {
    SearchTask *task;   // its profile has moves
    MoveLogWriter *log; // may be NULL
    void *log_context;
    bool heat_maps;
} MovesRequest;

typedef struct {
    ShotParameters parameters; // their names belong to the profile
    Shot *shots;
    size_t count;
    int32_t gain;
    SweepEffort effort;
    uint32_t greedy_frames;            // what the greedy choice took; 0 if it did not reach the goal
    uint32_t width;                    // of the beam that ran; 1 if none did
    HeatMap heat_maps[HEAT_MAP_LIMIT]; // for the first moves, as far as time allowed
    size_t heat_map_count;
    Error why; // no route was found, and what to change; empty for a limit that the options set
} MovesResult;

// The options must give the memory. False only for an error. Free both results either way.
bool moves_search(const MovesRequest *request, const SearchOptions *options, SearchResult *result,
                  MovesResult *moves, Error *error);
void moves_result_free(MovesResult *moves);
