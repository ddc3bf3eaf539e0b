// The input log of a .bk2: a LogKey, and a line of cells for each frame (Bk2Controller.cs in BizHawk).
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/warnings.h"
#include "movie/formats/bk2.h"

enum { COLUMN_LIMIT = 1024, LINE_LIMIT = 16 * COLUMN_LIMIT };

typedef struct {
    Bk2Column named;
    bool met;  // it has been pressed or moved, and `bit` is known
    Input bit; // 0 if it is ignored
    long axis; // its value on the first frame
} Column;

typedef struct {
    Movie *movie;
    Bk2Ports ports;
    Column columns[COLUMN_LIMIT];
    size_t count;
    Buffer core_key; // stands in for a LogKey that is empty or absent
    uint32_t bits_used;
    bool warned;
} Reader;

static void warn_once(Reader *reader, const char *text) {
    if (!reader->warned) {
        warnings_add(&reader->movie->warnings, reader->movie->path, "%s", text);
    }
    reader->warned = true;
}

static void plug_in_pads(Reader *reader, size_t pads) {
    if (!reader->ports.stated) {
        reader->movie->setup.unplugged[1] = pads < 2;
        reader->movie->setup.four_score = pads > 2;
        reader->ports = bk2_ports_of(&reader->movie->setup);
    }
}

static bool read_log_key(Reader *reader, Span key, Error *error) {
    Movie *movie = reader->movie;
    size_t players = 0;
    Span rest = key;
    for (Bk2Column column; bk2_next_column(&rest, &column);) {
        if (reader->count == COLUMN_LIMIT) {
            return FAIL(error, "LogKey has more than %d columns", COLUMN_LIMIT);
        }
        reader->columns[reader->count++] = (Column){.named = column};
        const size_t player = bk2_cut_player(&column.name);
        players = MAX(players, player + 1);
    }
    if (reader->count > 0 && !movie->system[0]) {
        movie_name_set(movie->system, span_of(bk2_system_of_key(span_trim(key))));
    }
    if (reader->count > 0 && movie_is_nes(movie)) {
        plug_in_pads(reader, players);
    }
    return true;
}

// With no names in the key, BizHawk reads the core's own columns. Where nothing says what is plugged in, the
// groups of the first line do.
static bool use_core_key(Reader *reader, Span line, Error *error) {
    Movie *movie = reader->movie;
    size_t groups = 0;
    while (line.length > 0) {
        groups += span_cut(&line, '|').length > 0;
    }
    if (!movie->system[0]) {
        movie_name_set(movie->system, span_of("NES"));
    }
    if (movie_is_nes(movie)) {
        plug_in_pads(reader, MAX(groups, 1) - 1);
    }
    bk2_core_key(movie, &reader->ports, &reader->core_key);
    return buffer_ok(&reader->core_key, error) &&
           read_log_key(reader, span_of(buffer_text(&reader->core_key)), error);
}

static void meet_nes_column(Reader *reader, Span name) {
    Movie *movie = reader->movie;
    const Bk2Ports *ports = &reader->ports;
    Span button = name;
    const uint32_t player = bk2_cut_player(&button);
    const bool in_port = ports->devices[0] == BK2_OTHER || ports->devices[1] == BK2_OTHER;
    if (span_is(button, "Microphone")) {
        movie_add_device(movie, "the Famicom's microphone", MICROPHONE_BIT, 0);
    } else if (ports->expansion && player >= 2) {
        movie_add_device(movie, "a Famicom accessory", 0x02, 0x1E);
    } else if (in_port && span_is(button, "Fire")) {
        for (size_t port = 0; port < 2; port++) {
            movie->extras.port_bits[port] |= ports->devices[port] == BK2_OTHER ? PORT_DEVICE_BITS : 0;
        }
    } else if (bk2_is_nes_column(name)) {
        warn_once(reader,
                  "as in BizHawk, presses are ignored where SyncSettings.json has no such pad or button");
    } else if (!in_port || button.length == name.length) {
        Error what;
        error_set(&what, "the input '%.*s'", (int)MIN(name.length, MOVIE_NAME_SIZE), name.start);
        movie_obstruct(movie, what.text);
    }
}

