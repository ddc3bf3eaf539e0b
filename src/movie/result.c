#include "movie/result.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/disk.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/warnings.h"
#include "movie/formats/formats.h"
#include "movie/replay.h"

typedef struct {
    Game *game;
    const ResultRequest *request;
    size_t frames;
} PendingResult;

static const char timing_note[] = "frameshave made this for ";
static const char goal_note[] = "frameshave goal ";

static bool append_blanks(Movie *movie, size_t count, Error *error) {
    for (; count > 0; count--) {
        if (!movie_append(movie, &(Input){0}, 1, error)) {
            return false;
        }
    }
    return true;
}

static bool to_records(Game *game, const char *path, Movie *movie, Error *error) {
    const bool unstated = game->dialect == POLL_EITHER;
    if (!polls_from_frames(&game->spec, &game->dialect, movie, error) ||
        !append_blanks(movie, game->blank_records, error)) {
        return false;
    }
    if (unstated && game->dialect == POLL_BY_LATCH) {
        warnings_add(&game->warnings, path,
                     "it has a record for each latch, not for each frame; --records chooses");
    }
    if (game->blank_records > 0) {
        memmove(movie->inputs + game->blank_records, movie->inputs,
                (movie->frames - game->blank_records) * sizeof(Input));
        memset(movie->inputs, 0, game->blank_records * sizeof(Input));
    }
    return true;
}

// The blank records are for the device alone, and lag at the end has no record.
static bool to_frames(const PendingResult *pending, Movie *written, Error *error) {
    const Game *game = pending->game;
    if (game->blank_records > 0) {
        written->frames -= game->blank_records;
        memmove(written->inputs, written->inputs + game->blank_records, written->frames * sizeof(Input));
    }
    return polls_to_frames(&game->spec, &(PollDialect){game->dialect}, written, error) &&
           append_blanks(written, pending->frames - MIN(written->frames, pending->frames), error);
}

// A libretro core must show that it gets there with no state saved or loaded on the way.
static bool begins_alike(const Game *game, const MachineSpec *spec, const Movie *written) {
    bool alike = spec_is_nes_core(spec) && nes_setups_equal(&spec->nes, &game->spec.nes);
    for (size_t frame = 0; alike && frame < game->movie.frames; frame++) {
        alike = movie_input(written, frame) == game->movie.inputs[frame];
    }
    return alike;
}

static bool replay_written(const PendingResult *pending, Movie *written, Error *error) {
    MachineSpec spec = pending->game->spec;
    // An .r08 is played on whatever console it meets. Any other file must stand on what its header says.
    if (spec_is_nes_core(&spec) && !written->format->by_poll) {
        spec.nes = movie_nes_setup(written, spec.nes.rom);
        spec.nes.emulator = pending->game->spec.nes.emulator;
    }
    if (written->format->by_poll && !to_frames(pending, written, error)) {
        return false;
    }
    const ResultRequest *request = pending->request;
    if (request->played && begins_alike(pending->game, &spec, written)) {
        return request->check(request->context, request->played, written, error);
    }
    Machine *machine = replay_open(&spec, error);
    const bool good = machine &&
                      replay_run(machine, written, pending->game->movie.frames, NULL, NULL, error) &&
                      request->check(request->context, machine, written, error);
    machine_close(machine);
    return good;
}

static bool is_own_note(Span line) {
    return strncmp(line.start, timing_note, strlen(timing_note)) == 0 ||
           strncmp(line.start, game_cheats_note, strlen(game_cheats_note)) == 0 ||
           strncmp(line.start, goal_note, strlen(goal_note)) == 0;
}

static void copy_users_comments(const Movie *movie, Buffer *comments) {
    Lines lines = notes_lines(&movie->notes.comments);
    for (Span line; lines_next(&lines, &line);) {
        if (!is_own_note(line)) {
            notes_add(comments, line);
        }
    }
}

// The inputs are part of it, so a movie that was edited since is not taken for that result.
static unsigned long long goal_stamp(const Movie *movie, uint64_t goal, int64_t cost) {
    return XXH3_64bits_withSeed(movie->inputs, movie->frames * sizeof(Input), goal + (uint64_t)cost);
}

static bool is_outdone(const Movie *old, const ResultRequest *request) {
    const char *note = strstr(buffer_text(&old->notes.comments), goal_note);
    if (!note || request->goal == 0) {
        return false;
    }
    char *end = NULL;
    const unsigned long long stamp = strtoull(note + strlen(goal_note), &end, 16);
    const int64_t cost = strtoll(end, NULL, 10);
    return stamp == goal_stamp(old, request->goal, cost) && request->cost <= cost;
}

static bool same_text(const Buffer *a, const Buffer *b) {
    return !a->failed && !b->failed && strcmp(buffer_text(a), buffer_text(b)) == 0;
}

