#include "cli/search/search_run.h"

#include <stdlib.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "base/threads.h"
#include "cli/options/game.h"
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
    {"width", "N", "keep this many states a frame, whatever the profile says", 0},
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

static void show_progress(void *context, const SearchProgress *progress) {
    SearchJob *job = context;
    const double now = system_seconds();
    if (now < job->shown_at + PROGRESS_SECONDS) {
        return;
    }
    const uint64_t earlier = progress->steps >= job->shown.steps ? job->shown.steps : 0;
    fprintf(stderr, "\rframe %u  %llu states  %.2f M steps/s  best score %d", progress->depth,
            (unsigned long long)progress->states,
            (double)(progress->steps - earlier) / (now - job->shown_at) / 1e6, progress->score);
    if (job->profile->stage_count > 1) {
        fprintf(stderr, " in stage %u of %zu", progress->stage + 1, job->profile->stage_count);
    }
    fprintf(stderr, "  %llu MiB\033[K", (unsigned long long)(progress->memory >> 20) + 1);
    job->shows_progress = true;
    job->shown_at = now;
    job->shown = *progress;
}

void search_job_clear_progress(SearchJob *job) {
    if (job->shows_progress) {
        fputs("\r\033[K", stderr);
    }
    job->shows_progress = false;
}

