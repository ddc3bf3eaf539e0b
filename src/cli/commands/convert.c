// `convert` and `resync`: a movie in another format, or for another emulator.
#include <string.h>

#include "base/file.h"
#include "base/warnings.h"
#include "cli/options/game.h"
#include "cli/outputs.h"
#include "movie/replay.h"
#include "movie/result.h"
#include "movie/resync.h"

// Without the game, nothing can be said about timing.
static Status copy_lines(const Call *call, const char *in, const char *out, const MovieFormat *format,
                         Error *error) {
    Movie movie = {0};
    Buffer warnings = {0};
    bool copied = call_check_no_game(call, "prefix", error) &&
                  movie_load(&movie, in, call_text(call, "prefix"), &warnings, error);
    if (copied && movie_is_nes(&movie) && format->by_poll != movie.format->by_poll) {
        warnings_add(&warnings, out,
                     "lines are copied one for one, but an .r08 has none for lag frames, so it will not "
                     "sync; give --rom");
    } else if (copied && movie_is_nes(&movie) && !movie_format_serves(format, movie.setup.emulator)) {
        warnings_add(
            &warnings, out,
            "lines are copied one for one from %s to %s timing, so it may not sync; --rom lines them up",
            emulator_names[movie.setup.emulator], emulator_names[format->emulator]);
        movie_set_emulator(&movie, format->emulator);
    }
    copied = copied && result_write_unplayed(&movie, out, &warnings, error);
    print_warnings(&warnings);
    const size_t frames = movie.frames;
    movie_free(&movie);
    if (copied && !call->json) {
        printf("%s: %zu frames\n", out, frames);
    }
    return !copied      ? STATUS_BAD_INPUT
           : call->json ? print_json(json_pack("{sI}", "frames", (json_int_t)frames), STATUS_DONE, error)
                        : STATUS_DONE;
}

// The file must play as the movie in memory does.
static bool check_ends_alike(void *context, Machine *machine, const Movie *written, Error *error) {
    const Game *game = context;
    Machine *expected = replay_open(&game->spec, error);
    bool alike = expected && replay_run(expected, &game->movie, game->movie.frames, NULL, NULL, error);
    if (alike && machine->area_count > 0 &&
        memcmp(replay_ram(machine), replay_ram(expected), machine->areas[0].size) != 0) {
        alike =
            FAIL(error, "%s: a %s cannot hold all that this movie depends on: read back, it ends differently",
                 written->path, written->format->extension);
    }
    machine_close(expected);
    return alike;
}

static Status print_conversion(const Call *call, const char *out, const Game *game, const Resync *resync,
                               size_t frames_before, Status status, Error *error) {
    const bool by_poll = movie_format_of(out, &(Error){""})->by_poll || game->movie.format->by_poll;
    const char *records = by_poll ? poll_dialect_names[game->dialect] : NULL;
    if (call->json) {
        json_t *object =
            json_pack("{sI sI ss sb si ss*}", "frames", (json_int_t)game->movie.frames, "frames_before",
                      (json_int_t)frames_before, "emulator", game_timing_name(game), "confirmed",
                      resync->confirmed, "bytes_left_out", resync->excused, "records", records);
        if (!resync->confirmed) {
            json_object_set_new(
                object, "departure",
                json_pack("{sI si}", "frame", (json_int_t)resync->departure, "address", resync->address));
        }
        return print_json(object, status, error);
    }
    if (status == STATUS_DONE) {
        printf("%s: %zu frames for %s timing (%+lld), confirmed by replay\n", out, game->movie.frames,
               game_timing_name(game), (long long)game->movie.frames - (long long)frames_before);
        if (resync->excused > 0) {
            printf("Bytes of RAM left out of that, as they differed before the first press: %u\n",
                   resync->excused);
        }
        if (records) {
            printf("The .r08 has a record for each %s.\n",
                   game->dialect == POLL_BY_LATCH ? "latch" : "frame that reads the pads");
        }
    }
    return status;
}

