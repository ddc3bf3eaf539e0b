// `search`: finds the fastest inputs to a profile's goal.
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/moves_run.h"
#include "cli/search/search_findings.h"

static const Option start_options[] = {
    {"from", "N", "keep only the first N frames of the start movie, and search from there", 0},
    {0},
};

static Status run_search(const Call *call, Error *error) {
    int64_t from = 0;
    if (!call_integer(call, "from", 0, MOVIE_FRAME_LIMIT, &from, error)) {
        return STATUS_BAD_INPUT;
    }
    const JobRequest request = {.profile = call->words[0],
                                .game = {.has_from = call_flag(call, "from"), .from = (size_t)from}};
    SearchCommand command;
    MovesJob moves = {0};
    Status status = STATUS_BAD_INPUT;
    if (search_command_open_files(&command, call, request, error) && moves_job_run(&moves, &command, error)) {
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
     .options = {search_options, start_options, findings_options, moves_options, game_options,
                 symbol_options},
     .run = run_search},
    {0},
};
