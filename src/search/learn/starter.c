#include "search/learn/starter.h"

#include "base/text.h"
#include "search/learn/study.h"

enum { LINE_WIDTH = 104, FIRST_FRAMES = 120 };

const char *const inert_kind_names[INERT_KINDS] = {
    [INERT_SCRATCH] = "scratch", [INERT_SPRITES] = "sprites", [INERT_SOUND] = "sound"};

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

static void append_buttons(Buffer *text, const Lesson *lesson, Input buttons, const char *between) {
    const char *joint = "";
    const Input groups[] = {buttons & DIRECTIONS, buttons & ~DIRECTIONS};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        FOR_EACH_LANE(bit, groups[i]) {
            buffer_format(text, "%s%s", joint, lesson->machine->button_names[bit]);
            joint = between;
        }
    }
}

static void write_files(const Lesson *lesson, const StarterFiles *files, Buffer *text) {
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
    if (lesson->frames >= files->movie_frames) {
        write_field(text, "start", files->movie);
    } else {
        buffer_append_text(
            text, "  -- There is no `start`, so `search` begins at power-on, and `improve` may change all "
                  "of a movie.\n");
    }
}

static void append_number(Buffer *text, int64_t low, int64_t high, bool is_signed) {
    const char sign = is_signed ? 's' : 'u';
    if (high == NO_ADDRESS) {
        buffer_format(text, "%c8[$%02X]", sign, (uint32_t)low);
    } else if (high == low + 1) {
        buffer_format(text, "%c16[$%02X]", sign, (uint32_t)low);
    } else {
        buffer_format(text, "%c8[$%02X] * 256 + u8[$%02X]", sign, (uint32_t)high, (uint32_t)low);
    }
}

// Screens are few, so a count of them that looks large is one that has gone below 0. Tiles are many.
void starter_coordinate(const Coordinate *coordinate, Buffer *text) {
    if (coordinate->low != NO_ADDRESS) {
        append_number(text, coordinate->low, coordinate->address, false);
    } else {
        append_number(text, coordinate->address, coordinate->high,
                      coordinate->is_signed || coordinate->high != NO_ADDRESS);
    }
    if (coordinate->camera != NO_ADDRESS) {
        buffer_append_text(text, " + ");
        append_number(text, coordinate->camera, coordinate->camera_high, false);
    }
}

static void write_bytes(const Addresses *list, const char *name, const char *remark, Buffer *text) {
    for (uint32_t i = 0; i < list->count; i++) {
        buffer_format(text, "    %s", name);
        if (list->count > 1) {
            buffer_format(text, "%u", i + 1);
        }
        buffer_format(text, " = \"u8[$%02X]\",%s\n", list->items[i], i == 0 ? remark : "");
    }
}

static void write_vars(const Lesson *lesson, Buffer *text) {
    buffer_append_text(text, "\n  vars = {\n");
    for (size_t axis = 0; axis < COUNT_OF(axis_names); axis++) {
        const Coordinate *coordinate = &lesson->axes[axis];
        if (coordinate->address == NO_ADDRESS) {
            buffer_format(text, "    -- No byte acts as the player's %s here.\n", axis_names[axis]);
            continue;
        }
        buffer_format(text, "    %s = \"", axis_names[axis]);
        starter_coordinate(coordinate, text);
        buffer_append_text(text, "\",");
        if (coordinate->runner_up != NO_ADDRESS) {
            buffer_format(text, "  -- or perhaps $%02X", (uint32_t)coordinate->runner_up);
        }
        buffer_append_byte(text, '\n');
    }
    write_bytes(&lesson->counters, "clock", "  -- counts frames", text);
    write_bytes(&lesson->random, "rng", "  -- acts as a random number generator", text);
    buffer_append_text(text, "  },\n");
    if (lesson_has_position(lesson)) {
        buffer_format(text,
                      "  position = { \"%s\", \"%s\" },  -- add the room, or whatever else names a place\n",
                      lesson->axes[0].address != NO_ADDRESS ? "x" : "0",
                      lesson->axes[1].address != NO_ADDRESS ? "y" : "0");
    }
}

// Each direction, and none, with these buttons.
static void write_input_line(const Lesson *lesson, Input actions, Buffer *text) {
    buffer_append_text(text, "    \"");
    append_buttons(text, lesson, actions, "+");
    FOR_EACH_LANE(bit, lesson->buttons & DIRECTIONS) {
        buffer_append_text(text, "\", \"");
        append_buttons(text, lesson, actions | (Input)1 << bit, "+");
    }
    buffer_append_text(text, "\",\n");
}

