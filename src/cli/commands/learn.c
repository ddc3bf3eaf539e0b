// `learn`: writes a starter profile for a game.
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path_from.h"
#include "cli/options/game.h"
#include "cli/outputs.h"
#include "search/learn/starter.h"

static const Option options[] = {
    {"output", "PROFILE", "write the profile here, not to standard output", 'o'},
    {"force", NULL, "replace that file if it exists", 0},
    {"at", "FRAME", "experiment at this frame (default: the movie's end, or earlier if nothing moves there)",
     0},
    {0},
};

// The game options that a profile has no field for.
static void list_other_options(const Call *call, Buffer *text) {
    for (const Option *option = game_options; option->name; option++) {
        const bool has_field = strcmp(option->name, "emulator") == 0 || strncmp(option->name, "core", 4) == 0;
        if (!has_field && call_flag(call, option->name)) {
            buffer_format(text, " --%s", option->name);
        }
    }
}

static bool write_profile(const Call *call, const Game *game, const Lesson *lesson, Buffer *text,
                          Error *error) {
    const char *output = call_flag(call, "output") ? call_text(call, "output") : "";
    const char *core = call_text(call, "core");
    const char *typed[] = {call->words[0], call_word(call, 1), core && path_name(core) != core ? core : NULL};
    char *paths[COUNT_OF(typed)] = {0};
    const char **core_options = memory_new(call->given_count + 1, sizeof *core_options, error);
    bool written = core_options != NULL;
    for (size_t i = 0; written && i < COUNT_OF(typed); i++) {
        written = !typed[i] || (paths[i] = path_from(output, typed[i], error));
    }
    Buffer others = {0};
    list_other_options(call, &others);
    StarterFiles files = {.rom = paths[0],
                          .movie = paths[1],
                          .movie_frames = game->movie.frames,
                          .emulator = call_text(call, "emulator"),
                          .core = paths[2] ? paths[2] : core,
                          .core_options = core_options,
                          .options = others.size > 0 ? buffer_text(&others) : NULL};
    if (written) {
        while ((core_options[files.core_option_count] =
                    call_nth(call, "core-option", files.core_option_count))) {
            files.core_option_count++;
        }
        starter_write(lesson, &files, text);
    }
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        free(paths[i]);
    }
    free(core_options);
    buffer_free(&others);
    return written && buffer_ok(text, error) && (!*output || file_write_buffer(output, text, error));
}

static json_t *json_of_buttons(const Lesson *lesson, Input buttons) {
    json_t *names = json_array();
    FOR_EACH_LANE(bit, buttons) {
        json_array_append_new(names, json_string(lesson->machine->button_names[bit]));
    }
    return names;
}

static json_t *json_of_coordinate(const Coordinate *coordinate) {
    if (coordinate->address == NO_ADDRESS) {
        return json_null();
    }
    Buffer text = {0};
    starter_coordinate(coordinate, &text);
    json_t *object =
        json_pack("{sI ss}", "address", (json_int_t)coordinate->address, "expression", buffer_text(&text));
    buffer_free(&text);
    return object;
}

static json_t *json_of_addresses(const Addresses *list) {
    json_t *array = json_array();
    for (uint32_t i = 0; i < list->count; i++) {
        json_array_append_new(array, json_integer(list->items[i]));
    }
    return array;
}

static json_t *json_of_inert(const Lesson *lesson) {
    json_t *object = json_object();
    for (InertKind kind = INERT_SCRATCH; kind < INERT_KINDS; kind++) {
        json_t *ranges = json_array();
        uint32_t first = 0;
        uint32_t last = 0;
        for (uint32_t row = 0; starter_next_range(lesson, kind, &row, &first, &last);) {
            json_array_append_new(ranges, json_pack("[II]", (json_int_t)first, (json_int_t)last));
        }
        json_object_set_new(object, inert_kind_names[kind], ranges);
    }
    return object;
}

static Status print_lesson(const Call *call, const Lesson *lesson, const Buffer *text, Error *error) {
    const char *output = call_text(call, "output");
    if (!lesson_has_position(lesson)) {
        print_warning("%s after %zu frames; give a movie that ends during play, or choose a frame with --at",
                      lesson->buttons ? "no position was found" : "no button moves anything", lesson->frames);
    }
    if (call->json) {
        return print_json(json_pack("{sI so so so so so so so sI}", "frames", (json_int_t)lesson->frames,
                                    "buttons", json_of_buttons(lesson, lesson->buttons), "menu_buttons",
                                    json_of_buttons(lesson, lesson->menu_buttons), "x",
                                    json_of_coordinate(&lesson->axes[0]), "y",
                                    json_of_coordinate(&lesson->axes[1]), "counters",
                                    json_of_addresses(&lesson->counters), "rng",
                                    json_of_addresses(&lesson->random), "ignore", json_of_inert(lesson),
                                    "steps", (json_int_t)lesson->steps),
                          STATUS_DONE, error);
    }
    if (output) {
        printf("wrote %s. It runs as it stands; give it a goal, and then `search` or `improve` with it.\n",
               output);
    } else {
        fputs(buffer_text(text), stdout);
    }
    return STATUS_DONE;
}

// A profile that exists has probably been edited.
static bool check_output(const Call *call, Error *error) {
    const char *output = call_text(call, "output");
    return call_check_output(call, output, error) &&
           (!output || call_flag(call, "force") || !file_exists(output) ||
            FAIL(error, "%s exists; choose another name, or add --force", output));
}

static Status run_learn(const Call *call, Error *error) {
    const GameRequest request = {.rom = call->words[0], .movie = call_word(call, 1)};
    Game *game = check_output(call, error) ? call_open_game(call, request, error) : NULL;
    int64_t frame = 0;
    Lesson lesson = {0};
    Buffer text = {0};
    Status status = STATUS_BAD_INPUT;
    if (game && call_integer(call, "at", 0, MAX((int64_t)game->movie.frames - 1, 0), &frame, error) &&
        learn_game(game, call_flag(call, "at") ? frame + 1 : LEARN_AT_BEST, &lesson, error) &&
        write_profile(call, game, &lesson, &text, error)) {
        status = print_lesson(call, &lesson, &text, error);
    }
    buffer_free(&text);
    lesson_free(&lesson);
    game_close(game);
    return status;
}

const Command learn_commands[] = {
    {.name = "learn",
     .words = "ROM [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Write a starter profile, by trying inputs and changing bytes",
     .example = "frameshave learn demo.nes demo.fm2",
     .options = {options, game_options},
     .run = run_learn},
    {0},
};
