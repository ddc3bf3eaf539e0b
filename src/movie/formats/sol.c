// JaffarPlus's .sol for quickerNES: bare lines such as |..|...R...A| (inputParser.hpp in quickerNES), and for
// quickerSDLPoP: |r|LRUDS|.
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

enum { COMMAND_WIDTH = 4, PAD_WIDTH = 9 };

static const char letters[] = "UDLRSsBA";
static const uint8_t buttons[] = {PAD_UP, PAD_DOWN, PAD_LEFT, PAD_RIGHT, PAD_START, PAD_SELECT, PAD_B, PAD_A};

// A line with every button pressed, and the bit behind each of its letters.
typedef struct {
    char text[COMMAND_WIDTH + NES_PADS * PAD_WIDTH + 1];
    Input bits[COMMAND_WIDTH + NES_PADS * PAD_WIDTH];
    size_t length;
} Layout;

static Layout layout_for(size_t pads) {
    Layout layout = {"|Pr|", {0, INPUT_POWER, INPUT_RESET}, COMMAND_WIDTH};
    for (uint32_t field = 0; field < pads; field++) {
        // A Four Score's pads go port by port: 1, 3, 2, 4.
        const uint32_t pad = pads == NES_PADS ? field / 2 + field % 2 * 2 : field;
        for (size_t i = 0; i < COUNT_OF(buttons); i++) {
            layout.text[layout.length] = letters[i];
            layout.bits[layout.length++] = (Input)buttons[i] << nes_pad_shift(pad);
        }
        layout.text[layout.length++] = '|';
    }
    return layout;
}

static Layout prince_layout(const Movie *movie) {
    static const char *const names[] = {"", "Restart", "", "Left", "Right", "Up", "Down", "Shift", ""};
    Layout layout = {"|r|LRUDS|", .length = COUNT_OF(names)};
    for (size_t i = 0; i < layout.length; i++) {
        // A button that the movie lacks stands for one that is never pressed.
        layout.bits[i] = names[i][0] ? INPUT_POWER : 0;
        for (size_t bit = 0; names[i][0] && bit < INPUT_BUTTON_BITS; bit++) {
            layout.bits[i] =
                span_is(span_of(movie->buttons[bit]), names[i]) ? (Input)1 << bit : layout.bits[i];
        }
    }
    return layout;
}

static bool read_frame(const Layout *layout, Span line, Input *input) {
    bool good = line.length == layout->length;
    for (size_t i = 0; good && i < line.length; i++) {
        const bool pressed = line.start[i] == layout->text[i];
        good = pressed || (line.start[i] == '.' && layout->bits[i]);
        *input |= pressed ? layout->bits[i] : 0;
    }
    return good;
}

bool sol_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    Lines lines;
    if (!lines_open(&lines, bytes, size, error)) {
        return false;
    }
    Layout layout = {0};
    for (Span line; lines_next(&lines, &line);) {
        line = span_trim(line);
        if (line.length == 0) {
            continue;
        }
        if (movie->frames == 0 && line.length == PAD_WIDTH && line.start[2] == '|') {
            prince_name_buttons(movie);
            layout = prince_layout(movie);
        } else if (movie->frames == 0) {
            const size_t pads = line.length / PAD_WIDTH;
            layout = layout_for(pads == 2 || pads == NES_PADS ? pads : 1);
            movie->setup.four_score = pads == NES_PADS;
            movie->setup.unplugged[1] = pads == 1;
        }
        Input input = 0;
        if (!read_frame(&layout, line, &input)) {
            return FAIL(error, "line %zu: a %sframe must read %s, with a dot for each button not pressed",
                        lines.number, movie_is_nes(movie) ? "NES " : "", layout.text);
        }
        // Prince of Persia reads only one of two opposite keys, and its replays hold only that one.
        input &= movie_is_nes(movie) ? ~(Input)0 : ~((input & (PAD_LEFT | PAD_UP)) << 1);
        if (!movie_append(movie, &input, 1, error)) {
            return false;
        }
    }
    return true;
}

bool sol_write(const Movie *movie, Buffer *bytes, Error *error) {
    const Layout layout = !movie_is_nes(movie) ? prince_layout(movie)
                                               : layout_for(movie->setup.four_score      ? NES_PADS
                                                            : !movie->setup.unplugged[1] ? 2
                                                                                         : 1);
    uint8_t *out = buffer_extend(bytes, movie->frames * (layout.length + 1));
    for (size_t frame = 0; out && frame < movie->frames; frame++) {
        for (size_t i = 0; i < layout.length; i++) {
            *out++ = (uint8_t)(layout.bits[i] & ~movie->inputs[frame] ? '.' : layout.text[i]);
        }
        *out++ = '\n';
    }
    return buffer_ok(bytes, error);
}
