// The columns of BizHawk's cores. BizHawk reads a log by its LogKey, but records in the core's own order
// (Bk2Controller.cs and Bk2Movie.cs), so a movie can be continued only if the two agree.
#include <stdio.h>
#include <string.h>

#include "machine/libretro/systems.h"
#include "machine/nes/buttons.h"
#include "movie/formats/bk2.h"

#define CROSS "Up|Down|Left|Right|"
#define AXIS(name) name "\t    0,|"
#define GAME_BOY_COLUMNS CROSS "Start|Select|B|A|Power|"

typedef struct {
    const char *name;
    const char *extensions; // of its ROMs, if libretro_system_of_rom does not know them
    const char *console;    // the columns that belong to no player
    const char *pad;
    const char *larger_pad; // what a pad with more buttons adds
    const char *retropad;   // "COLUMN=BUTTON|" where libretro cores give a button another name
} Platform;

// The cores are Gambatte, mGBA, Snes9x and BSNES, Genplus-gx, SMSHawk and PCEHawk.
static const Platform platforms[] = {
    {"Libretro", "", "Power|", "", "", ""},
    {"GB", "", GAME_BOY_COLUMNS, "", "", ""},
    {"GBC", "", GAME_BOY_COLUMNS, "", "", ""},
    {"GBA", "",
     AXIS("Tilt X") AXIS("Tilt Y") AXIS("Tilt Z") AXIS("Light Sensor") CROSS "Start|Select|B|A|L|R|Power|",
     "", "", ""},
    {"SNES", "", "Reset|Power|", CROSS "Select|Start|Y|B|X|A|L|R|", "", ""},
    {"GEN", "md|gen|smd", "Power|Reset|", CROSS "A|B|C|Start|", "X|Y|Z|Mode|",
     "A=Y|C=A|X=L|Y=X|Z=R|Mode=Select|"},
    {"SMS", "sms", "Reset|Pause|", CROSS "B1|B2|", "", "B1=B|B2=A|Pause=Start|"},
    {"GG", "gg", "Reset|", CROSS "B1|B2|Start|", "", "B1=B|B2=A|"},
    {"PCE", "pce", "", CROSS "Select|Run|B2|B1|", "", "B1=A|B2=B|Run=Start|"},
};

static const Platform *platform_of(const Movie *movie) {
    for (size_t i = 0; i < COUNT_OF(platforms); i++) {
        if (span_is(span_of(movie->system), platforms[i].name)) {
            return &platforms[i];
        }
    }
    return &platforms[0];
}

const char *bk2_system_of_rom(const char *path) {
    for (size_t i = 0; i < COUNT_OF(platforms); i++) {
        if (libretro_extension_listed(path, platforms[i].extensions)) {
            return platforms[i].name;
        }
    }
    return platforms[0].name;
}

bool bk2_next_column(Span *key, Bk2Column *column) {
    *column = (Bk2Column){0};
    while (key->length > 0 && column->name.length == 0) {
        Span text = span_trim(span_cut(key, '|'));
        for (; text.length > 0 && text.start[0] == '#'; text = (Span){text.start + 1, text.length - 1}) {
            column->starts_group = true;
        }
        column->name = span_cut(&text, '\t');
        column->cell = text;
    }
    return column->name.length > 0;
}

uint32_t bk2_cut_player(Span *name) {
    const char *text = name->start;
    if (name->length < 4 || text[0] != 'P' || text[1] < '1' || text[1] > '9' || text[2] != ' ') {
        return 0;
    }
    *name = (Span){text + 3, name->length - 3};
    return (uint32_t)(text[1] - '1');
}

void bk2_button_name(const Movie *movie, Span column, char name[MOVIE_NAME_SIZE]) {
    Span button = column;
    const int prefix = bk2_cut_player(&button) > 0 ? (int)(button.start - column.start) : 0;
    for (Span pairs = span_of(platform_of(movie)->retropad); pairs.length > 0;) {
        Span pair = span_cut(&pairs, '|');
        const Span own = span_cut(&pair, '=');
        if (own.length == button.length && memcmp(own.start, button.start, own.length) == 0) {
            button = pair;
            break;
        }
    }
    snprintf(name, MOVIE_NAME_SIZE, "%.*s%.*s", prefix, column.start, SPAN_ARGS(button));
}

// The pad that BizHawk calls player n + 1; NES_PADS if there is none. quickerNES numbers pads as games do.
// NesHawk, and QuickNES before 2.10, count whatever is plugged in, port by port: there the second player of
// a Four Score is the pad that games call 3.
static uint32_t pad_of_player(const MovieSetup *setup, const Bk2Ports *ports, uint32_t player) {
    const bool old_quicknes = span_is(span_of(setup->core), "QuickNes") && !setup->four_score;
    if (setup->emulator == EMULATOR_QUICKNES && !old_quicknes) {
        const Bk2Device device = ports->devices[player % 2];
        return (player < 2 && device == BK2_PAD) || (player < NES_PADS && device == BK2_FOUR_SCORE)
                   ? player
                   : NES_PADS;
    }
    for (uint32_t port = 0; port < 2; port++) {
        const Bk2Device device = ports->devices[port];
        const uint32_t players = device == BK2_EMPTY ? 0 : device == BK2_FOUR_SCORE ? 2 : 1;
        if (player < players) {
            return device == BK2_OTHER ? NES_PADS : port + 2 * player;
        }
        player -= players;
    }
    return NES_PADS;
}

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

