// `improve`: makes a movie reach a profile's goal sooner.
#include "search/improve/improve.h"
#include "base/memory.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/improve_outcome.h"

enum { PASS_LIMIT = 1000000 };

static const Option improve_options[] = {
    {"from", "FRAME", "change nothing before this frame of the movie", 0},
    {"to", "FRAME", "search up to this frame; after it, change only what keeps the rest in sync", 0},
    {"window", "N", "search this many frames at a time (default 600)", 0},
    {"passes", "N", "go over the movie at most this often (default: until it stops gaining)", 0},
    {0},
};

static bool check_profile(const SearchCommand *command, Error *error) {
    const Profile *profile = command->job.profile;
    bool has_score = true;
    for (size_t i = 0; i < profile->stage_count; i++) {
        has_score &= profile->stages[i].score != NULL;
    }
    if (profile->moves) {
        return SCRIPT_FAIL(profile->moves, error,
                           "improve works frame by frame; give it a profile with 'inputs'");
    }
    if (profile->objective == OBJECTIVE_SCORE) {
        return SCRIPT_FAIL(profile->root, error,
                           "improve needs a 'goal' that the movie reaches, to reach it sooner");
    }
    return profile->position_count > 0 || has_score ||
           SCRIPT_FAIL(profile->root, error,
                       "improve needs a 'position', such as position = { \"x\", \"y\" }, to "
                       "follow the movie by; `frameshave learn` can find one");
}

static void tell_pass(void *context, const ImprovePass *pass) {
    SearchCommand *command = context;
    search_command_clear_progress(command);
    fprintf(stderr, "pass %u: %zu frames, %u gained, with up to %llu states a frame, in %.1f s\n",
            pass->number, command->job.game->movie.frames + pass->frames, pass->gained,
            (unsigned long long)pass->widest, pass->seconds);
}

static bool read_request(SearchCommand *command, ImproveRequest *request, Error *error) {
    const Call *call = command->call;
    const int64_t start = (int64_t)command->job.game->movie.frames;
    int64_t from = start;
    int64_t to = INT32_MAX;
    int64_t window = 0;
    int64_t passes = 0;
    if (!call_integer(call, "from", 0, (int64_t)command->job.whole.frames, &from, error) ||
        !call_integer(call, "to", 0, INT32_MAX, &to, error) ||
        !call_integer(call, "window", IMPROVE_LEAST_WINDOW, IMPROVE_WINDOW_LIMIT, &window, error) ||
        !call_integer(call, "passes", 1, PASS_LIMIT, &passes, error)) {
        return false;
    }
    from = MAX(from, start);
    *request = (ImproveRequest){.problem = &command->job.task.problem,
                                .inputs = command->job.whole.inputs + start,
                                .frames = (uint32_t)((int64_t)command->job.whole.frames - start),
                                .first_frame = (uint32_t)start,
                                .from = (uint32_t)(from - start),
                                .to = (uint32_t)(to - start),
                                .window = (uint32_t)window,
                                .passes = (uint32_t)passes,
                                .tell = job_leads(&command->job) && !call->json ? tell_pass : NULL,
                                .tell_context = command};
    return to > from ||
           FAIL(error, "--to: it must be after frame %lld, where the search begins", (long long)from);
}

static bool search(SearchCommand *command, ImproveResult *result, Error *error) {
    ImproveRequest request;
    if (!check_profile(command, error) || !read_request(command, &request, error) ||
        !task_check(&command->job.task, error)) {
        return false;
    }
    const SearchOptions options = search_command_begin(command);
    const bool ran = improve_run(&request, &options, result, error);
    search_command_clear_progress(command);
    return ran;
}

static Status run_improve(const Call *call, Error *error) {
    SearchCommand command;
    ImproveResult result = {0};
    Status status = STATUS_BAD_INPUT;
    if (search_command_open_movie(&command, call, call->words[0], call->words[1], error) &&
        search(&command, &result, error)) {
        status = improve_finish(&command, &result, error);
    }
    improve_result_free(&result);
    search_command_close(&command);
    return status;
}

const Command improve_commands[] = {
    {.name = "improve",
     .words = "PROFILE MOVIE -o MOVIE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Make a movie reach a profile's goal sooner",
     .example = "frameshave improve demo.lua demo.fm2 --width 200 -o shorter.fm2",
     .options = {improve_options, search_options, game_options, symbol_options},
     .run = run_improve},
    {0},
};
