#include "movie/result.h"

#include "base/warnings.h"
#include "movie/replay.h"

typedef struct {
    const Game *game;
    const ResultRequest *request;
} Trial;

static bool replay_written(void *context, Movie *written, Error *error) {
    const Trial *trial = context;
    MachineSpec spec = trial->game->spec;
    // Where the file is silent, the user will give the same options again.
    if (!spec.libretro && written->format->has_header) {
        spec.nes = movie_nes_setup(written, spec.nes.rom);
        spec.nes.emulator = trial->game->spec.nes.emulator;
    }
    Machine *machine = replay_open(&spec, error);
    if (!machine) {
        return false;
    }
    const bool good = trial->request->check(trial->request->context, machine, written, error);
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
    if (request->comment) {
        buffer_format(&movie->notes.comments, "%s\n", request->comment);
    }
    buffer_format(&movie->notes.comments, "frameshave made this for %s timing\n", game_timing_name(game));
}

bool result_write(Game *game, const ResultRequest *request, Error *error) {
    const MovieFormat *format = movie_output_format(request->path, error);
    Movie movie;
    if (!format || !movie_copy(&movie, &game->movie, game->movie.frames, error)) {
        return false;
    }
    label(game, request, format, &movie);
    const bool written = movie_append(&movie, request->inputs, request->count, error) &&
                         movie_write(&movie, request->path, request->check ? replay_written : NULL,
                                     &(Trial){game, request}, &game->warnings, error);
    movie_free(&movie);
    return written;
}