bool search_job_leads(const SearchJob *job) {
    return !job->options.cluster || job->options.cluster->rank == 0;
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

static bool read_options(SearchJob *job, Error *error) {
    const Call *call = job->call;
    SearchOptions *options = &job->options;
    options->interrupted = interrupt_seen;
    options->watch = search_job_leads(job) && system_is_terminal(stderr) ? show_progress : NULL;
    options->watch_context = job;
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

static bool load_profile(SearchJob *job, Error *error) {
    Symbols symbols = {0};
    if (call_symbols(job->call, NULL, &symbols, error)) {
        job->profile = profile_load(job->profile_path, &symbols, error);
    }
    symbols_free(&symbols);
    if (job->profile) {
        print_warnings(&job->profile->symbols.warnings);
    }
    return job->profile != NULL;
}

static bool check_symbol_files(const Profile *profile, const char *output, Error *error) {
    const ScriptValue *field = script_field(profile->root, "symbols");
    const bool several = field && field->kind == SCRIPT_TABLE;
    bool distinct = true;
    for (size_t i = 0; distinct && field && i < (several ? field->count : 1); i++) {
        char *path = NULL;
        distinct = script_path(several ? &field->items[i] : field, &path, error) &&
                   file_check_distinct(output, path, error);
        free(path);
    }
    return distinct;
}

// An output may be neither a file on the command line nor one that the profile names. It finds out now, and
// not after hours of searching, that a file cannot be written.
bool search_job_check_output(const SearchJob *job, const char *path, Error *error) {
    FileWriter writer = {0};
    const bool usable =
        call_check_output(job->call, path, error) && file_check_distinct(path, job->profile_path, error) &&
        archive_check_distinct(path, job->profile->rom, error) &&
        archive_check_distinct(path, job->profile->start, error) &&
        check_symbol_files(job->profile, path, error) && (!path || file_begin(&writer, path, error));
    file_abandon(&writer);
    return usable;
}

// Puts the game of `path` in the place of the start movie's, if there is one, and cuts it to that length.
static bool adopt_movie(SearchJob *job, GameRequest request, const char *path, Error *error) {
    Game *start = job->game;
    const size_t frames = start ? start->movie.frames : 0;
    const char *start_path = request.movie;
    request.movie = path;
    job->game = call_open_game(job->call, request, error);
    Movie *movie = job->game ? &job->game->movie : NULL;
    const bool adopted = movie && movie_copy(&job->whole, movie, movie->frames, error) &&
                         (frames <= movie->frames ||
                          FAIL(error, "%s: it has %zu frames, fewer than the %zu of the start movie %s", path,
                               movie->frames, frames, start_path));
    if (adopted && frames > 0 && memcmp(movie->inputs, start->movie.inputs, frames * sizeof(Input)) != 0) {
        print_warning("%s does not begin like %s; its own first %zu frames are kept", path, start_path,
                      frames);
    }
    if (adopted) {
        movie->frames = frames;
    }
    game_close(start);
    return adopted;
}

static bool open_game(SearchJob *job, const char *movie, Error *error) {
    const Call *call = job->call;
    const Profile *profile = job->profile;
    const char *report = call_text(call, "report");
    size_t emulator = 0;
    if (!script_choice(profile->emulator, emulator_names, EMULATOR_COUNT, &emulator, error)) {
        return false;
    }
    const GameRequest request = {.rom = call_flag(call, "rom") ? call_text(call, "rom") : profile->rom,
                                 .movie =
                                     call_flag(call, "start") ? call_text(call, "start") : profile->start,
                                 .output = job->output,
                                 .libretro = profile->libretro,
                                 .has_emulator = profile->emulator != NULL,
                                 .emulator = (Emulator)emulator};
    if (!request.rom) {
        return SCRIPT_FAIL(profile->root, error, "there is no 'rom'; add that field, or give --rom");
    }
    if (report && !path_has_extension(report, ".html") && !path_has_extension(report, ".htm")) {
        return FAIL(error, "--report: %s does not end in .html", report);
    }
    if (!search_job_check_output(job, job->output, error) || !search_job_check_output(job, report, error)) {
        return false;
    }
    if (request.movie || !movie) {
        job->game = call_open_game(call, request, error);
        if (!job->game) {
            return false;
        }
    }
    return !movie || adopt_movie(job, request, movie, error);
}

bool search_job_open(SearchJob *job, const Call *call, const char *profile_path, Error *error) {
    return search_job_open_movie(job, call, profile_path, NULL, error);
}

bool search_job_open_movie(SearchJob *job, const Call *call, const char *profile_path, const char *movie,
                           Error *error) {
    *job = (SearchJob){
        .call = call, .profile_path = profile_path, .began = system_seconds(), .fields = json_object()};
    job->shown_at = job->began;
    int64_t width = 0;
    if (!call_require(call, "output", &job->output, error) || !ranks_join(&job->options.cluster, error) ||
        !read_options(job, error) || !call_integer(call, "width", 1, SEARCH_WIDTH_LIMIT, &width, error) ||
        !load_profile(job, error) || !open_game(job, movie, error) ||
        !workspace_open(&job->workspace, job->game, &job->options, error) ||
        !task_open(&job->task, job->profile, &job->workspace, error)) {
        return false;
    }
    job->options.pool = &job->workspace.pool;
    SearchProblem *problem = &job->task.problem;
    problem->width = width > 0 ? (uint32_t)width : problem->width;
    problem->fingerprint += random_mix((uint64_t)width);
    return true;
}

void search_job_close(SearchJob *job) {
    search_result_free(&job->result);
    task_close(&job->task);
    game_close(job->workspace.game ? NULL : job->game);
    workspace_close(&job->workspace);
    movie_free(&job->whole);
    profile_free(job->profile);
    json_decref(job->fields);
    ranks_leave(job->options.cluster);
}

SearchOptions search_job_begin(const SearchJob *job) {
    // Replaying the result takes about as long as getting here did.
    SearchOptions options = job->options;
    if (options.seconds > 0) {
        options.seconds =
            MAX(options.seconds * 0.99 - 2 * (system_seconds() - job->began), options.seconds / 10);
    }
    interrupt_catch();
    return options;
}

bool search_job_run(SearchJob *job, Error *error) {
    if (!task_check(&job->task, error)) {
        return false;
    }
    const SearchOptions options = search_job_begin(job);
    const bool ran = keyed_search_run(&job->task, &options, !call_flag(job->call, "full-key"), &job->result,
                                      &job->key, error);
    search_job_clear_progress(job);
    return ran;
}
