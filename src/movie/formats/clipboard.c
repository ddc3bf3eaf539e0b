// The text that the editors paste (splicer.cpp in FCEUX, TAStudio.MenuItems.cs in BizHawk).
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

// A line names the pressed buttons, with a bar before each further pad.
bool taseditor_clipboard_write(const Movie *movie, Buffer *text, Error *error) {
    if (!movie_is_nes(movie)) {
        return FAIL(error, "FCEUX's TAS Editor takes only NES inputs, and this is a %s movie", movie->system);
    }
    buffer_format(text, "TAS %zu\n", movie->frames);
    for (size_t frame = 0; frame < movie->frames; frame++) {
        for (uint32_t pad = 0, bars = 0; pad < NES_PADS; pad++) {
            const uint8_t buttons = nes_pad(movie->inputs[frame], pad);
            for (; buttons && bars < pad; bars++) {
                buffer_append_byte(text, '|');
            }
            for (uint32_t bit = 0; bit < 8; bit++) {
                buffer_append(text, &FCEUX_LETTERS[bit], buttons >> bit & 1);
            }
        }
        buffer_append_byte(text, '\n');
    }
    return buffer_ok(text, error);
}

// The frames of an input log, and nothing else. TAStudio drops what follows the last newline.
bool tastudio_clipboard_write(const Movie *movie, Buffer *text, Error *error) {
    Buffer log = {0};
    const bool written = input_log_write(movie, &log, error);
    Lines lines = notes_lines(&log);
    for (Span line; lines_next(&lines, &line);) {
        if (line.length > 0 && line.start[0] == '|') {
            buffer_format(text, "%.*s\n", SPAN_ARGS(line));
        }
    }
    buffer_free(&log);
    return written && buffer_ok(text, error);
}
