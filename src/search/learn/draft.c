#include "search/learn/draft.h"

#include <stdlib.h>

#include "base/text.h"
#include "search/learn/trials.h"

enum { LINE_WIDTH = 104, TEST_FRAMES = 120, MOST_ACTIONS_AT_ONCE = 2 };

const char *const byte_use_names[BYTE_SOUND + 1] = {
    [BYTE_SCRATCH] = "scratch", [BYTE_SPRITES] = "sprites", [BYTE_SOUND] = "sound"};

static const char *const axis_names[] = {"x", "y"};

static void append_quoted(Buffer *text, Span span) {
    buffer_append_byte(text, '"');
    for (size_t i = 0; i < span.length; i++) {
        const uint8_t byte = (uint8_t)span.start[i];
        if (byte < ' ') {
            buffer_format(text, "\\%03u", byte);
        } else {
            buffer_format(text, "%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
        }
    }
    buffer_append_byte(text, '"');
}

static void write_field(Buffer *text, const char *name, const char *value) {
    if (value) {
        buffer_format(text, "  %s = ", name);
        append_quoted(text, span_of(value));
        buffer_append_text(text, ",\n");
    }
}

// Begins a new line if the last one is full.
static void begin_item(Buffer *text) {
    const char *line = strrchr(buffer_text(text), '\n');
    buffer_append_text(text, line && strlen(line) > LINE_WIDTH - 16 ? "\n    " : " ");
}

static void append_buttons(Buffer *text, const Findings *findings, Input buttons, const char *between) {
    const char *joint = "";
    const Input groups[] = {buttons & PAD_DIRECTIONS, buttons & ~PAD_DIRECTIONS};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        FOR_EACH_LANE(bit, groups[i]) {
            buffer_format(text, "%s%s", joint, findings->machine->button_names[bit]);
            joint = between;
        }
    }
}

static void write_files(const Findings *findings, const DraftFiles *files, Buffer *text) {
    write_field(text, "rom", files->rom);
    write_field(text, "emulator", files->emulator);
    write_field(text, "core", files->core);
    for (size_t i = 0; i < files->core_option_count; i++) {
        Span value = span_of(files->core_options[i]);
        buffer_append_text(text, i == 0 ? "  core_options = {\n    [" : "    [");
        append_quoted(text, span_trim(span_cut(&value, '=')));
        buffer_append_text(text, "] = ");
        append_quoted(text, span_trim(value));
        buffer_append_text(text, i + 1 == files->core_option_count ? ",\n  },\n" : ",\n");
    }
    write_field(text, "start", files->start);
    if (!files->start && findings->start_frames > 0) {
        buffer_format(text,
                      "  -- Play begins after %zu frames. With -o, `learn` writes a `start` movie of them.\n",
                      findings->start_frames);
    }
}

static uint32_t address_of(const Findings *findings, const ByteGuess *guess) {
    uint32_t address = 0;
    machine_address(findings->machine, guess->row, &address);
    return address;
}

// The likeliest guess gets the name, and the others are in its comment.
static void write_guess(const Findings *findings, const ByteGuesses *guesses, const char *name,
                        Buffer *text) {
    for (uint32_t i = 0; i < guesses->count; i++) {
        const ByteGuess *guess = &guesses->items[i];
        if (i == 0) {
            buffer_format(text, "    %s = \"u8[$%02X]\",  -- %u at first", name, address_of(findings, guess),
                          guess->value);
        } else {
            buffer_format(text, "%s $%02X", i == 1 ? ". If this is wrong, try" : " or",
                          address_of(findings, guess));
        }
    }
    buffer_append_text(text, guesses->count > 0 ? "\n" : "");
}

static void write_counts(const Findings *findings, Buffer *text) {
    for (uint32_t i = 0; i < findings->items.count; i++) {
        const ByteGuess *guess = &findings->items.items[i];
        buffer_format(text, "    count%u = \"u8[$%02X]\",  -- goes %s from %u%s\n", i + 1,
                      address_of(findings, guess), guess->falls ? "down" : "up", guess->value,
                      i == 0 ? ": items, laps, points or health" : "");
    }
}

static void write_bytes(const AddressList *list, const char *name, const char *remark, Buffer *text) {
    for (uint32_t i = 0; i < list->count; i++) {
        buffer_format(text, "    %s", name);
        if (list->count > 1) {
            buffer_format(text, "%u", i + 1);
        }
        buffer_format(text, " = \"u8[$%02X]\",%s\n", list->items[i], i == 0 ? remark : "");
    }
}

