// `learn`: writes a starter profile for a game.
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path_from.h"
#include "cli/options/game.h"
#include "cli/outputs.h"
#include "movie/result.h"
#include "search/learn/draft.h"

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

// A profile that exists has probably been edited.
static bool check_output(const Call *call, const char *output, Error *error) {
    return call_check_output(call, output, error) &&
           (!output || call_flag(call, "force") || !file_exists(output) ||
            FAIL(error, "%s exists; choose another name, or add --force", output));
}

// Unless the search is to begin at power-on or at the movie's end, the profile needs a movie of its own
// beside it.
static bool write_start(const Call *call, Game *game, const Findings *findings, char **path, Error *error) {
    const char *output = call_text(call, "output");
    if (!output || findings->start_frames == 0 || findings->start_frames == game->movie.frames) {
        return true;
    }
    game->movie.frames = MIN(game->movie.frames, findings->start_frames);
    const bool fm2 = movie_is_nes(&game->movie) && game->movie.setup.emulator == EMULATOR_FCEUX;
    const size_t length = strlen(output) - (path_has_extension(output, ".lua") ? strlen(".lua") : 0);
    *path = memory_format(error, "%.*s-start.%s", (int)length, output, fm2 ? "fm2" : "bk2");
    const ResultRequest request = {
        .path = *path, .inputs = findings->way_in, .count = findings->start_frames - game->movie.frames};
    return *path && check_output(call, *path, error) && result_write(game, &request, error);
}

static bool write_profile(const Call *call, const Game *game, const Findings *findings, const char *start,
                          Buffer *text, Error *error) {
    const char *output = call_flag(call, "output") ? call_text(call, "output") : "";
    const char *core = call_text(call, "core");
    const char *typed[] = {call->words[0],
                           start                                          ? start
                           : findings->start_frames == game->movie.frames ? call_word(call, 1)
                                                                          : NULL,
                           core && path_name(core) != core ? core : NULL};
    char *paths[COUNT_OF(typed)] = {0};
    const char **core_options = memory_new(call->given_count + 1, sizeof *core_options, error);
    bool written = core_options != NULL;
    for (size_t i = 0; written && i < COUNT_OF(typed); i++) {
        written = !typed[i] || (paths[i] = path_from(output, typed[i], error));
    }
    Buffer others = {0};
    list_other_options(call, &others);
    DraftFiles files = {.rom = paths[0],
                        .start = paths[1],
                        .emulator = call_text(call, "emulator"),
                        .core = paths[2] ? paths[2] : core,
                        .core_options = core_options,
                        .options = others.size > 0 ? buffer_text(&others) : NULL};
    if (written) {
        while ((core_options[files.core_option_count] =
                    call_nth(call, "core-option", files.core_option_count))) {
            files.core_option_count++;
        }
        draft_write(findings, &files, text);
    }
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        free(paths[i]);
    }
    free(core_options);
    buffer_free(&others);
    return written && buffer_ok(text, error) && (!*output || file_write_buffer(output, text, error));
}

static json_t *json_of_buttons(const Findings *findings, Input buttons) {
    json_t *names = json_array();
    FOR_EACH_LANE(bit, buttons) {
        json_array_append_new(names, json_string(findings->machine->button_names[bit]));
    }
    return names;
}

static json_t *json_of_coordinate(const Findings *findings, uint32_t axis) {
    const FoundCoordinate *coordinate = &findings->position.axes[axis];
    uint32_t address = 0;
    return machine_address(findings->machine, (uint32_t)coordinate->row, &address)
               ? json_pack("{sI ss}", "address", (json_int_t)address, "expression", coordinate->text)
               : json_null();
}

static json_t *json_of_addresses(const AddressList *list) {
    json_t *array = json_array();
    for (uint32_t i = 0; i < list->count; i++) {
        json_array_append_new(array, json_integer(list->items[i]));
    }
    return array;
}

