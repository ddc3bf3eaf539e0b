// The input log of a .bk2. Its LogKey names the columns, and is the only truth about them
// (Bk2Controller.cs in BizHawk).
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/warnings.h"
#include "machine/nes/buttons.h"
#include "movie/formats/bk2.h"

enum { COLUMN_LIMIT = 1024, LINE_LIMIT = 16 * COLUMN_LIMIT };

// The pad that BizHawk calls player n + 1. It numbers the pads that are plugged in port by port, so on
// NesHawk the second player of a Four Score is the pad that games call 3.
static uint32_t pad_of_player(const MovieSetup *setup, uint32_t player) {
    if (setup->four_score) {
        return setup->emulator != EMULATOR_QUICKNES && (player == 1 || player == 2) ? 3 - player : player;
    }
    return setup->unplugged[0] && setup->emulator != EMULATOR_QUICKNES ? player ^ 1 : player;
}

// Takes "P2 " off the name. With no such prefix it is player 0.
static uint32_t cut_player(Span *name) {
    const char *text = name->start;
    if (name->length < 4 || text[0] != 'P' || text[1] < '1' || text[1] > '9' || text[2] != ' ') {
        return 0;
    }
    *name = (Span){text + 3, name->length - 3};
    return (uint32_t)(text[1] - '1');
}

typedef struct {
    Span name;
    Input bit; // 0 until it is first pressed
    long axis; // its value on the first frame
} Column;

typedef struct {
    Movie *movie;
    Column columns[COLUMN_LIMIT];
    size_t count;
    uint32_t bits_used;
    bool warned;
} Reader;

// Within a pad; 0 if the NES has no such button.
static Input nes_button(Span name) {
    for (uint32_t bit = 0; bit < 8; bit++) {
        if (span_is(name, nes_button_names[bit])) {
            return (Input)1 << bit;
        }
    }
    return 0;
}

static Input command_named(Span name) {
    return span_is(name, "Reset") ? INPUT_RESET : span_is(name, "Power") ? INPUT_POWER : 0;
}

static void learn_from_columns(Movie *movie, const Column *columns, size_t count, bool has_ports) {
    uint32_t players = 0;
    bool suits_nes = true;
    for (size_t i = 0; i < count; i++) {
        Span button = columns[i].name;
        const uint32_t player = cut_player(&button);
        players = MAX(players, player + 1);
        suits_nes = suits_nes && (nes_button(button) || command_named(button));
    }
    if (!movie->system[0]) {
        movie_name_set(movie->system, span_of(suits_nes ? "NES" : "Libretro"));
    }
    if (!movie_is_nes(movie)) {
        memset(movie->buttons, 0, sizeof movie->buttons);
    } else if (!has_ports) {
        movie->setup.unplugged[1] = players < 2;
        movie->setup.four_score = players > 2;
    }
}

static bool read_log_key(Reader *reader, Span key, bool has_ports, Error *error) {
    while (key.length > 0) {
        Span name = span_trim(span_cut(&key, '|'));
        while (name.length > 0 && name.start[0] == '#') {
            name = (Span){name.start + 1, name.length - 1};
        }
        if (name.length == 0) {
            continue;
        }
        if (reader->count == COLUMN_LIMIT) {
            return FAIL(error, "LogKey has more than %d columns", COLUMN_LIMIT);
        }
        reader->columns[reader->count++] = (Column){.name = name};
    }
    learn_from_columns(reader->movie, reader->columns, reader->count, has_ports);
    return true;
}

static bool find_nes_bit(Movie *movie, Column *column, Error *error) {
    const MovieSetup *setup = &movie->setup;
    Span button = column->name;
    const uint32_t pad = pad_of_player(setup, cut_player(&button));
    if (!nes_button(button)) {
        Error what;
        error_set(&what, "the button '%.*s'", (int)MIN(column->name.length, MOVIE_NAME_SIZE),
                  column->name.start);
        movie_obstruct(movie, what.text);
        return true;
    }
    if (setup->four_score ? pad >= NES_PADS : pad > 1 || setup->unplugged[pad]) {
        return FAIL(error, "%.*s is pressed, but SyncSettings.json has no such pad plugged in",
                    SPAN_ARGS(column->name));
    }
    column->bit = nes_button(button) << nes_pad_shift(pad);
    return true;
}