bool bk2_is_nes_column(Span column) {
    bk2_cut_player(&column);
    return nes_button(column) || command_named(column);
}

Input bk2_column_bit(const Movie *movie, const Bk2Ports *ports, Span column) {
    Span button = column;
    const uint32_t player = bk2_cut_player(&button);
    if (player == 0 && command_named(button)) {
        return command_named(button);
    }
    if (movie_is_nes(movie)) {
        const uint32_t pad = pad_of_player(&movie->setup, ports, player);
        const Input missing = ports->famicom && pad == 1 ? PAD_START | PAD_SELECT : 0;
        return pad < NES_PADS ? (nes_button(button) & ~missing) << nes_pad_shift(pad) : 0;
    }
    char name[MOVIE_NAME_SIZE];
    bk2_button_name(movie, column, name);
    return movie_button(movie, span_of(name));
}

Input bk2_key_bits(const Movie *movie, const Bk2Ports *ports, Span key) {
    Input bits = 0;
    for (Bk2Column column; bk2_next_column(&key, &column);) {
        bits |= bk2_column_bit(movie, ports, column.name);
    }
    return bits;
}

static void add_pad(Buffer *key, uint32_t player, const char *buttons, const char *more) {
    buffer_append_text(key, buttons[0] ? "#" : "");
    Span lists[] = {span_of(buttons), span_of(more)};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (Bk2Column column; bk2_next_column(&lists[i], &column);) {
            buffer_format(key, "P%u %.*s|", player + 1, SPAN_ARGS(column.name));
        }
    }
}

static void add_nes_columns(const MovieSetup *setup, const Bk2Ports *ports, Buffer *key) {
    const bool quicknes = setup->emulator == EMULATOR_QUICKNES;
    buffer_append_text(key, quicknes ? "#Reset|Power|" : "#Power|Reset|");
    for (uint32_t player = 0; player < NES_PADS; player++) {
        const uint32_t pad = pad_of_player(setup, ports, player);
        if (pad == 1 && ports->famicom) {
            add_pad(key, player, CROSS "B|A|", "Microphone|");
        } else if (pad < NES_PADS && !quicknes && ports->devices[pad % 2] == BK2_FOUR_SCORE) {
            add_pad(key, player, "A|B|Select|Start|", CROSS);
        } else if (pad < NES_PADS) {
            add_pad(key, player, CROSS, "Start|Select|B|A|");
        }
    }
}

static void add_platform_columns(const Platform *platform, uint32_t pads, bool larger, Buffer *key) {
    buffer_format(key, "%s%s", platform->console[0] ? "#" : "", platform->console);
    for (uint32_t player = 0; player < pads; player++) {
        add_pad(key, player, platform->pad, larger ? platform->larger_pad : "");
    }
}

// Whatever BizHawk has plugged in, its lines begin with the columns of one small pad. So the key has as few
// as hold the movie. What the core has no column for comes last.
static void add_columns_in_use(const Movie *movie, const Bk2Ports *ports, Buffer *key) {
    const Platform *platform = platform_of(movie);
    const Input pressed = movie_pressed(movie);
    Input left = pressed;
    for (uint32_t choice = 0; choice < 4; choice++) {
        Buffer tried = {0};
        add_platform_columns(platform, 1 + choice / 2, choice % 2, &tried);
        const Input missed = pressed & ~bk2_key_bits(movie, ports, span_of(buffer_text(&tried)));
        if (choice == 0 || __builtin_popcountll(missed) < __builtin_popcountll(left)) {
            buffer_free(key);
            *key = tried;
            left = missed;
        } else {
            buffer_free(&tried);
        }
    }
    buffer_append_text(key, left ? "#" : "");
    for (; left; left &= left - 1) {
        const char *name = movie_button_name(movie, left);
        const bool bare = strchr(name, ' ') || command_named(span_of(name));
        buffer_format(key, "%s%s|", bare ? "" : "P1 ", name);
    }
}

void bk2_core_key(const Movie *movie, const Bk2Ports *ports, Buffer *key) {
    if (movie_is_nes(movie)) {
        add_nes_columns(&movie->setup, ports, key);
    } else {
        add_columns_in_use(movie, ports, key);
    }
}

const char *bk2_system_of_key(Span key) {
    for (size_t i = 1; i < COUNT_OF(platforms); i++) {
        Buffer known = {0};
        add_platform_columns(&platforms[i], 1, false, &known);
        const bool same =
            known.size > 0 && key.length >= known.size && memcmp(key.start, known.data, known.size) == 0;
        buffer_free(&known);
        if (same) {
            return platforms[i].name;
        }
    }
    for (Bk2Column column; bk2_next_column(&key, &column);) {
        if (!bk2_is_nes_column(column.name)) {
            return platforms[0].name;
        }
    }
    return "NES";
}
