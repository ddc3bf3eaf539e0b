// `cut`, `splice` and `press`: a movie with frames taken out or put in.
#include <string.h>

#include "cli/options/frames.h"
#include "cli/options/game.h"
#include "cli/outputs.h"
#include "movie/input_text.h"
#include "movie/part.h"
#include "movie/result.h"

typedef bool Edit(const Call *call, Movie *movie, Buffer *warnings, Error *error);

// An edit counts in the movie's own frames, so it cannot change the timing too.
static bool check_output_suits(const Movie *movie, const char *out, const MovieFormat *format, Error *error) {
    const Emulator emulator = movie->setup.emulator;
    return !movie_is_nes(movie) || movie_format_serves(format, emulator) ||
           (format->by_poll && polls_suit(emulator)) ||
           FAIL(error, "%s: a %s cannot have the movie's %s timing; write a %s, and then `convert` that", out,
                format->extension, emulator_names[emulator],
                movie->format ? movie->format->extension : "movie");
}

static bool edit_with_rom(const Call *call, const char *in, const char *out, const MovieFormat *format,
                          Edit *edit, size_t *frames, Error *error) {
    const GameRequest request = {.rom = call_text(call, "rom"), .movie = in, .output = in ? NULL : out};
    Game *game = call_open_game(call, request, error);
    if (!game) {
        return false;
    }
    const bool written =
        (!spec_is_nes_core(&game->spec) || check_output_suits(&game->movie, out, format, error)) &&
        game_check_target(game, format, game->movie.setup.emulator, error) &&
        edit(call, &game->movie, &game->warnings, error) &&
        result_write(game, &(ResultRequest){.path = out}, error);
    print_warnings(&game->warnings);
    *frames = game->movie.frames;
    game_close(game);
    return written;
}

// Only the game can tell an .r08's frames, or that another device's input can be left out.
static bool check_needs_no_rom(const Movie *movie, const MovieFormat *format, Error *error) {
    if (format->by_poll || (movie->format && movie->format->by_poll)) {
        return FAIL(error, "an .r08 has no lines for lag frames, so its frames are known only with --rom");
    }
    return movie_check_usable(movie, error) &&
           (!(movie->extras.port_bits[0] | movie->extras.port_bits[1]) ||
            FAIL(error, "%s: an edit leaves out %s; give --rom, to check that the game does not need it",
                 movie->path, movie->extras.name));
}

static bool edit_alone(const Call *call, const char *in, const char *out, const MovieFormat *format,
                       Edit *edit, size_t *frames, Error *error) {
    Movie movie;
    movie_init(&movie);
    movie.setup.emulator = format->emulator;
    Buffer warnings = {0};
    const bool written =
        call_check_no_game(call, NULL, error) && (!in || movie_load(&movie, in, NULL, &warnings, error)) &&
        check_needs_no_rom(&movie, format, error) && check_output_suits(&movie, out, format, error) &&
        edit(call, &movie, &warnings, error) && result_write_unplayed(&movie, out, &warnings, error);
    print_warnings(&warnings);
    *frames = movie.frames;
    movie_free(&movie);
    return written;
}

// With no `in`, the movie starts empty.
static Status run_edit(const Call *call, const char *in, Edit *edit, Error *error) {
    const char *out = NULL;
    const MovieFormat *format =
        call_require(call, "output", &out, error) ? movie_output_format(out, error) : NULL;
    size_t frames = 0;
    if (!format || !call_check_output(call, out, error) ||
        !(call_flag(call, "rom") ? edit_with_rom : edit_alone)(call, in, out, format, edit, &frames, error)) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        return print_json(json_pack("{sI}", "frames", (json_int_t)frames), STATUS_DONE, error);
    }
    printf("%s: %zu frames\n", out, frames);
    return STATUS_DONE;
}

static bool cut(const Call *call, Movie *movie, Buffer *warnings, Error *error) {
    FrameRange range;
    if (!call_flag(call, "from") && !call_flag(call, "to")) {
        return FAIL(error, "say which frames, with --from, --to or both");
    }
    if (!call_frames(call, movie, &range, error)) {
        return false;
    }
    const size_t end = range.first + range.count;
    return call_flag(call, "keep")
               ? movie_cut(movie, (FrameRange){end, movie->frames - end}, warnings, error) &&
                     movie_cut(movie, (FrameRange){0, range.first}, warnings, error)
               : movie_cut(movie, range, warnings, error);
}