// A keyboard has more keys than an Input has bits, so only the pressed ones get one.
static bool find_bit(Reader *reader, Column *column, Error *error) {
    Span button = column->name;
    const Span name = cut_player(&button) == 0 ? button : column->name;
    if (command_named(name)) {
        column->bit = command_named(name);
    } else if (movie_is_nes(reader->movie)) {
        return reader->movie->obstacle.text[0] || find_nes_bit(reader->movie, column, error);
    } else if (reader->bits_used == INPUT_BUTTON_BITS) {
        movie_obstruct(reader->movie, "more than 62 different buttons");
    } else {
        movie_name_set(reader->movie->buttons[reader->bits_used], name);
        column->bit = (Input)1 << reader->bits_used++;
    }
    return true;
}

// An axis is a padded number and a comma. Returns its length, or 0 if the cell is a button.
static size_t read_axis(Movie *movie, Column *column, const char *cell) {
    const size_t length = strspn(cell, " -0123456789");
    if (length == 0 || cell[length] != ',' || !isdigit((unsigned char)cell[length - 1])) {
        return 0;
    }
    const long value = strtol(cell, NULL, 10);
    if (movie->frames > 0 && value != column->axis) {
        movie_obstruct(movie, "analog input");
    }
    column->axis = value;
    return length + 1;
}

static bool read_frame(Reader *reader, Span line, Input *input, Error *error) {
    if (reader->count == 0) {
        return FAIL(error, "a frame comes before any LogKey");
    }
    char cells[LINE_LIMIT + 1];
    size_t length = 0;
    for (size_t i = 0; i < line.length && length < LINE_LIMIT; i++) {
        cells[length] = line.start[i];
        length += line.start[i] != '|';
    }
    cells[length] = '\0';
    *input = 0;
    size_t at = 0;
    size_t done = 0;
    for (; done < reader->count && at < length; done++) {
        Column *column = &reader->columns[done];
        const bool spare = length - at > reader->count - done;
        const size_t axis = spare ? read_axis(reader->movie, column, cells + at) : 0;
        // Unlike in an .fm2, a space is a press.
        if (axis == 0 && cells[at] != '.') {
            if (!column->bit && !find_bit(reader, column, error)) {
                return false;
            }
            *input |= column->bit;
        }
        at += MAX(axis, 1);
    }
    // BizHawk ignores cells past the last name, and its .fm2 importer has written such.
    if (at + strspn(cells + at, ".") < length && !reader->warned) {
        reader->warned = true;
        warnings_add(&reader->movie->warnings, reader->movie->path,
                     "presses in columns that LogKey does not name are ignored");
    }
    return done == reader->count ||
           FAIL(error, "the frame does not have the %zu columns that LogKey names", reader->count);
}

static bool read_lines(Reader *reader, Lines *lines, bool has_ports, Error *error) {
    Span previous = {"", 0};
    Input input = 0;
    for (Span line; lines_next(lines, &line);) {
        line = span_trim(line);
        Span key = line;
        if (line.length > 0 && line.start[0] == '|') {
            const bool repeat =
                line.length == previous.length && memcmp(line.start, previous.start, line.length) == 0;
            if (!(repeat || read_frame(reader, line, &input, error)) ||
                !movie_append(reader->movie, &input, 1, error)) {
                return false;
            }
            previous = line;
        } else if (span_is(span_cut(&key, ':'), "LogKey") && reader->count == 0 &&
                   !read_log_key(reader, key, has_ports, error)) {
            return false;
        }
    }
    return true;
}

bool bk2_log_read(Movie *movie, const uint8_t *bytes, size_t size, bool has_ports, Error *error) {
    Reader reader = {.movie = movie};
    Lines lines;
    return lines_open(&lines, bytes, size, error) &&
           (read_lines(&reader, &lines, has_ports, error) || FAIL_IN(error, "line %zu", lines.number));
}