// A keyboard has more keys than an Input has bits, so only the pressed ones get one.
static Input column_bit(Reader *reader, Column *column) {
    Movie *movie = reader->movie;
    if (!column->met) {
        column->met = true;
        column->bit = bk2_column_bit(movie, &reader->ports, column->named.name);
        if (!column->bit && movie_is_nes(movie)) {
            meet_nes_column(reader, column->named.name);
        } else if (!column->bit && reader->bits_used == INPUT_BUTTON_BITS) {
            movie_obstruct(movie, "more than 62 different buttons");
        } else if (!column->bit) {
            bk2_button_name(movie, column->named.name, movie->buttons[reader->bits_used]);
            column->bit = (Input)1 << reader->bits_used++;
        }
    }
    return column->bit;
}

// An axis is a padded number and a comma. Returns its length, or 0 if the cell is a button.
static size_t read_axis(Reader *reader, Column *column, const char *cell) {
    const size_t length = strspn(cell, " -0123456789");
    if (length == 0 || cell[length] != ',' || !isdigit((unsigned char)cell[length - 1])) {
        return 0;
    }
    const long value = strtol(cell, NULL, 10);
    if (reader->movie->frames == 0) {
        column->axis = value;
    } else if (value != column->axis && movie_is_nes(reader->movie)) {
        column_bit(reader, column);
    } else if (value != column->axis) {
        movie_obstruct(reader->movie, "analog input");
    }
    return length + 1;
}

// BizHawk's .fm2 importer wrote Reset before Power and left the key empty, whatever the core's order. So
// without a key the letter decides.
static Input command_by_letter(Reader *reader, char letter, Input by_place) {
    const Input command = letter == 'r' ? INPUT_RESET : letter == 'P' ? INPUT_POWER : by_place;
    if (command != by_place) {
        warn_once(reader,
                  "its LogKey is empty, so r is read as Reset and P as Power; its core in BizHawk 2.10 "
                  "has these two columns the other way round");
    }
    return command;
}

static void keep_column(Buffer *key, const Bk2Column *column, Span cell) {
    buffer_format(key, "%s%.*s%s%.*s|", column->starts_group ? "#" : "", SPAN_ARGS(column->name),
                  cell.length > 0 ? "\t" : "", SPAN_ARGS(cell));
}

static bool read_frame(Reader *reader, Span line, Input *input, Error *error) {
    if (reader->count == 0 && !use_core_key(reader, line, error)) {
        return false;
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
        const size_t axis = spare ? read_axis(reader, column, cells + at) : 0;
        // Unlike in an .fm2, a space is a press.
        const Input bit = axis == 0 && cells[at] != '.' ? column_bit(reader, column) : 0;
        const bool by_letter = reader->core_key.size > 0 && bit & (INPUT_RESET | INPUT_POWER);
        *input |= by_letter ? command_by_letter(reader, cells[at], bit) : bit;
        if (reader->movie->frames == 0) {
            keep_column(&reader->movie->notes.log_key, &column->named, (Span){cells + at, axis});
        }
        at += MAX(axis, 1);
    }
    // After a change of controllers BizHawk keeps the old key, so a line may have a pad more or fewer.
    if (at + strspn(cells + at, ".") < length) {
        warn_once(reader, "as in BizHawk, presses in columns that LogKey does not name are ignored");
    }
    return done == reader->count ||
           (done > 0 && reader->columns[done].named.starts_group && line.start[line.length - 1] == '|' &&
            reader->columns[done].named.name.start[1] != '1') ||
           FAIL(error, "the frame does not have the %zu columns that %s", reader->count,
                reader->core_key.size > 0 ? "its core has, and no LogKey names others" : "LogKey names");
}

static bool read_lines(Reader *reader, Lines *lines, Error *error) {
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
                   !read_log_key(reader, key, error)) {
            return false;
        }
    }
    return true;
}

bool bk2_log_read(Movie *movie, const uint8_t *bytes, size_t size, Bk2Ports ports, Error *error) {
    Reader reader = {.movie = movie, .ports = ports};
    // A log that turns out to be the NES's has its buttons where the NES has them.
    char nes_buttons[sizeof movie->buttons];
    memcpy(nes_buttons, movie->buttons, sizeof nes_buttons);
    memset(movie->buttons, 0, sizeof movie->buttons);
    Lines lines;
    const bool read = lines_open(&lines, bytes, size, error) &&
                      (read_lines(&reader, &lines, error) || FAIL_IN(error, "line %zu", lines.number));
    if (movie_is_nes(movie)) {
        memcpy(movie->buttons, nes_buttons, sizeof nes_buttons);
    }
    buffer_free(&reader.core_key);
    return read && movie_keep_lines(movie, (Span){(const char *)bytes, size}, error);
}