static Status carry_and_write(const Call *call, Game *game, const char *out, Emulator target, Error *error) {
    const size_t frames_before = game->movie.frames;
    Resync resync = {.confirmed = true};
    if (spec_is_nes_core(&game->spec) && target != game->movie.setup.emulator) {
        if (!resync_movie(&game->rom, &game->movie, target, &resync, error)) {
            movie_free(&resync.movie);
            return STATUS_BAD_INPUT;
        }
        resync_explain(&resync, &game->movie, error);
        game_replace_movie(game, &resync.movie);
    }
    const Error doubt = *error;
    *error = (Error){""};
    const bool wanted = resync.confirmed || call_flag(call, "force");
    const bool written =
        wanted &&
        result_write(game, &(ResultRequest){.path = out, .check = check_ends_alike, .context = game}, error);
    print_warnings(&game->warnings);
    if (wanted && !written) {
        return STATUS_BAD_INPUT;
    }
    if (!resync.confirmed) {
        error_set(error, "%s; %s", doubt.text,
                  written ? "that attempt was written" : "--force writes it anyway");
    }
    return print_conversion(call, out, game, &resync, frames_before,
                            resync.confirmed ? STATUS_DONE : STATUS_NO, error);
}

static Status convert(const Call *call, const char *rom, const char *in, const char *out, Error *error) {
    const MovieFormat *format = movie_output_format(out, error);
    size_t target = EMULATOR_COUNT;
    if (!format || !call_check_output(call, out, error) ||
        !call_choice(call, "to", emulator_names, EMULATOR_COUNT, &target, error)) {
        return STATUS_BAD_INPUT;
    }
    if (!rom) {
        return copy_lines(call, in, out, format, error);
    }
    const Emulator wanted = target < EMULATOR_COUNT ? (Emulator)target : format->emulator;
    const GameRequest request = {.rom = rom,
                                 .movie = in,
                                 .has_emulator = path_has_extension(in, ".r08") && polls_suit(wanted),
                                 .emulator = wanted};
    Game *game = call_open_game(call, request, error);
    if (!game) {
        return STATUS_BAD_INPUT;
    }
    if (target == EMULATOR_COUNT) {
        const Emulator own = game->movie.setup.emulator;
        target = movie_format_serves(format, own) ? own : format->emulator;
    }
    const Status status = game_check_target(game, format, (Emulator)target, error)
                              ? carry_and_write(call, game, out, (Emulator)target, error)
                              : STATUS_BAD_INPUT;
    game_close(game);
    return status;
}

static Status run_convert(const Call *call, Error *error) {
    return convert(call, call_text(call, "rom"), call->words[0], call->words[1], error);
}

static Status run_resync(const Call *call, Error *error) {
    const char *out = NULL;
    return call_require(call, "output", &out, error)
               ? convert(call, call->words[0], call->words[1], out, error)
               : STATUS_BAD_INPUT;
}

#define FORCE_OPTION                                                                                         \
    { "force", NULL, "write the best attempt even if it does not stay in sync", 0 }

static const Option convert_options[] = {
    {"rom", "ROM", "run the game, to record its hashes and line the inputs up for OUT's emulator", 0},
    FORCE_OPTION,
    {0},
};

static const Option resync_options[] = {
    {"output", "OUT", "the movie to write", 'o'},
    {"to", "NAME", "the timing to carry it to (default: that of OUT's format); --emulator is the one it has",
     0},
    FORCE_OPTION,
    {0},
};

const Command convert_commands[] = {
    {.name = "convert",
     .words = "IN OUT",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Write a movie in another format",
     .example = "frameshave convert demo.fm2 demo.bk2 --rom demo.nes",
     .options = {convert_options, game_options},
     .run = run_convert},
    {.name = "resync",
     .words = "ROM MOVIE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Carry a movie over to another emulator's timing",
     .example = "frameshave resync demo.nes demo.fm2 --to quicknes -o quick.bk2",
     .options = {resync_options, game_options},
     .run = run_resync},
    {0},
};
