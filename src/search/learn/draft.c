#include "search/learn/draft.h"

#include "base/text.h"
#include "search/learn/trials.h"

enum { LINE_WIDTH = 104, FIRST_FRAMES = 120 };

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
    if (findings->frames >= files->movie_frames) {
        write_field(text, "start", files->movie);
    } else {
        buffer_append_text(
            text, "  -- There is no `start`, so `search` begins at power-on, and `improve` may change all "
                  "of a movie.\n");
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
    write_bytes(&findings->counters, "clock", "  -- counts frames", text);
    write_bytes(&findings->random, "rng", "  -- acts as a random number generator", text);
    buffer_append_text(text, "  },\n");
    if (position_is_found(&findings->position)) {
        buffer_format(text,
                      "  position = { \"%s\", \"%s\" },  -- add the room, or whatever else names a place\n",
                      findings->position.axes[0].row != NO_ROW ? "x" : "0",
                      findings->position.axes[1].row != NO_ROW ? "y" : "0");
    }
}

// Each direction, and none, with these buttons.
static void write_input_line(const Findings *findings, Input actions, Buffer *text) {
    buffer_append_text(text, "    \"");
    append_buttons(text, findings, actions, "+");
    FOR_EACH_LANE(bit, findings->buttons & PAD_DIRECTIONS) {
        buffer_append_text(text, "\", \"");
        append_buttons(text, findings, actions | (Input)1 << bit, "+");
    }
    buffer_append_text(text, "\",\n");
}

static void write_inputs(const Findings *findings, Buffer *text) {
    const Input actions = findings->buttons ? findings->buttons & ~PAD_DIRECTIONS : findings->menu_buttons;
    if (findings->buttons) {
        buffer_append_text(text, "\n  -- The buttons that change play: ");
        append_buttons(text, findings, findings->buttons, ", ");
        buffer_append_text(
            text, ". Each choice that you take out makes the search faster.\n"
                  "  -- Add any that work only further on, such as Up at a ladder, and any diagonals.\n");
    } else {
        buffer_append_text(
            text, "\n  -- No button moves anything here. Learn from a movie that ends during play.\n");
    }
    buffer_append_text(text, "  inputs = {\n");
    write_input_line(findings, 0, text);
    FOR_EACH_LANE(bit, actions) {
        write_input_line(findings, (Input)1 << bit, text);
    }
    if (findings->buttons && lanes_count(actions) == 2) {
        write_input_line(findings, actions, text);
    }
    buffer_append_text(text, "  },\n");
}

static void write_aim(const Findings *findings, const DraftFiles *files, Buffer *text) {
    buffer_append_text(
        text,
        "\n  -- Say what you want. `frameshave ram` finds the bytes for the level, the lives and so on.\n");
    for (const Landmark *end = findings->endings; end < findings->endings + findings->ending_count; end++) {
        buffer_format(text, "  -- goal = \"u8[$%02X] == %u\",  -- first holds at frame %zu of the movie\n",
                      end->address, end->value, end->frame);
    }
    if (findings->ending_count == 0) {
        buffer_append_text(text, "  -- goal = \"level == 2\",\n");
    }
    buffer_append_text(text, "  -- fail = \"lives < start(lives)\",\n\n"
                             "  -- Until there is a goal, the search goes as far as it can in `max_frames`.\n"
                             "  -- With one, take `max_frames` out, and make `score` rise towards the goal.\n"
                             "  score = \"");
    // At power-on the coordinates hold nothing yet.
    const bool has_start = files->movie && findings->frames == files->movie_frames;
    const char *joint = "";
    for (size_t axis = 0; axis < COUNT_OF(axis_names); axis++) {
        if (findings->position.axes[axis].row != NO_ROW) {
            buffer_format(text, has_start ? "%sabs(%s - start(%s))" : "%s%s", joint, axis_names[axis],
                          axis_names[axis]);
            joint = " + ";
        }
    }
    buffer_format(text, "%s\",\n  max_frames = %u,\n", position_is_found(&findings->position) ? "" : "0",
                  FIRST_FRAMES);
    if (files->core) {
        buffer_append_text(text, "  width = 8,  -- a libretro core is slow\n");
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
    buffer_format(text,
                  "-- A starter profile from `frameshave learn`, which tried inputs and changed bytes after "
                  "%zu frames.\n"
                  "-- These are findings about that part of the game, not proofs.\n",
                  findings->frames);
    if (files->options) {
        buffer_format(text, "-- Give `search` the same%s as you gave `learn`.\n", files->options);
    }
    buffer_append_text(text, "return {\n");
    write_files(findings, files, text);
    write_vars(findings, text);
    write_inputs(findings, text);
    write_aim(findings, files, text);
    write_ignore(findings, text);
    buffer_append_text(text, "}\n");
}