// On its own, a log does not name its system. It is taken for a NES movie if its columns allow that.
bool input_log_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    static const char fm2[] = "version 3";
    if (size >= strlen(fm2) && memcmp(bytes, fm2, strlen(fm2)) == 0) {
        return FAIL(error, "this is an FCEUX movie; end its name in .fm2");
    }
    movie->system[0] = '\0';
    movie->notes.family = FAMILY_BIZHAWK;
    return bk2_log_read(movie, bytes, size, (Bk2Ports){0}, error) &&
           (movie->system[0] || FAIL(error, "this is not a BizHawk input log: it has no LogKey line"));
}

static char letter_of(Span name) {
    bk2_cut_player(&name);
    const bool shares_initial =
        span_is(name, "Select") || span_is(name, "Reset") || span_is(name, "L") || span_is(name, "R");
    Span word = name;
    while (name.length > 0) {
        word = span_cut(&name, ' ');
    }
    const int initial = word.length > 0 && isalpha((unsigned char)word.start[0]) ? word.start[0] : 'x';
    return (char)(shares_initial ? tolower(initial) : initial);
}

// A frame with nothing pressed, and where each bit of an Input puts its letter.
typedef struct {
    Buffer blank;
    Input bits;
    size_t places[64];
    char letters[64];
} Layout;

static void lay_out(const Movie *movie, Span key, Layout *layout, Buffer *text) {
    const Bk2Ports ports = bk2_ports_of(&movie->setup);
    for (Bk2Column column; bk2_next_column(&key, &column);) {
        column.starts_group |= layout->blank.size == 0;
        keep_column(text, &column, (Span){"", 0});
        buffer_append_text(&layout->blank, column.starts_group ? "|" : "");
        const Input bit = column.cell.length > 0 ? 0 : bk2_column_bit(movie, &ports, column.name);
        if (bit) {
            layout->bits |= bit;
            layout->places[__builtin_ctzll(bit)] = layout->blank.size;
            layout->letters[__builtin_ctzll(bit)] = letter_of(column.name);
        }
        buffer_format(&layout->blank, "%.*s", SPAN_ARGS(column.cell.length > 0 ? column.cell : span_of(".")));
    }
    buffer_append_text(&layout->blank, "|\r\n");
}

bool bk2_own_key_fits(const Movie *movie) {
    const Bk2Ports ports = bk2_ports_of(&movie->setup);
    const Span key = span_of(buffer_text(&movie->notes.log_key));
    return key.length > 0 && !(movie_pressed(movie) & ~bk2_key_bits(movie, &ports, key));
}

bool bk2_log_write(const Movie *movie, bool own_key, Buffer *text, Error *error) {
    if (movie_has_own_lines(movie, FAMILY_BIZHAWK)) {
        buffer_append(text, movie->extras.lines.data, movie->extras.lines.size);
        return buffer_ok(text, error);
    }
    Buffer core_key = {0};
    const Bk2Ports ports = bk2_ports_of(&movie->setup);
    bk2_core_key(movie, &ports, &core_key);
    Layout layout = {0};
    buffer_append_text(text, "[Input]\r\nLogKey:");
    lay_out(movie, span_of(buffer_text(own_key ? &movie->notes.log_key : &core_key)), &layout, text);
    buffer_append_text(text, "\r\n");
    text->failed |= core_key.failed || layout.blank.failed;
    const size_t width = layout.blank.size;
    uint8_t *line = buffer_extend(text, movie->frames * width);
    for (size_t frame = 0; line && frame < movie->frames; frame++, line += width) {
        memcpy(line, layout.blank.data, width);
        for (Input left = movie->inputs[frame] & layout.bits; left; left &= left - 1) {
            line[layout.places[__builtin_ctzll(left)]] = (uint8_t)layout.letters[__builtin_ctzll(left)];
        }
    }
    buffer_append_text(text, "[/Input]\r\n");
    buffer_free(&layout.blank);
    buffer_free(&core_key);
    return buffer_ok(text, error);
}

// Only BizHawk writes sync settings for other systems, so then the key is the core's too.
bool bk2_knows_its_key(const Movie *movie) {
    return !movie_is_nes(movie) && movie->notes.sync_settings.size > 0 && bk2_own_key_fits(movie);
}

bool input_log_write(const Movie *movie, Buffer *text, Error *error) {
    return bk2_log_write(movie, bk2_knows_its_key(movie), text, error);
}
