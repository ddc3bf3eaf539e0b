#include "cli/search/search_run.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/threads.h"
#include "cli/options/symbol.h"
#include "cli/options/verify.h"
#include "cli/outputs.h"
#include "cli/ranks.h"
#include "search/cluster.h"

#define PROGRESS_SECONDS 0.2

const Option search_options[] = {
    {"output", "MOVIE", "write the whole movie, from power-on, here", 'o'},
    {"rom", "ROM", "use this ROM, not the profile's", 0},
    {"start", "MOVIE", "start after this movie, not the profile's", 0},
    {"width", "N", "keep at most this many states a frame, whatever the profile says", 0},
    {"time", "T", "size the search to end within this time, such as 90s or 2h", 0},
    {"memory", "SIZE", "use at most this much memory (default 1G)", 0},
    {"threads", "N", "use this many threads (default: one for each core)", 0},
    {"lanes", "N", "step 1, 16, 32 or 64 states at a time (default: the fastest)", 0},
    {"checkpoint", "DIR", "save the search in this folder from time to time", 0},
    {"checkpoint-every", "T", "how often (default: every minute, or less often if saving is slow)", 0},
    {"resume", NULL, "go on from the checkpoint, if there is one", 0},
    {"full-key", NULL, "with no `state`, compare all memory, not only what seems to affect play", 0},
    {"keep-best", NULL, "write the way to the best state even if the goal was not reached", 0},
    {"report", "FILE.html", "write a page about the route", 0},
    {"verify", NULL, "play the result in the real FCEUX too", 0},
    FCEUX_OPTION,
    {0},
};

static void show_routes(const SearchProgress *progress) {
    if (progress->best_frames > 0) {
        fprintf(stderr, "best %u frames  ", progress->best_frames);
    }
    if (progress->level > 0) {
        fprintf(stderr, "level %u: ", progress->level);
    }
    if (progress->level_frames == 0) {
        fputs("no route yet  ", stderr);
    } else if (progress->level > 0) {
        fprintf(stderr, "%u  ", progress->level_frames);
    }
}

static void note_best_route(SearchCommand *command, uint32_t frames, uint64_t steps) {
    json_t *routes = command->best_routes;
    const json_t *last = json_array_get(routes, json_array_size(routes) - 1);
    if (!last || frames < json_integer_value(json_object_get(last, "frames"))) {
        json_array_append_new(routes,
                              json_pack("{sf sI si}", "seconds", system_seconds() - command->job.began,
                                        "steps", (json_int_t)steps, "frames", frames));
    }
}

static void show_progress(void *context, const SearchProgress *progress) {
    SearchCommand *command = context;
    const double now = system_seconds();
    if (call_flag(command->call, "report")) {
        search_command_log(command, progress);
    }
    if (progress->best_frames > 0) {
        note_best_route(command, progress->best_frames, progress->steps);
    }
    if (!command->is_watched || now < command->shown_at + PROGRESS_SECONDS) {
        return;
    }
    const uint64_t earlier = progress->steps >= command->shown.steps ? command->shown.steps : 0;
    fputc('\r', stderr);
    if (command->job.task.problem.strategy == SEARCH_AUTO) {
        show_routes(progress);
    }
    fprintf(stderr, "frame %u  %llu states  %.2f M steps/s", progress->depth,
            (unsigned long long)progress->states,
            (double)(progress->steps - earlier) / (now - command->shown_at) / 1e6);
    if (progress->pass == 0 && command->job.task.problem.evaluator.has_score) {
        fprintf(stderr, "  best score %d", progress->score);
    }
    if (progress->pass == 0 && command->job.profile->stage_count > 1) {
        fprintf(stderr, " in stage %u of %zu", progress->stage + 1, command->job.profile->stage_count);
    }
    fprintf(stderr, "  %llu MiB\033[K", (unsigned long long)(progress->memory >> 20) + 1);
    command->shows_progress = true;
    command->shown_at = now;
    command->shown = *progress;
}

void search_command_clear_progress(SearchCommand *command) {
    if (command->shows_progress) {
        fputs("\r\033[K", stderr);
    }
    command->shows_progress = false;
}

