// `inputs`: prints frames of a movie as text to paste.
#include "base/json_text.h"
#include "cli/options/frames.h"
#include "cli/options/game.h"
#include "movie/formats/formats.h"
#include "movie/input_text.h"
#include "movie/part.h"

typedef enum { FOR_TASTUDIO, FOR_TASEDITOR, FOR_PRESS, FOR_LOG, FOR_COUNT } Reader;

static bool write_for_press(const Movie *movie, Buffer *text, Error *error) {
    input_text_write(movie, movie->inputs, movie->frames, text);
    buffer_append_byte(text, '\n');
    return buffer_ok(text, error);
}

static bool write_text(const Call *call, const Movie *range, Buffer *text, Error *error) {
    static const char *const names[FOR_COUNT] = {"tastudio", "taseditor", "press", "log"};
    static bool (*const writers[FOR_COUNT])(const Movie *, Buffer *, Error *) = {
        tastudio_clipboard_write, taseditor_clipboard_write, write_for_press, input_log_write};
    size_t reader = range->setup.emulator == EMULATOR_FCEUX ? FOR_TASEDITOR : FOR_TASTUDIO;
    if (!call_choice(call, "for", names, FOR_COUNT, &reader, error)) {
        return false;
    }
    if (reader == FOR_TASEDITOR && movie_pressed(range) & (INPUT_RESET | INPUT_POWER)) {
        print_warning("TAS Editor does not paste Reset or Power; put them in by hand");
    }
    return writers[reader](range, text, error);
}

static Status run_inputs(const Call *call, Error *error) {
    Movie movie = {0};
    Movie part = {0};
    Buffer warnings = {0};
    Buffer text = {0};
    FrameRange range;
    const bool written = movie_load_frames(&movie, call->words[0], &warnings, error) &&
                         call_frames(call, &movie, &range, error) && movie_copy(&part, &movie, 0, error) &&
                         movie_append(&part, movie.inputs + range.first, range.count, error) &&
                         write_text(call, &part, &text, error);
    print_warnings(&warnings);
    Status status = written ? STATUS_DONE : STATUS_BAD_INPUT;
    if (written && call->json) {
        status = print_json(json_pack("{sI so}", "frames", (json_int_t)part.frames, "text",
                                      json_text(span_of(buffer_text(&text)))),
                            status, error);
    } else if (written) {
        fputs(buffer_text(&text), stdout);
    }
    buffer_free(&text);
    movie_free(&part);
    movie_free(&movie);
    return status;
}

static const Option inputs_options[] = {
    {"from", "FRAME", "the first frame (default 0)", 0},
    {"to", "FRAME", "the last frame (default: the movie's last)", 0},
    {"for", "READER",
     "tastudio, taseditor, press, or log for BizHawk's input log (default: the movie's editor)", 0},
    {0},
};

const Command inputs_commands[] = {
    {.name = "inputs",
     .words = "MOVIE",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "Print frames of a movie as text that TAStudio or TAS Editor pastes",
     .example = "frameshave inputs demo.fm2 --from 100 --to 109",
     .options = {inputs_options},
     .run = run_inputs},
    {0},
};
