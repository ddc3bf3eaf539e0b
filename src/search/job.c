#include "search/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/random.h"
#include "base/system.h"
#include "base/warnings.h"
#include "movie/result.h"
#include "search/cluster.h"
#include "search/learn/position.h"
#include "search/stuck.h"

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

bool job_check_output(const SearchJob *job, const char *path, Error *error) {
    for (const Script *script = job->profile->script; script; script = script_base(script)) {
        if (!file_check_distinct(path, script_name(script), error)) {
            return false;
        }
    }
    return archive_check_distinct(path, job->profile->rom, error) &&
           archive_check_distinct(path, job->profile->start, error) &&
           check_symbol_files(job->profile, path, error) && output_check_writable(path, error);
}

static void take_warnings(SearchJob *job, Buffer *warnings) {
    buffer_append(&job->warnings, warnings->data, warnings->size);
    buffer_free(warnings);
}

static Game *open_game(SearchJob *job, const GameRequest *request, Error *error) {
    Game *game = game_open(request, error);
    if (game) {
        take_warnings(job, &game->warnings);
    }
    return game;
}

// Opens the game of the whole movie, and cuts its movie to the length of the start movie.
static Game *open_whole(SearchJob *job, GameRequest request, Error *error) {
    const char *start_path = request.movie;
    Game *start = start_path ? open_game(job, &request, error) : NULL;
    const size_t frames = start ? start->movie.frames : 0;
    request.movie = job->request.whole;
    Game *game = start || !start_path ? open_game(job, &request, error) : NULL;
    if (game && movie_copy(&job->whole, &game->movie, game->movie.frames, error) &&
        (frames <= game->movie.frames ||
         FAIL(error, "%s: it has %zu frames, fewer than the %zu of the start movie %s", request.movie,
              game->movie.frames, frames, start_path))) {
        if (frames > 0 && memcmp(game->movie.inputs, start->movie.inputs, frames * sizeof(Input)) != 0) {
            warnings_add(&job->warnings, request.movie,
                         "it does not begin like %s; its own first %zu frames are kept", start_path, frames);
        }
        game->movie.frames = frames;
    } else {
        game_close(game);
        game = NULL;
    }
    game_close(start);
    return game;
}

static bool load_game(SearchJob *job, Error *error) {
    const Profile *profile = job->profile;
    GameRequest request = job->request.game;
    size_t emulator = 0;
    if (!script_choice(profile->emulator, emulator_names, EMULATOR_COUNT, &emulator, error)) {
        return false;
    }
    request.emulator = request.has_emulator ? request.emulator : (Emulator)emulator;
    request.has_emulator |= profile->emulator != NULL;
    request.rom = request.rom ? request.rom : profile->rom;
    request.movie = request.movie ? request.movie : profile->start;
    if (!request.rom) {
        return SCRIPT_FAIL(profile->root, error, "there is no 'rom'; add that field, or give --rom");
    }
    request.profile_core = &profile->core;
    request.program = request.program ? request.program : profile->program;
    job->game = job->request.whole ? open_whole(job, request, error) : open_game(job, &request, error);
    if (job->game) {
        job->game->spec.watchpoints = &profile->watchpoints;
    }
    return job->game != NULL;
}

// Refuses a limit within which the movie could not be written, and takes a long movie's share off the
// search's.
static bool fit_memory(SearchJob *job, Error *error) {
    enum { USUAL_MOVIE_BYTES = 2 << 20 };
    const size_t frames = MAX(job->game->movie.frames, job->whole.frames);
    const uint64_t needed = SEARCH_PROGRAM_MEMORY + result_memory(job->game, frames);
    if (needed > MAX(job->options.memory, SEARCH_LEAST_MEMORY)) {
        return FAIL(error, "%s: a movie of %zu frames needs --memory %lluM or more", job->game->movie.path,
                    frames, (unsigned long long)(needed >> 20) + 1);
    }
    const uint64_t held = (job->game->movie.frames + 2 * job->whole.frames) * sizeof(Input);
    job->options.memory -= held - MIN(held, USUAL_MOVIE_BYTES);
    return true;
}

bool job_open(SearchJob *job, const JobRequest *request, Error *error) {
    *job = (SearchJob){.request = *request, .began = system_seconds(), .options = request->options};
    job->options.memory = search_memory(&request->options);
    job->output = memory_format(error, "%s", request->game.output);
    if (job->output && request->profile) {
        Script *script = script_load_extended(request->profile, request->defines, error);
        job->profile = script ? profile_for_game(script, request->symbols, request->game.rom, error) : NULL;
    } else if (job->output) {
        job->profile = profile_empty(error);
    }
    if (!job->profile) {
        return false;
    }
    take_warnings(job, &job->profile->symbols.warnings);
    if (!job_check_output(job, job->output, error) || !load_game(job, error) || !fit_memory(job, error) ||
        !workspace_open(&job->workspace, job->game, &job->options, error) ||
        !task_open(&job->task, job->profile, &job->workspace, error)) {
        return false;
    }
    job->options.pool = &job->workspace.pool;
    SearchProblem *problem = &job->task.problem;
    problem->width = request->width > 0 ? request->width : problem->width;
    problem->fingerprint += random_mix(request->width);
    return true;
}

void job_close(SearchJob *job) {
    search_result_free(&job->result);
    task_close(&job->task);
    game_close(job->workspace.game ? NULL : job->game); // refused before the workspace took it
    workspace_close(&job->workspace);
    movie_free(&job->whole);
    profile_free(job->profile);
    buffer_free(&job->warnings);
    free(job->output);
    free(job->saved);
}