static bool read_place(const Call *call, const Movie *movie, FrameRange *replaced, Error *error) {
    int64_t at = (int64_t)movie->frames;
    if (!call_check_needs(call, "replace", "at", error) || !call_integer(call, "at", 0, at, &at, error)) {
        return false;
    }
    const int64_t rest = (int64_t)movie->frames - at;
    const bool all = call_flag(call, "replace") && span_is(span_of(call_text(call, "replace")), "rest");
    int64_t count = all ? rest : 0;
    const bool read = all || call_integer(call, "replace", 0, rest, &count, error);
    *replaced = (FrameRange){(size_t)at, (size_t)count};
    return read;
}

static bool splice(const Call *call, Movie *movie, Buffer *warnings, Error *error) {
    Movie part = {0};
    FrameRange replaced;
    FrameRange taken;
    const bool spliced = read_place(call, movie, &replaced, error) &&
                         movie_load_beside(&part, call->words[1], movie, warnings, error) &&
                         movie_check_usable(&part, error) && call_frames(call, &part, &taken, error) &&
                         movie_splice(movie, replaced, &part, taken, warnings, error);
    movie_free(&part);
    return spliced;
}

static bool press(const Call *call, Movie *movie, Buffer *warnings, Error *error) {
    Movie part = {0};
    FrameRange replaced;
    memcpy(part.buttons, movie->buttons, sizeof part.buttons);
    const bool all_named = movie_is_nes(movie) || call_flag(call, "rom");
    const bool pressed =
        read_place(call, movie, &replaced, error) &&
        (input_text_read(&part, span_of(call->words[call->word_count - 1]), error) ||
         FAIL(error, "%s%s", error->text, all_named ? "" : ". --rom and --core add those never pressed")) &&
        movie_splice(movie, replaced, &part, (FrameRange){0, part.frames}, warnings, error);
    movie_free(&part);
    return pressed;
}

static Status run_cut(const Call *call, Error *error) {
    return run_edit(call, call->words[0], cut, error);
}

static Status run_splice(const Call *call, Error *error) {
    return run_edit(call, call->words[0], splice, error);
}

static Status run_press(const Call *call, Error *error) {
    return run_edit(call, call->word_count == 2 ? call->words[0] : NULL, press, error);
}

static const Option edit_options[] = {
    {"output", "OUT", "the movie to write", 'o'},
    {"rom", "ROM", "record this ROM's hashes in OUT; an .r08 needs it", 0},
    {0},
};

static const Option cut_options[] = {
    {"from", "FRAME", "the first frame to take out (default 0)", 0},
    {"to", "FRAME", "the last frame to take out (default: the movie's last)", 0},
    {"keep", NULL, "keep those frames, and take out all the others", 0},
    {0},
};

static const Option place_options[] = {
    {"at", "FRAME", "put the new frames in before this one (default: at the end)", 0},
    {"replace", "N", "take out N frames there first, or with `rest` all that follow", 0},
    {0},
};

static const Option splice_options[] = {
    {"from", "FRAME", "the first frame of PART to take (default 0)", 0},
    {"to", "FRAME", "the last frame of PART to take (default: its last)", 0},
    {0},
};

const Command edit_commands[] = {
    {.name = "cut",
     .words = "MOVIE -o OUT",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "Take frames out of a movie",
     .example = "frameshave cut demo.fm2 --from 100 --to 109 -o cut.fm2",
     .options = {cut_options, edit_options, game_options},
     .run = run_cut},
    {.name = "splice",
     .words = "MOVIE PART -o OUT",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Put frames of one movie into another",
     .example = "frameshave splice demo.fm2 demo.fm2 --at 100 --replace rest --from 110 -o spliced.fm2",
     .options = {place_options, splice_options, edit_options, game_options},
     .run = run_splice},
    {.name = "press",
     .words = "[MOVIE] INPUTS -o OUT",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Write a few inputs by hand, as a new movie or into one",
     .example = "frameshave press '20 x wait, Start, 30 x Right+A' --rom demo.nes -o start.fm2",
     .options = {place_options, edit_options, game_options},
     .run = run_press},
    {0},
};