static void write_inputs(const Lesson *lesson, Buffer *text) {
    const Input actions = lesson->buttons ? lesson->buttons & ~DIRECTIONS : lesson->menu_buttons;
    if (lesson->buttons) {
        buffer_append_text(text, "\n  -- The buttons that change play: ");
        append_buttons(text, lesson, lesson->buttons, ", ");
        buffer_append_text(
            text, ". Each choice that you take out makes the search faster.\n"
                  "  -- Add any that work only further on, such as Up at a ladder, and any diagonals.\n");
    } else {
        buffer_append_text(
            text, "\n  -- No button moves anything here. Learn from a movie that ends during play.\n");
    }
    buffer_append_text(text, "  inputs = {\n");
    write_input_line(lesson, 0, text);
    FOR_EACH_LANE(bit, actions) {
        write_input_line(lesson, (Input)1 << bit, text);
    }
    if (lesson->buttons && lanes_count(actions) == 2) {
        write_input_line(lesson, actions, text);
    }
    buffer_append_text(text, "  },\n");
}

static void write_aim(const Lesson *lesson, const StarterFiles *files, Buffer *text) {
    buffer_append_text(
        text,
        "\n  -- Say what you want. `frameshave ram` finds the bytes for the level, the lives and so on.\n");
    for (const Landmark *end = lesson->endings; end < lesson->endings + lesson->ending_count; end++) {
        buffer_format(text, "  -- goal = \"u8[$%02X] == %u\",  -- first holds at frame %zu of the movie\n",
                      end->address, end->value, end->frame);
    }
    if (lesson->ending_count == 0) {
        buffer_append_text(text, "  -- goal = \"level == 2\",\n");
    }
    buffer_append_text(text, "  -- fail = \"lives < start(lives)\",\n\n"
                             "  -- Until there is a goal, the search goes as far as it can in `max_frames`.\n"
                             "  -- With one, take `max_frames` out, and make `score` rise towards the goal.\n"
                             "  score = \"");
    // At power-on the coordinates hold nothing yet.
    const bool has_start = files->movie && lesson->frames == files->movie_frames;
    const char *joint = "";
    for (size_t axis = 0; axis < COUNT_OF(axis_names); axis++) {
        if (lesson->axes[axis].address != NO_ADDRESS) {
            buffer_format(text, has_start ? "%sabs(%s - start(%s))" : "%s%s", joint, axis_names[axis],
                          axis_names[axis]);
            joint = " + ";
        }
    }
    buffer_format(text, "%s\",\n  max_frames = %u,\n", lesson_has_position(lesson) ? "" : "0", FIRST_FRAMES);
    if (files->core) {
        buffer_append_text(text, "  width = 8,  -- a libretro core is slow\n");
    }
}

bool starter_next_range(const Lesson *lesson, InertKind kind, uint32_t *row, uint32_t *first,
                        uint32_t *last) {
    const Machine *machine = lesson->machine;
    bool found = false;
    for (uint32_t address = 0; *row < machine->batch.size; ++*row) {
        const bool fits = lesson->kinds[*row] == kind && lab_address(machine, *row, &address);
        if (found && (!fits || address != *last + 1)) {
            break;
        }
        *first = found ? *first : address;
        *last = address;
        found = fits;
    }
    return found;
}

static void write_ignore(const Lesson *lesson, Buffer *text) {
    bool begun = false;
    for (InertKind kind = INERT_SCRATCH; kind < INERT_KINDS; kind++) {
        uint32_t first = 0;
        uint32_t last = 0;
        for (uint32_t row = 0, count = 0; starter_next_range(lesson, kind, &row, &first, &last); count++) {
            if (!begun) {
                buffer_append_text(
                    text, "\n  -- Bytes that made no difference to play in the trials. States that differ "
                          "only in these count as one.\n  ignore = {");
            }
            begun = true;
            if (count == 0) {
                buffer_format(text, "\n    -- %s\n   ", inert_kind_names[kind]);
            }
            begin_item(text);
            buffer_format(text, first == last ? "\"$%02X\"," : "\"$%02X-$%02X\",", first, last);
        }
    }
    buffer_append_text(text, begun ? "\n  },\n" : "");
}

void starter_write(const Lesson *lesson, const StarterFiles *files, Buffer *text) {
    buffer_format(text,
                  "-- A starter profile from `frameshave learn`, which tried inputs and changed bytes after "
                  "%zu frames.\n"
                  "-- These are findings about that part of the game, not proofs.\n",
                  lesson->frames);
    if (files->options) {
        buffer_format(text, "-- Give `search` the same%s as you gave `learn`.\n", files->options);
    }
    buffer_append_text(text, "return {\n");
    write_files(lesson, files, text);
    write_vars(lesson, text);
    write_inputs(lesson, text);
    write_aim(lesson, files, text);
    write_ignore(lesson, text);
    buffer_append_text(text, "}\n");
}