static bool same_notes(const Movie *a, const Movie *b) {
    Buffer comments[2] = {{0}};
    copy_users_comments(a, &comments[0]);
    copy_users_comments(b, &comments[1]);
    const bool same =
        same_text(&comments[0], &comments[1]) && same_text(&a->notes.authors, &b->notes.authors) &&
        same_text(&a->notes.subtitles, &b->notes.subtitles) &&
        same_text(&a->notes.markers, &b->notes.markers) && a->notes.branch_count == 0 && !a->extras.name[0];
    buffer_free(&comments[0]);
    buffer_free(&comments[1]);
    return same;
}

static bool same_play(const Movie *a, const Movie *b) {
    return a->frames == b->frames && a->setup.emulator == b->setup.emulator &&
           (a->frames == 0 || memcmp(a->inputs, b->inputs, a->frames * sizeof(Input)) == 0);
}

// Whether the movie at the request's path has nothing that `written` lacks.
static bool replaces_nothing(const ResultRequest *request, const Movie *written) {
    const char *path = request->path;
    Error unused;
    Movie old;
    if (disk_kind(path) != DISK_FILE || !movie_read(&old, path, &unused)) {
        return false;
    }
    const bool needless = movie_use_buttons_of(&old, written, &unused) && same_notes(&old, written) &&
                          (same_play(&old, written) || is_outdone(&old, request));
    movie_free(&old);
    return needless;
}

static bool approve(void *context, Movie *written, Error *error) {
    const PendingResult *pending = context;
    const bool keeps_old = !pending->request->replaces_own && !replaces_nothing(pending->request, written);
    return (!pending->request->check || replay_written(pending, written, error)) &&
           (!keeps_old || output_keep(pending->request->path, &pending->game->warnings, error));
}

static bool keep_old(void *warnings, Movie *written, Error *error) {
    return replaces_nothing(&(ResultRequest){.path = written->path}, written) ||
           output_keep(written->path, warnings, error);
}

bool result_write_unplayed(const Movie *movie, const char *path, Buffer *warnings, Error *error) {
    return movie_write(movie, path, keep_old, warnings, warnings, error);
}

static void label(Game *game, const ResultRequest *request, const MovieFormat *format, Movie *movie) {
    if (game->rom.prg) {
        movie_name_rom(movie, &game->rom);
    }
    if (game->spec.libretro && request->count > 0) {
        movie_set_libretro(movie);
    }
    if (spec_is_nes_core(&game->spec) && !movie_format_serves(format, movie->setup.emulator)) {
        warnings_add(&game->warnings, request->path,
                     "it has %s timing, but a %s is played with %s timing; play it with --emulator %s",
                     game_timing_name(game), format->extension, emulator_names[format->emulator],
                     game_timing_name(game));
    }
    buffer_truncate(&movie->notes.comments, 0);
    copy_users_comments(&game->movie, &movie->notes.comments);
    game_note_cheats(game, &movie->notes.comments);
    if (game->cheats.count > 0) {
        warnings_add(&game->warnings, request->path,
                     "it was made with cheats, and needs the same ones to play");
    }
    if (request->comment) {
        buffer_format(&movie->notes.comments, "%s\n", request->comment);
    }
    buffer_format(&movie->notes.comments, "%s%s timing\n", timing_note, game_timing_name(game));
    if (request->goal != 0) {
        buffer_format(&movie->notes.comments, "%s%016llx %lld\n", goal_note,
                      goal_stamp(movie, request->goal, request->cost), (long long)request->cost);
    }
}

static bool record(const Game *game, Movie *movie, Error *error) {
    Machine *machine = replay_open(&game->spec, error);
    const bool recorded = machine && replay_run(machine, movie, movie->frames, NULL, NULL, error) &&
                          machine->ops->save_recording(machine, &movie->recording, error);
    machine_close(machine);
    return recorded;
}

bool result_write(Game *game, const ResultRequest *request, Error *error) {
    const MovieFormat *format = movie_output_format(request->path, error);
    Movie movie;
    if (!format || !movie_copy(&movie, &game->movie, game->movie.frames, error)) {
        return false;
    }
    const bool whole = movie_append(&movie, request->inputs, request->count, error);
    label(game, request, format, &movie);
    const bool written = whole && (!format->is_recording || !game->native || record(game, &movie, error)) &&
                         (!format->by_poll || to_records(game, request->path, &movie, error) ||
                          FAIL_IN(error, "%s", request->path)) &&
                         movie_write(&movie, request->path, approve,
                                     &(PendingResult){game, request, game->movie.frames + request->count},
                                     &game->warnings, error);
    movie_free(&movie);
    return written;
}

// The inputs are held four times over, and the text twice: as it is written, and as it or the old file is
// read.
uint64_t result_memory(const Game *game, size_t frames) {
    enum { LINE_FRAME = 8, TWO_PADS = 16 };
    uint64_t buttons = 0;
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        buttons += game->movie.buttons[bit][0] != '\0';
    }
    buttons = movie_is_nes(&game->movie) && !game->movie.setup.four_score ? TWO_PADS : buttons;
    return frames * (4 * sizeof(Input) + 2 * (LINE_FRAME + buttons));
}