static void write_vars(const Findings *findings, Buffer *text) {
    buffer_append_text(text, "\n  vars = {\n");
    for (size_t axis = 0; axis < COUNT_OF(axis_names); axis++) {
        if (findings->position.axes[axis].row == NO_ROW) {
            buffer_format(text, "    -- No byte acts as the player's %s here.\n", axis_names[axis]);
        } else {
            buffer_format(text, "    %s = \"%s\",\n", axis_names[axis], findings->position.axes[axis].text);
        }
    }
    write_guess(findings, &findings->levels, "level", text);
    write_guess(findings, &findings->lives, "lives", text);
    write_counts(findings, text);
    write_bytes(&findings->counters, "clock", "  -- counts frames", text);
    write_bytes(&findings->random, "rng", "  -- acts as a random number generator", text);
    buffer_append_text(text, "  },\n");
    if (position_is_found(&findings->position)) {
        buffer_format(text, "  position = { \"%s\", \"%s\" },\n",
                      findings->position.axes[0].row != NO_ROW ? "x" : "0",
                      findings->position.axes[1].row != NO_ROW ? "y" : "0");
    }
}

// A set such as "[Left|Right]". `*joint` goes before it.
static void append_set(Buffer *text, const Findings *findings, Input buttons, const char **joint) {
    if (buttons) {
        buffer_format(text, "%s[", *joint);
        append_buttons(text, findings, buttons, "|");
        buffer_append_byte(text, ']');
        *joint = " + ";
    }
}

static void write_menu_buttons(const Findings *findings, Buffer *text) {
    FOR_EACH_LANE(bit, findings->buttons ? findings->menu_buttons | findings->skip_buttons : 0) {
        const char *name = findings->machine->button_names[bit];
        const bool pauses = findings->pause_buttons >> bit & 1;
        const bool skips = findings->skip_buttons >> bit & 1;
        if (skips && !pauses) {
            buffer_format(text, "    \"%s\",  -- shortens a wait\n", name);
        } else {
            buffer_format(text, "    -- \"%s\",  -- %s\n", name,
                          skips    ? "shortens a wait, but stops play at other times, so give it a `when`"
                          : pauses ? "stops play"
                                   : "changes the picture");
        }
    }
}

static void write_inputs(const Findings *findings, Buffer *text) {
    const Input buttons = findings->buttons ? findings->buttons : findings->menu_buttons;
    const Input first = buttons & (findings->has_diagonals ? PAD_LEFT | PAD_RIGHT : PAD_DIRECTIONS);
    const Input actions = buttons & ~PAD_DIRECTIONS;
    buffer_append_text(
        text, findings->buttons
                  ? "\n  -- Each frame takes one button, or none, from each [set]. Fewer choices make a "
                    "faster search.\n"
                    "  -- Add any button that works only further on, such as Up at a ladder.\n"
                  : "\n  -- No button moves anything here. Learn from a movie that ends during play.\n");
    buffer_append_text(text, "  inputs = {\n    \"");
    const char *joint = "";
    append_set(text, findings, first, &joint);
    append_set(text, findings, buttons & PAD_DIRECTIONS & ~first, &joint);
    const Input together = lanes_count(actions) <= MOST_ACTIONS_AT_ONCE ? actions : 0;
    FOR_EACH_LANE(bit, together) {
        append_set(text, findings, (Input)1 << bit, &joint);
    }
    append_set(text, findings, actions & ~together, &joint);
    buffer_append_text(text, "\",\n");
    write_menu_buttons(findings, text);
    buffer_append_text(text, "  },\n");
}

static void append_test(Buffer *text, const Findings *findings, const char *field, const ByteGuess *guess) {
    buffer_format(text, "  %s = \"u8[$%02X] == %u\",", field, address_of(findings, guess), guess->value);
}

static void write_endings(const Findings *findings, Buffer *text) {
    const ByteGuesses *endings = &findings->endings;
    buffer_append_text(text, "\n  -- What the movie achieves at its end.\n");
    for (uint32_t i = 0; i < endings->count; i++) {
        append_test(text, findings, i == 0 ? "goal" : "-- goal", &endings->items[i]);
        buffer_format(text, "  -- first holds at frame %zu of the movie\n", endings->items[i].frame);
    }
    if (findings->levels_passed > 1) {
        buffer_append_text(text, "  level = \"level\",  -- the search takes the levels one by one\n");
    }
}

