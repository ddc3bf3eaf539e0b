// `search`: finds the fastest inputs to a profile's goal.
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/moves_run.h"
#include "cli/search/search_findings.h"

static Status run_search(const Call *call, Error *error) {
    SearchCommand command;
    MovesJob moves = {0};
    Status status = STATUS_BAD_INPUT;
    if (search_command_open(&command, call, call->words[0], error) &&
        moves_job_run(&moves, &command, error)) {
        status = moves_job_finish(&moves, &command, error);
    }
    moves_job_close(&moves);
    search_command_close(&command);
    return status;
}

const Command search_commands[] = {
    {.name = "search",
     .words = "PROFILE -o MOVIE",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "Find the fastest inputs to a profile's goal",
     .example = "frameshave search demo.lua -o route.fm2",
     .options = {search_options, findings_options, moves_options, game_options, symbol_options},
     .run = run_search},
    {0},
};
