// `moves`: turns a shot list into a movie.
#include <stdlib.h>

#include "base/memory.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/search_run.h"
#include "search/moves/shot_list.h"

static Status print_result(const SearchCommand *command, const ShotListEnd *end, Error *error) {
    print_warnings(&command->job.game->warnings);
    if (command->call->json) {
        return print_json(json_pack("{sI sI sb ss}", "frames", (json_int_t)end->frames, "moves",
                                    (json_int_t)end->moves, "goal", end->reached_goal, "emulator",
                                    game_timing_name(command->job.game)),
                          STATUS_DONE, error);
    }
    printf("%zu frames in %zu move%s; the goal is %s\n", end->frames, end->moves, end->moves == 1 ? "" : "s",
           end->reached_goal ? "reached" : "not reached");
    search_command_print_written(command, end->frames);
    return STATUS_DONE;
}

static Status play_list(const Call *call, Error *error) {
    SearchCommand command;
    ShotListEnd end = {0};
    const bool ok = search_command_open(&command, call, call->words[0], error) &&
                    shot_list_to_movie(call->words[1], &command.job.task, command.job.output, &end, error);
    const Status status = ok ? print_result(&command, &end, error) : STATUS_BAD_INPUT;
    search_command_close(&command);
    return status;
}

// One shot at a time is fastest on one thread and one lane.
static Status run_moves(const Call *call, Error *error) {
    Call alone = *call;
    alone.given = memory_new(call->given_count + 2, sizeof(GivenOption), error);
    if (!alone.given) {
        return STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < call->given_count; i++) {
        alone.given[i] = call->given[i];
    }
    alone.given[alone.given_count++] = (GivenOption){&(Option){.name = "threads"}, "1"};
    alone.given[alone.given_count++] = (GivenOption){&(Option){.name = "lanes"}, "1"};
    const Status status = play_list(&alone, error);
    free(alone.given);
    return status;
}

static const Option list_options[] = {
    {"output", "MOVIE", "write the whole movie, from power-on, here", 'o'},
    {"rom", "ROM", "use this ROM, not the profile's", 0},
    {"start", "MOVIE", "start after this movie, not the profile's", 0},
    {0},
};

const Command moves_commands[] = {
    {.name = "moves",
     .words = "PROFILE LIST -o MOVIE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Turn a shot list into a movie",
     .example = "frameshave moves pool.lua pool-shots.txt -o pool.fm2",
     .options = {list_options, game_options, symbol_options},
     .run = run_moves},
    {0},
};