static json_t *json_of_guesses(const Findings *findings, const ByteGuesses *guesses) {
    json_t *array = json_array();
    for (const ByteGuess *guess = guesses->items; guess < guesses->items + guesses->count; guess++) {
        uint32_t address = 0;
        machine_address(findings->machine, guess->row, &address);
        json_t *object = json_pack("{sI si}", "address", (json_int_t)address, "value", guess->value);
        if (guesses == &findings->endings) {
            json_object_set_new(object, "frame", json_integer((json_int_t)guess->frame));
        }
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *json_of_inert(const Findings *findings) {
    json_t *object = json_object();
    for (ByteUse kind = BYTE_SCRATCH; kind < BYTE_SOUND + 1; kind++) {
        json_t *ranges = json_array();
        uint32_t first = 0;
        uint32_t last = 0;
        for (uint32_t row = 0; draft_next_range(findings, kind, &row, &first, &last);) {
            json_array_append_new(ranges, json_pack("[II]", (json_int_t)first, (json_int_t)last));
        }
        json_object_set_new(object, byte_use_names[kind], ranges);
    }
    return object;
}

static json_t *json_of_findings(const Findings *findings) {
    json_t *object = json_pack("{sI sI}", "frames", (json_int_t)findings->frames, "start_frames",
                               (json_int_t)findings->start_frames);
    json_object_set_new(object, "buttons", json_of_buttons(findings, findings->buttons));
    json_object_set_new(object, "diagonals", json_boolean(findings->has_diagonals));
    json_object_set_new(object, "menu_buttons", json_of_buttons(findings, findings->menu_buttons));
    json_object_set_new(object, "pause_buttons", json_of_buttons(findings, findings->pause_buttons));
    json_object_set_new(object, "skip_buttons", json_of_buttons(findings, findings->skip_buttons));
    json_object_set_new(object, "x", json_of_coordinate(findings, 0));
    json_object_set_new(object, "y", json_of_coordinate(findings, 1));
    json_object_set_new(object, "level", json_of_guesses(findings, &findings->levels));
    json_object_set_new(object, "lives", json_of_guesses(findings, &findings->lives));
    json_object_set_new(object, "death", json_of_guesses(findings, &findings->deaths));
    json_object_set_new(object, "items", json_of_guesses(findings, &findings->items));
    json_object_set_new(object, "ending", json_of_guesses(findings, &findings->endings));
    json_object_set_new(object, "counters", json_of_addresses(&findings->counters));
    json_object_set_new(object, "rng", json_of_addresses(&findings->random));
    json_object_set_new(object, "ignore", json_of_inert(findings));
    json_object_set_new(object, "steps", json_integer((json_int_t)findings->steps));
    return object;
}

static Status print_findings(const Call *call, const Findings *findings, const char *start,
                             const Buffer *text, Error *error) {
    const char *output = call_text(call, "output");
    if (!position_is_found(&findings->position)) {
        print_warning("%s after %zu frames; give a movie that ends during play, or choose a frame with --at",
                      findings->buttons ? "no position was found" : "no button moves anything",
                      findings->frames);
    }
    if (call->json) {
        return print_json(json_of_findings(findings), STATUS_DONE, error);
    }
    if (!output) {
        fputs(buffer_text(text), stdout);
        return STATUS_DONE;
    }
    if (start) {
        printf("wrote %s: the %zu frames up to where the search begins\n", start, findings->start_frames);
    }
    printf("wrote %s. %s, and then `search` with it.\n", output,
           findings->endings.count > 0  ? "Its goal is the movie's ending. Check that"
           : findings->levels.count > 0 ? "Its goal is the next level. Check that"
                                        : "Its goal is only a test. Write your own");
    return STATUS_DONE;
}

static Status run_learn(const Call *call, Error *error) {
    const GameRequest request = {.rom = call->words[0], .movie = call_word(call, 1)};
    Game *game =
        check_output(call, call_text(call, "output"), error) ? call_open_game(call, request, error) : NULL;
    int64_t frame = 0;
    Findings findings = {0};
    Buffer text = {0};
    char *start = NULL;
    Status status = STATUS_BAD_INPUT;
    if (game && call_integer(call, "at", 0, MAX((int64_t)game->movie.frames - 1, 0), &frame, error) &&
        learn_game(game, call_flag(call, "at") ? frame + 1 : LEARN_AT_BEST, &findings, error) &&
        write_start(call, game, &findings, &start, error) &&
        write_profile(call, game, &findings, start, &text, error)) {
        status = print_findings(call, &findings, start, &text, error);
    }
    free(start);
    buffer_free(&text);
    findings_free(&findings);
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