SearchOptions job_options_now(const SearchJob *job) {
    // Replaying the result takes about as long as getting here did.
    SearchOptions options = job->options;
    if (options.seconds > 0) {
        options.seconds =
            MAX(options.seconds * 0.99 - 2 * (system_seconds() - job->began), options.seconds / 10);
    }
    return options;
}

// On a slow machine, a user's score gives a route long before exploring would.
static SearchStrategy default_strategy(const SearchJob *job) {
    const Evaluator *evaluator = &job->task.problem.evaluator;
    const char *folder = job->options.checkpoint;
    const bool suits_beam = !evaluator->has_goal || (folder && search_has_beam_checkpoint(folder)) ||
                            (job->task.machine->traits.slow && evaluator->has_score &&
                             !evaluator->has_levels && job->request.routes == 0);
    return suits_beam ? SEARCH_BEAM : SEARCH_AUTO;
}

static bool find_position(SearchJob *job, Error *error) {
    SearchProblem *problem = &job->task.problem;
    const PositionQuery query = {problem->start, problem->inputs, problem->input_count, POSITION_PATIENCE};
    FoundPosition found;
    if (!position_find(&job->workspace.pool, &query, &found, error) ||
        !position_adopt(job->profile, &found, error)) {
        return false;
    }
    job->found_position = position_is_found(&found);
    problem->evaluator = rules_evaluator(&job->task.rules);
    return true;
}

static bool save_level(void *job, const SearchResult *so_far, Error *error) {
    return job_save(job, so_far, error);
}

static bool run_task(SearchJob *job, Error *error) {
    SearchOptions options = job_options_now(job);
    options.save = save_level;
    options.save_context = job;
    return task_search(&job->task, &options, !job->request.full_key, &job->result, &job->key, error);
}

// A stage that cannot be passed must not keep the search from the goal.
static bool run_without_stages(SearchJob *job, Error *error) {
    SearchProblem *problem = &job->task.problem;
    const SearchResult staged = job->result;
    const KeyReport staged_key = job->key;
    const char *checkpoint = job->options.checkpoint;
    problem->start_stage = (uint16_t)(job->profile->stage_count - 1);
    job->options.checkpoint = NULL;
    job->result = (SearchResult){0};
    const bool ran = run_task(job, error);
    job->options.checkpoint = checkpoint;
    SearchResult unused = staged;
    if (ran && job->result.end == SEARCH_FOUND) {
        warnings_add(
            &job->game->warnings, job->request.profile,
            "the search did not get past stage %u; this route goes to the last goal without the stages",
            staged.route.stage + 1);
    } else {
        problem->start_stage = 0;
        unused = job->result;
        job->result = staged;
        job->key = staged_key;
    }
    job->result.steps += unused.steps;
    search_result_free(&unused);
    return ran;
}

bool job_search(SearchJob *job, Error *error) {
    SearchProblem *problem = &job->task.problem;
    SearchResult *result = &job->result;
    problem->strategy = job->profile->strategy ? problem->strategy : default_strategy(job);
    problem->other_routes = MAX(job->request.routes, 1) - 1;
    const bool is_auto = problem->strategy == SEARCH_AUTO;
    if (!is_auto && problem->other_routes > 0) {
        return FAIL(error, "--routes needs a 'goal' and the auto strategy");
    }
    if (!task_check(&job->task, error) ||
        (is_auto && !problem->evaluator.has_position && !find_position(job, error)) ||
        !run_task(job, error)) {
        return false;
    }
    const bool is_stuck =
        result->end != SEARCH_FOUND && result->end != SEARCH_INTERRUPTED && result->end != SEARCH_OUT_OF_TIME;
    if (is_auto && is_stuck && !job->saved && result->route.stage + 1 < job->profile->stage_count &&
        !run_without_stages(job, error)) {
        return false;
    }
    // Exploring keeps only the shortest way to each place, so its routes have no idle end.
    const bool has_explored = problem->strategy == SEARCH_EXPLORE || (is_auto && result->dropped);
    return result->end == SEARCH_FOUND || !problem->evaluator.has_goal || has_explored ||
           stuck_cut_route(&job->task, &result->route, error);
}

bool job_leads(const SearchJob *job) {
    return !job->options.cluster || job->options.cluster->rank == 0;
}

bool job_keeps_route(const SearchJob *job) {
    const SearchEnd end = job->result.end;
    return end == SEARCH_FOUND || end == SEARCH_INTERRUPTED || job->request.keep_best || job->saved;
}

bool job_save(SearchJob *job, const SearchResult *so_far, Error *error) {
    if (!job_leads(job)) {
        return true;
    }
    char *path = job->saved ? job->saved : output_path(job->output, false, error);
    const bool saved = path && task_write(&job->task, so_far, (TaskOutput){path, true, false}, error);
    if (saved) {
        job->saved = path;
    } else if (!job->saved) {
        free(path);
    }
    return saved;
}

bool job_write(SearchJob *job, Error *error) {
    if (!job_leads(job) || !job_keeps_route(job)) {
        return true;
    }
    const bool finished = job->result.end == SEARCH_FOUND;
    char *path = job->saved && !finished ? memory_format(error, "%s", job->saved)
                                         : output_path(job->output, finished, error);
    if (!path) {
        return false;
    }
    free(job->output);
    job->output = path;
    const bool replaces_saved = job->saved && strcmp(job->saved, path) == 0;
    job->written = task_write(&job->task, &job->result, (TaskOutput){path, replaces_saved, true}, error);
    if (job->written && job->saved && !replaces_saved) {
        remove(job->saved);
    }
    return job->written;
}