// Two numbers side by side, which both load other levels, are a world and a stage.
static void write_next_level(const Findings *findings, Buffer *text) {
    const ByteGuess *guesses = findings->levels.items;
    buffer_append_text(
        text, "\n  -- The end of this level. To go further, name a later one, and add: level = \"level\"\n"
              "  goal = \"level > start(level)");
    if (findings->levels.count > 1 && findings->levels_passed == 0 &&
        abs((int)guesses[1].row - (int)guesses[0].row) == 1) {
        const uint32_t address = address_of(findings, &guesses[1]);
        buffer_format(text, " or u8[$%02X] > start(u8[$%02X])", address, address);
    }
    buffer_append_text(text, "\",\n");
}

static void write_goal(const Findings *findings, Buffer *text) {
    if (findings->endings.count > 0) {
        write_endings(findings, text);
    } else if (findings->levels.count > 0) {
        write_next_level(findings, text);
    } else {
        buffer_append_text(text,
                           "\n  -- This goal is only a test: put your own in its place. `learn` suggests one "
                           "if you give it a\n"
                           "  -- movie that finishes a level, and `frameshave ram` finds any other byte.\n");
        if (findings->nearby_place.merit > 0) {
            append_test(text, findings, "goal", &findings->nearby_place);
            buffer_append_text(text, "  -- a place near the start\n");
        } else {
            buffer_format(text, "  goal = \"frame >= %zu\",\n", findings->start_frames + TEST_FRAMES - 1);
        }
    }
}

// A wrong `fail` hides routes, and the fastest may die on purpose. So these are only offered.
static void write_fail(const Findings *findings, Buffer *text) {
    if (findings->lives.count > 0) {
        buffer_append_text(text, "  -- fail = \"lives < start(lives)\",\n");
    }
    for (uint32_t i = 0; i < findings->deaths.count; i++) {
        append_test(text, findings, "-- fail", &findings->deaths.items[i]);
        buffer_append_text(text, "  -- seems to hold while the player dies\n");
    }
}

bool draft_next_range(const Findings *findings, ByteUse kind, uint32_t *row, uint32_t *first,
                      uint32_t *last) {
    const Machine *machine = findings->machine;
    bool found = false;
    for (uint32_t address = 0; *row < machine->batch.size; ++*row) {
        const bool fits = findings->uses[*row] == kind && machine_address(machine, *row, &address);
        if (found && (!fits || address != *last + 1)) {
            break;
        }
        *first = found ? *first : address;
        *last = address;
        found = fits;
    }
    return found;
}

static void write_ignore(const Findings *findings, Buffer *text) {
    bool begun = false;
    for (ByteUse kind = BYTE_SCRATCH; kind < BYTE_SOUND + 1; kind++) {
        uint32_t first = 0;
        uint32_t last = 0;
        for (uint32_t row = 0, count = 0; draft_next_range(findings, kind, &row, &first, &last); count++) {
            if (!begun) {
                buffer_append_text(
                    text, "\n  -- Bytes that made no difference to play in the trials. States that differ "
                          "only in these count as one.\n  ignore = {");
            }
            begun = true;
            if (count == 0) {
                buffer_format(text, "\n    -- %s\n   ", byte_use_names[kind]);
            }
            begin_item(text);
            buffer_format(text, first == last ? "\"$%02X\"," : "\"$%02X-$%02X\",", first, last);
        }
    }
    buffer_append_text(text, begun ? "\n  },\n" : "");
}

void draft_write(const Findings *findings, const DraftFiles *files, Buffer *text) {
    buffer_format(
        text,
        "-- A starter profile from `frameshave learn`, which tried inputs and changed bytes after "
        "%zu frames.\n"
        "-- These are guesses from that part of the game. Check them with `frameshave ram --watch`.\n",
        findings->frames);
    if (files->options) {
        buffer_format(text, "-- Give `search` the same%s as you gave `learn`.\n", files->options);
    }
    buffer_append_text(text, "return {\n");
    write_files(findings, files, text);
    write_vars(findings, text);
    write_inputs(findings, text);
    write_goal(findings, text);
    write_fail(findings, text);
    if (files->core) { // on the NES core, the search finds these bytes itself
        buffer_append_text(text, "  width = 8,  -- a libretro core is slow\n");
        write_ignore(findings, text);
    }
    buffer_append_text(text, "}\n");
}
