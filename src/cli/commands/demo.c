// `demo`: searches a game that is built into the program, or writes out its files.
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/json_text.h"
#include "base/memory.h"
#include "base/shipped.h"
#include "base/text.h"
#include "cli/options/game.h"
#include "cli/search/moves_run.h"
#include "movie/replay.h"

enum { DEMO_FILE_LIMIT = 1 << 24 };

// Whether a file lies in the same shipped folder as a cartridge.
static bool is_demo_file(const ShippedFile *file) {
    const size_t folder_length = (size_t)(path_name(file->name) - file->name);
    for (const ShippedFile *other = shipped_files; other->name; other++) {
        if (path_has_extension(other->name, ".nes") && strncmp(other->name, file->name, folder_length) == 0) {
            return true;
        }
    }
    return false;
}

// A file that is already there may hold the user's changes, so it stays.
static bool write_unless_present(const ShippedFile *file, const char *path, Error *error) {
    const size_t size = (size_t)(file->end - file->start);
    if (!file_exists(path)) {
        return file_write(path, file->start, size, error);
    }
    Buffer present = {0};
    const bool read = file_read(path, DEMO_FILE_LIMIT, &present, error);
    if (read && (present.size != size || memcmp(present.data, file->start, size) != 0)) {
        print_warning("%s differs from the built-in file and was kept; delete it to get a new one", path);
    }
    buffer_free(&present);
    return read;
}

// Adds each path to `paths`, unless that is NULL.
static bool write_files(const char *folder, json_t *paths, Error *error) {
    bool ok = true;
    for (const ShippedFile *file = shipped_files; ok && file->name; file++) {
        if (is_demo_file(file)) {
            char *path = memory_format(error, "%s/%s", folder, path_name(file->name));
            ok = path && write_unless_present(file, path, error);
            json_array_append_new(paths, json_text(span_of(path ? path : "")));
            free(path);
        }
    }
    return ok;
}

typedef struct {
    const Profile *profile;
    size_t frames; // to the goal; 0 until then
} PlainRun;

static bool look_for_goal(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result;
    (void)error;
    PlainRun *run = context;
    const ExprContext state = {.machine = machine, .values = &(ExprValue){.all = (int32_t)frame}};
    if (run->frames == 0 && expr_value(run->profile->stages->goal, &state)) {
        run->frames = frame + 1;
    }
    return true;
}

// Replays the plain run under the timing of the search, and says how the route compares.
static bool compare_with_plain_run(SearchCommand *command, const char *folder, Buffer *details,
                                   Error *error) {
    char *path = memory_format(error, "%s/demo.fm2", folder);
    const GameRequest request = {
        .rom = command->job.profile->rom, .movie = path, .output = command->job.output};
    Game *game = path ? call_open_game(command->call, request, error) : NULL;
    Machine *machine = game ? replay_open(&game->spec, error) : NULL;
    PlainRun run = {.profile = command->job.profile};
    const bool ok =
        machine && replay_run(machine, &game->movie, game->movie.frames, look_for_goal, &run, error);
    const size_t frames = command->job.game->movie.frames + command->job.result.route.frames;
    if (ok && run.frames >= frames) {
        buffer_format(details, "  %zu frames shaved off a plain run of %zu\n", run.frames - frames,
                      run.frames);
        command->details = buffer_text(details);
        json_object_update_new(command->fields, json_pack("{sI sI}", "plain_frames", (json_int_t)run.frames,
                                                          "shaved", (json_int_t)(run.frames - frames)));
    }
    machine_close(machine);
    game_close(game);
    free(path);
    return ok;
}

static Status search_demo(const Call *call, const char *folder, const char *profile, bool keep,
                          Error *error) {
    SearchCommand command;
    MovesJob moves = {0};
    Buffer details = {0};
    bool ok = search_command_open(&command, call, profile, error) && moves_job_run(&moves, &command, error);
    if (ok && command.job.result.end == SEARCH_FOUND && !command.job.profile->moves) {
        ok = compare_with_plain_run(&command, folder, &details, error);
    }
    command.output_is_scratch = !keep;
    const Status status = ok ? moves_job_finish(&moves, &command, error) : STATUS_BAD_INPUT;
    buffer_free(&details);
    moves_job_close(&moves);
    search_command_close(&command);
    return status;
}

// The game's files go into a folder of their own, and so does the movie if none is asked for: it is still
// written, read back and replayed.
static Status run_in_folder(const Call *call, const char *name, const char *folder, Error *error) {
    const bool keep = call_flag(call, "output");
    char *profile = memory_format(error, "%s/%s.lua", folder, name);
    char *movie = memory_format(error, "%s/route.fm2", folder);
    Call with_movie = *call;
    with_movie.word_count = 0;
    with_movie.given = memory_new(call->given_count + 1, sizeof(GivenOption), error);
    Status status = STATUS_BAD_INPUT;
    if (profile && movie && with_movie.given && write_files(folder, NULL, error)) {
        for (size_t i = 0; i < call->given_count; i++) {
            with_movie.given[i] = call->given[i];
        }
        with_movie.given[call->given_count] = (GivenOption){&(Option){.name = "output"}, movie};
        with_movie.given_count += !keep;
        status = search_demo(&with_movie, folder, profile, keep, error);
    }
    free(with_movie.given);
    free(profile);
    free(movie);
    return status;
}

static Status list_files(const Call *call, const char *folder, Error *error) {
    json_t *paths = json_array();
    const bool ok = folder_create(folder, error) && write_files(folder, paths, error);
    if (ok && call->json) {
        return print_json(json_pack("{so}", "files", paths), STATUS_DONE, error);
    }
    for (size_t i = 0; !call->json && i < json_array_size(paths); i++) {
        puts(json_string_value(json_array_get(paths, i)));
    }
    json_decref(paths);
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

static Status run_demo(const Call *call, Error *error) {
    if (call->word_count > 0 && !span_is(span_of(call->words[0]), "pool")) {
        error_set(error, "there is no demo called '%s'; try `frameshave demo` or `frameshave demo pool`",
                  call->words[0]);
        return STATUS_BAD_INPUT;
    }
    if (call_flag(call, "files")) {
        return list_files(call, call_text(call, "files"), error);
    }
    char *folder = scratch_folder_new(error);
    const Status status = folder ? run_in_folder(call, call->word_count > 0 ? "pool" : "demo", folder, error)
                                 : STATUS_BAD_INPUT;
    scratch_folder_remove(folder);
    return status;
}

static const Option demo_options[] = {
    {"files", "DIR", "do not search: write the built-in games, profiles and movies into DIR", 0},
    {0},
};

const Command demo_commands[] = {
    {.name = "demo",
     .words = "[pool]",
     .most_words = 1,
     .summary = "Search a built-in game: a platform game, or pool",
     .example = "frameshave demo -o route.fm2",
     .options = {demo_options, search_options, moves_options, game_options},
     .run = run_demo},
    {0},
};