// On its own, a log does not name its system. It is taken for a NES movie if its columns allow that.
bool input_log_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    static const char fm2[] = "version 3";
    if (size >= strlen(fm2) && memcmp(bytes, fm2, strlen(fm2)) == 0) {
        return FAIL(error, "this is an FCEUX movie; end its name in .fm2");
    }
    movie->system[0] = '\0';
    return bk2_log_read(movie, bytes, size, false, error) &&
           (movie->system[0] || FAIL(error, "this is not a BizHawk input log: it has no LogKey line"));
}

// The key, and for each character of a frame the bit that turns its dot into a letter.
typedef struct {
    Buffer *key;
    Input bits[2 * (INPUT_BUTTON_BITS + 2) + 1];
    char letters[2 * (INPUT_BUTTON_BITS + 2) + 1];
    size_t length;
    bool in_group;
} Layout;

static void add_column(Layout *layout, const char *prefix, const char *name, Input bit) {
    if (!layout->in_group) {
        buffer_append_byte(layout->key, '#');
        layout->letters[layout->length++] = '|';
    }
    layout->in_group = true;
    buffer_format(layout->key, "%s%s|", prefix, name);
    Span button = span_of(name);
    cut_player(&button);
    const char *word = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
    const bool shares_initial =
        span_is(button, "Select") || span_is(button, "Reset") || span_is(button, "L") || span_is(button, "R");
    const int initial = isalpha((unsigned char)word[0]) ? word[0] : 'x';
    layout->letters[layout->length] = (char)(shares_initial ? tolower(initial) : initial);
    layout->bits[layout->length++] = bit;
}

static void lay_out_nes(const MovieSetup *setup, Layout *layout) {
    static const uint8_t order[] = {4, 5, 6, 7, 3, 2, 1, 0};
    add_column(layout, "", "Power", INPUT_POWER);
    add_column(layout, "", "Reset", INPUT_RESET);
    for (uint32_t player = 0; player < (setup->four_score ? NES_PADS : 2); player++) {
        const uint32_t pad = pad_of_player(setup, player);
        const char prefix[] = {'P', (char)('1' + player), ' ', '\0'};
        layout->in_group = false;
        for (size_t i = 0; i < 8 && (setup->four_score || !setup->unplugged[pad]); i++) {
            add_column(layout, prefix, nes_button_names[order[i]],
                       (Input)1 << (nes_pad_shift(pad) + order[i]));
        }
    }
}

// Only what is pressed gets a column: BizHawk cannot read one that its core lacks.
static void lay_out_by_name(const Movie *movie, Layout *layout) {
    const bool handheld = strncmp(movie->system, "GB", 2) == 0;
    const Input pressed = movie_pressed(movie);
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        const char *name = movie->buttons[bit];
        if (pressed >> bit & 1) {
            add_column(layout, handheld || strchr(name, ' ') ? "" : "P1 ", name, (Input)1 << bit);
        }
    }
    if (pressed & INPUT_RESET) {
        add_column(layout, "", "Reset", INPUT_RESET);
    }
    add_column(layout, "", "Power", INPUT_POWER);
}

bool input_log_write(const Movie *movie, Buffer *text, Error *error) {
    Layout layout = {.key = text};
    buffer_append_text(text, "[Input]\r\nLogKey:");
    if (movie_is_nes(movie)) {
        lay_out_nes(&movie->setup, &layout);
    } else {
        lay_out_by_name(movie, &layout);
    }
    buffer_append_text(text, "\r\n");
    const size_t width = layout.length + 3;
    uint8_t *line = buffer_extend(text, movie->frames * width);
    for (size_t frame = 0; line && frame < movie->frames; frame++, line += width) {
        for (size_t i = 0; i < layout.length; i++) {
            const bool released = layout.bits[i] & ~movie->inputs[frame];
            line[i] = (uint8_t)(released ? '.' : layout.letters[i]);
        }
        memcpy(line + layout.length, (const char[]){'|', '\r', '\n'}, 3);
    }
    buffer_append_text(text, "[/Input]\r\n");
    return buffer_ok(text, error);
}
