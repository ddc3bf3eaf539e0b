// `search`: finds the fastest inputs to a profile's goal.
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/moves_run.h"

static Status run_search(const Call *call, Error *error) {
    SearchJob job;
    MovesJob moves = {0};
    Status status = STATUS_BAD_INPUT;
    if (search_job_open(&job, call, call->words[0], error) && moves_job_run(&moves, &job, error)) {
        status = moves_job_finish(&moves, &job, error);
    }
    moves_job_close(&moves);
    search_job_close(&job);
    return status;
}

const Command search_commands[] = {
    {.name = "search",
     .words = "PROFILE -o MOVIE",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "Find the fastest inputs to a profile's goal",
     .example = "frameshave search demo.lua -o route.fm2",
     .options = {search_options, moves_options, game_options, symbol_options},
     .run = run_search},
    {0},
};
