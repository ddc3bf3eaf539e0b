// The part of a searching command that a profile with moves needs.
#pragma once

#include "cli/search/search_run.h"
#include "search/moves/moves.h"

extern const Option moves_options[];

typedef struct {
    MovesRequest request;
    MovesResult result;
    Buffer details;
    ReportHeatMap heat_maps[HEAT_MAP_LIMIT];
    char titles[HEAT_MAP_LIMIT][16];
} MovesJob;

// In place of search_command_run and search_command_finish, for a profile of either kind. Start `moves`
// zeroed.
bool moves_job_run(MovesJob *moves, SearchCommand *command, Error *error);
Status moves_job_finish(MovesJob *moves, SearchCommand *command, Error *error);
void moves_job_close(MovesJob *moves);