static bool read_limits(const Call *call, SearchOptions *options, Error *error) {
    static const char *const lane_names[] = {"1", "16", "32", "64"};
    static const uint32_t lane_counts[] = {1, 16, 32, 64, 0};
    size_t lanes = COUNT_OF(lane_names);
    int64_t threads = 0;
    options->memory = SEARCH_DEFAULT_MEMORY;
    if (!call_integer(call, "threads", 1, THREADS_LIMIT, &threads, error) ||
        !call_choice(call, "lanes", lane_names, COUNT_OF(lane_names), &lanes, error) ||
        !call_size(call, "memory", &options->memory, error) ||
        !call_seconds(call, "time", &options->seconds, error)) {
        return false;
    }
    options->threads = (uint32_t)threads;
    options->lanes = lane_counts[lanes];
    if (options->memory < SEARCH_LEAST_MEMORY) {
        return FAIL(error, "--memory: a search needs at least %dM", SEARCH_LEAST_MEMORY >> 20);
    }
    const uint64_t ranks = options->cluster ? options->cluster->ranks : 1;
    if (call_flag(call, "memory") && options->memory / ranks > system_memory()) {
        return FAIL(error, "--memory: this computer has only %lluM",
                    (unsigned long long)(system_memory() >> 20));
    }
    return options->seconds > 0 || !call_flag(call, "time") || FAIL(error, "--time: it must be more than 0");
}

static bool read_options(SearchCommand *command, SearchOptions *options, Error *error) {
    const Call *call = command->call;
    const bool leads = !options->cluster || options->cluster->rank == 0;
    options->interrupted = interrupt_seen;
    command->is_watched = system_is_terminal(stderr);
    options->watch =
        leads && (command->is_watched || call->json || call_flag(call, "report")) ? show_progress : NULL;
    options->watch_context = command;
    options->checkpoint = call_text(call, "checkpoint");
    options->resume = call_flag(call, "resume");
    if (!options->checkpoint && (options->resume || call_flag(call, "checkpoint-every"))) {
        return FAIL(error, "--%s needs --checkpoint DIR", options->resume ? "resume" : "checkpoint-every");
    }
    if (call_flag(call, "fceux") && !call_flag(call, "verify")) {
        return FAIL(error, "--fceux needs --verify");
    }
    return read_limits(call, options, error) &&
           call_seconds(call, "checkpoint-every", &options->checkpoint_every, error);
}

bool search_command_check_output(const SearchCommand *command, const char *path, Error *error) {
    return call_check_output(command->call, path, error) && job_check_output(&command->job, path, error);
}

static bool read_request(SearchCommand *command, JobRequest *request, Error *error) {
    const Call *call = command->call;
    const char *report = call_text(call, "report");
    int64_t width = 0;
    int64_t routes = 0;
    request->game.rom = call_flag(call, "rom") ? call_text(call, "rom") : request->game.rom;
    request->game.movie = call_text(call, "start");
    if (!call_require(call, "output", &request->game.output, error) ||
        !ranks_join(&command->cluster, error)) {
        return false;
    }
    request->options.cluster = command->cluster;
    if (!read_options(command, &request->options, error) ||
        !call_integer(call, "routes", 1, OTHER_ROUTE_LIMIT + 1, &routes, error) ||
        !call_integer(call, "width", 1, SEARCH_WIDTH_LIMIT, &width, error) ||
        !call_symbols(call, NULL, &command->symbols, error) ||
        !call_game_request(call, &request->game, &command->lists, error)) {
        return false;
    }
    request->defines = command->lists.profile ? NULL : command->lists.defines;
    request->symbols = &command->symbols;
    request->width = (uint32_t)width;
    request->routes = (uint32_t)routes;
    request->full_key = call_flag(call, "full-key");
    request->keep_best = call_flag(call, "keep-best");
    if (report && !path_has_extension(report, ".html") && !path_has_extension(report, ".htm")) {
        return FAIL(error, "--report: %s does not end in .html", report);
    }
    return call_check_output(call, request->game.output, error);
}

bool search_command_open(SearchCommand *command, const Call *call, const char *profile_path, Error *error) {
    return search_command_open_files(command, call, (JobRequest){.profile = profile_path}, error);
}

bool search_command_open_files(SearchCommand *command, const Call *call, JobRequest request, Error *error) {
    *command = (SearchCommand){
        .call = call, .fields = json_object(), .best_routes = json_array(), .shown_at = system_seconds()};
    const bool opened = read_request(command, &request, error) && job_open(&command->job, &request, error);
    print_warnings(&command->job.warnings);
    return opened && search_command_check_output(command, call_text(call, "report"), error);
}

void search_command_close(SearchCommand *command) {
    job_close(&command->job);
    game_lists_free(&command->lists);
    symbols_free(&command->symbols);
    json_decref(command->fields);
    json_decref(command->best_routes);
    ranks_leave(command->cluster);
}

SearchOptions search_command_begin(const SearchCommand *command) {
    interrupt_catch();
    return job_options_now(&command->job);
}

bool search_command_run(SearchCommand *command, Error *error) {
    interrupt_catch();
    const bool ran = job_search(&command->job, error);
    const SearchResult *result = &command->job.result;
    // The last gain may come after the last word of progress.
    if (ran && result->end == SEARCH_FOUND) {
        note_best_route(command, result->route.frames, result->steps);
    }
    search_command_clear_progress(command);
    return ran;
}
