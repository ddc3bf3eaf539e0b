#include "movie/result.h"

#include <string.h>

#include "base/memory.h"
#include "base/warnings.h"
#include "movie/formats/formats.h"
#include "movie/replay.h"

typedef struct {
    const Game *game;
    const ResultRequest *request;
    size_t frames;
} Trial;

static const char timing_note[] = "frameshave made this for ";

static bool append_blanks(Movie *movie, size_t count, Error *error) {
    for (; count > 0; count--) {
        if (!movie_append(movie, &(Input){0}, 1, error)) {
            return false;
        }
    }
    return true;
}

static bool to_records(const Game *game, Movie *movie, Error *error) {
    if (!polls_from_frames(&game->spec, game->dialect, movie, error) ||
        !append_blanks(movie, game->blank_records, error)) {
        return false;
    }
    if (game->blank_records > 0) {
        memmove(movie->inputs + game->blank_records, movie->inputs,
                (movie->frames - game->blank_records) * sizeof(Input));
        memset(movie->inputs, 0, game->blank_records * sizeof(Input));
    }
    return true;
}

// The blank records are for the device alone, and lag at the end has no record.
static bool to_frames(const Trial *trial, Movie *written, Error *error) {
    const Game *game = trial->game;
    if (game->blank_records > 0) {
        written->frames -= game->blank_records;
        memmove(written->inputs, written->inputs + game->blank_records, written->frames * sizeof(Input));
    }
    return polls_to_frames(&game->spec, game->dialect, written, error) &&
           append_blanks(written, trial->frames - MIN(written->frames, trial->frames), error);
}

// A libretro core must show that it gets there with no state saved or loaded on the way.
static bool begins_alike(const Game *game, const MachineSpec *spec, const Movie *written) {
    bool alike = !spec->libretro && nes_setups_equal(&spec->nes, &game->spec.nes);
    for (size_t frame = 0; alike && frame < game->movie.frames; frame++) {
        alike = movie_input(written, frame) == game->movie.inputs[frame];
    }
    return alike;
}

static bool replay_written(void *context, Movie *written, Error *error) {
    const Trial *trial = context;
    MachineSpec spec = trial->game->spec;
    // An .r08 is played on whatever console it meets. Any other file must stand on what its header says.
    if (!spec.libretro && !written->format->by_poll) {
        spec.nes = movie_nes_setup(written, spec.nes.rom);
        spec.nes.emulator = trial->game->spec.nes.emulator;
    }
    if (written->format->by_poll && !to_frames(trial, written, error)) {
        return false;
    }
    const ResultRequest *request = trial->request;
    if (request->played && begins_alike(trial->game, &spec, written)) {
        return request->check(request->context, request->played, written, error);
    }
    Machine *machine = replay_open(&spec, error);
    const bool good = machine && replay_run(machine, written, trial->game->movie.frames, NULL, NULL, error) &&
                      request->check(request->context, machine, written, error);
    machine_close(machine);
    return good;
}

static void label(Game *game, const ResultRequest *request, const MovieFormat *format, Movie *movie) {
    if (game->rom.prg) {
        movie_name_rom(movie, &game->rom);
    }
    if (!game->spec.libretro && !movie_format_serves(format, movie->setup.emulator)) {
        warnings_add(&game->warnings, request->path,
                     "it has %s timing, but a %s is played with %s timing; play it with --emulator %s",
                     game_timing_name(game), format->extension, emulator_names[format->emulator],
                     game_timing_name(game));
    }
    Lines lines = notes_lines(&game->movie.notes.comments);
    buffer_truncate(&movie->notes.comments, 0);
    for (Span line; lines_next(&lines, &line);) {
        if (strncmp(line.start, timing_note, strlen(timing_note)) != 0) {
            notes_add(&movie->notes.comments, line);
        }
    }
    if (request->comment) {
        buffer_format(&movie->notes.comments, "%s\n", request->comment);
    }
    buffer_format(&movie->notes.comments, "%s%s timing\n", timing_note, game_timing_name(game));
}

bool result_write(Game *game, const ResultRequest *request, Error *error) {
    const MovieFormat *format = movie_output_format(request->path, error);
    Movie movie;
    if (!format || !movie_copy(&movie, &game->movie, game->movie.frames, error)) {
        return false;
    }
    label(game, request, format, &movie);
    const bool written =
        movie_append(&movie, request->inputs, request->count, error) &&
        (!format->by_poll || to_records(game, &movie, error) || FAIL_IN(error, "%s", request->path)) &&
        movie_write(&movie, request->path, request->check ? replay_written : NULL,
                    &(Trial){game, request, game->movie.frames + request->count}, &game->warnings, error);
    movie_free(&movie);
    return written;
}
