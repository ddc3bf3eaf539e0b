// `improve`: makes a movie shorter.
#include "search/improve/improve.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/improve_outcome.h"

enum { PASS_LIMIT = 1000000, LONGEST_PROFILE = 1 << 20 };

static const Option improve_options[] = {
    {"from", "FRAME", "change nothing before this frame of the movie", 0},
    {"to", "FRAME", "search up to this frame; after it, change only what keeps the rest in sync", 0},
    {"window", "N", "search this many frames at a time (default 600)", 0},
    {"passes", "N", "go over each part at most this often (default: until it stops gaining)", 0},
    {"goal-only", NULL, "end the new movie at the profile's goal, and ask nothing else of it", 0},
    {0},
};

// A profile need not end in .lua, but it is text, and no ROM is.
static bool is_profile(const char *path) {
    Buffer bytes = {0};
    Error ignored;
    const bool is_text =
        path_has_extension(path, ".lua") ||
        (file_read(path, LONGEST_PROFILE, &bytes, &ignored) && strlen(buffer_text(&bytes)) == bytes.size);
    buffer_free(&bytes);
    return is_text;
}

static void tell_progress(void *context, const ImproveProgress *progress) {
    SearchCommand *command = context;
    command->best_frames = progress->frames;
    if (command->call->json) {
        return;
    }
    search_command_clear_progress(command);
    if (progress->part > 0) {
        fprintf(stderr, "round %u, part %u of %u: %d frames ahead of the old movie (%+d), in %.1f s\n",
                progress->pass, progress->part, progress->parts, progress->lead, progress->gained,
                progress->seconds);
        return;
    }
    fprintf(stderr, "pass %u: %zu frames, %d gained, with up to %llu states a frame, in %.1f s\n",
            progress->pass, command->job.game->movie.frames + progress->frames, progress->gained,
            (unsigned long long)progress->widest, progress->seconds);
}

static bool read_settings(SearchCommand *command, ImproveSettings *settings, Error *error) {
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
    *settings = (ImproveSettings){.from = (uint32_t)(from - start),
                                  .to = (uint32_t)(to - start),
                                  .window = (uint32_t)window,
                                  .passes = (uint32_t)passes,
                                  .goal_only = call_flag(call, "goal-only"),
                                  .tell = job_leads(&command->job) ? tell_progress : NULL,
                                  .tell_context = command};
    return to > from ||
           FAIL(error, "--to: it must be after frame %lld, where the search begins", (long long)from);
}

static Status run_improve(const Call *call, Error *error) {
    JobRequest files = {.whole = call->words[1]};
    *(is_profile(call->words[0]) ? &files.profile : &files.game.rom) = call->words[0];
    SearchCommand command;
    ImproveSettings settings;
    ImproveResult result = {0};
    Status status = STATUS_BAD_INPUT;
    if (search_command_open_files(&command, call, files, error) &&
        read_settings(&command, &settings, error)) {
        interrupt_catch();
        const bool ran = improve_run(&command.job, &settings, &result, error);
        search_command_clear_progress(&command);
        status = ran ? improve_finish(&command, &result, error) : STATUS_BAD_INPUT;
    }
    improve_result_free(&result);
    search_command_close(&command);
    return status;
}

const Command improve_commands[] = {
    {.name = "improve",
     .words = "ROM|PROFILE MOVIE -o MOVIE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Make a movie shorter, so that it still does the same",
     .example = "frameshave improve demo.nes demo.fm2 --width 200 -o shorter.fm2",
     .options = {improve_options, search_options, game_options, symbol_options},
     .run = run_improve},
    {0},
};
