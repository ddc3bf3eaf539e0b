#include "cli/options/game.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/options/symbol.h"
#include "workbench/patch/patch_file.h"

enum { HIGHEST_MAPPER = 4095 };

const Option game_options[] = {
    {"emulator", "NAME", "whose timing to follow: fceux, neshawk, quicknes or console", 0},
    {"patch", "FILE", "apply a patch or recipe to the ROM in memory; may be repeated", 0},
    {"freeze", "ADDRESS=VALUE", "set a byte of RAM again after every frame; may be repeated", 0},
    {"genie", "CODE", "play with a Game Genie code; may be repeated", 0},
    {"mapper", "N", "override the ROM header's mapper", 0},
    {"mirroring", "KIND", "override its mirroring: horizontal, vertical, first, second or four-screen", 0},
    {"region", "NAME", "override the region of the ROM and the movie: ntsc or pal", 0},
    {"any-rom", NULL, "play a movie that was made for another ROM", 0},
    {"prefix", "MOVIE", "play this first, for a .sol that does not start at power-on", 0},
    {"records", "KIND",
     "what an .r08 has a record for: each frame that reads the pads, or each latch (frame, latch or auto)",
     0},
    {"blank-records", "N", "begin an .r08 that is written with N blank records", 0},
    {"core", "CORE", "run a libretro core, by file or short name, in place of the NES core", 0},
    {"core-option", "NAME=VALUE", "set one of its options; may be repeated", 0},
    {"profile", "FILE", "for a native program: the profile that says how to run it", 0},
    {"define", "NAME=VALUE", "give the profile a parameter; may be repeated", 0},
    {0},
};

static bool read_overrides(const Call *call, RomOverrides *overrides, Error *error) {
    int64_t mapper = 0;
    size_t mirroring = 0;
    size_t region = 0;
    const bool read =
        call_integer(call, "mapper", 0, HIGHEST_MAPPER, &mapper, error) &&
        call_choice(call, "mirroring", mirroring_names, COUNT_OF(mirroring_names), &mirroring, error) &&
        call_choice(call, "region", region_names, COUNT_OF(region_names), &region, error);
    *overrides = (RomOverrides){.has_mapper = call_flag(call, "mapper"),
                                .has_mirroring = call_flag(call, "mirroring"),
                                .has_region = call_flag(call, "region"),
                                .mapper = (uint16_t)mapper,
                                .mirroring = (Mirroring)mirroring,
                                .region = (Region)region};
    return read;
}

static bool read_patches(const Call *call, GameLists *lists, GameRequest *request, Error *error) {
    request->patches = lists->patches = memory_new(call->given_count + 1, sizeof *lists->patches, error);
    request->apply_patches = patch_file_apply;
    while (lists->patches &&
           (lists->patches[request->patch_count] = call_nth(call, "patch", request->patch_count))) {
        request->patch_count++;
    }
    return lists->patches != NULL;
}

static bool read_freeze(const ExprScope *symbols, const char *text, Cheats *cheats, Error *error) {
    Span value = span_of(text);
    const Span place = span_cut(&value, '=');
    uint32_t address = 0;
    int64_t byte = 0;
    if (place.length == 0 || value.length == 0) {
        return FAIL(error, "write it as '$18=3', in single quotes so that the shell leaves the $ alone");
    }
    return expr_address(symbols, place, &address, error) &&
           text_integer(value, INT8_MIN, UINT8_MAX, &byte, error) &&
           cheats_add_freeze(cheats, address, (uint8_t)byte, error);
}

static bool read_cheats(const Call *call, Cheats *cheats, Error *error) {
    CallNames names = {0};
    bool read = !call_flag(call, "freeze") || call_names(call, NULL, &names, error);
    const char *text = NULL;
    for (size_t i = 0; read && (text = call_nth(call, "freeze", i)); i++) {
        read = read_freeze(names.symbol_scope, text, cheats, error) || FAIL_IN(error, "--freeze");
    }
    for (size_t i = 0; read && (text = call_nth(call, "genie", i)); i++) {
        read = cheats_add_genie(cheats, span_of(text), error) || FAIL_IN(error, "--genie");
    }
    call_names_free(&names);
    return read;
}

static bool read_core(const Call *call, GameLists *lists, LibretroRequest *request, Error *error) {
    size_t given = 0;
    for (const char *text; (text = call_nth(call, "core-option", given)); given++) {
        buffer_append(&lists->names, text, strlen(text) + 1);
    }
    LibretroOption *options = lists->core_options = memory_new(given, sizeof *options, error);
    if (!options || !buffer_ok(&lists->names, error)) {
        return false;
    }
    request->options = options;
    for (char *name = (char *)lists->names.data; given-- > 0;) {
        char *equals = strchr(name, '=');
        if (!equals) {
            return FAIL(error, "--core-option: '%s' is not NAME=VALUE", name);
        }
        *equals = '\0';
        options[request->option_count++] = (LibretroOption){name, equals + 1};
        name = equals + strlen(equals + 1) + 2;
    }
    request->core = call_text(call, "core");
    return true;
}

static bool read_program(const Call *call, GameLists *lists, GameRequest *request, Error *error) {
    const char *path = call_text(call, "profile");
    lists->defines = memory_new(call->given_count + 1, sizeof *lists->defines, error);
    for (size_t i = 0; lists->defines && i < call->given_count; i++) {
        lists->defines[i] = call_nth(call, "define", i);
    }
    if (!lists->defines || !path) {
        return lists->defines != NULL;
    }
    Script *script = script_load_extended(path, lists->defines, error);
    lists->profile = script ? profile_for_game(script, NULL, request->rom, error) : NULL;
    request->program = lists->profile ? lists->profile->program : NULL;
    return lists->profile && (request->program || FAIL(error, "--profile: %s has no `program` table", path));
}

static bool read_movie_options(const Call *call, GameRequest *request, Error *error) {
    size_t emulator = request->emulator;
    size_t dialect = POLL_EITHER;
    int64_t blank_records = 0;
    const bool read = call_choice(call, "emulator", emulator_names, EMULATOR_COUNT, &emulator, error) &&
                      call_choice(call, "records", poll_dialect_names, POLL_DIALECTS, &dialect, error) &&
                      call_integer(call, "blank-records", 0, MOVIE_FRAME_LIMIT, &blank_records, error);
    request->has_emulator |= call_flag(call, "emulator");
    request->emulator = (Emulator)emulator;
    request->dialect = (PollDialect)dialect;
    request->blank_records = (size_t)blank_records;
    request->any_rom |= call_flag(call, "any-rom");
    request->prefix = call_text(call, "prefix");
    return read;
}

bool call_game_request(const Call *call, GameRequest *request, GameLists *lists, Error *error) {
    request->cheats = &lists->cheats;
    return read_patches(call, lists, request, error) && read_cheats(call, &lists->cheats, error) &&
           read_core(call, lists, &request->libretro, error) && read_program(call, lists, request, error) &&
           read_overrides(call, &request->overrides, error) && read_movie_options(call, request, error);
}

void game_lists_free(GameLists *lists) {
    profile_free(lists->profile);
    free(lists->defines);
    free(lists->patches);
    free(lists->core_options);
    buffer_free(&lists->names);
}

Game *call_open_game(const Call *call, GameRequest request, Error *error) {
    GameLists lists = {0};
    Game *game =
        call_check_needs(call, "define", "profile", error) && call_game_request(call, &request, &lists, error)
            ? game_open(&request, error)
            : NULL;
    if (game) {
        print_warnings(&game->warnings);
    }
    game_lists_free(&lists);
    return game;
}

bool call_check_no_game(const Call *call, const char *except, Error *error) {
    for (const Option *option = game_options; option->name; option++) {
        if (call_flag(call, option->name) && !(except && strcmp(option->name, except) == 0)) {
            return FAIL(error, "--%s is for playing a movie, which needs --rom too", option->name);
        }
    }
    return true;
}

void print_warnings(Buffer *warnings) {
    Lines lines = {.rest = {buffer_text(warnings), warnings->size}};
    for (Span line; lines_next(&lines, &line);) {
        print_warning("%.*s", SPAN_ARGS(line));
    }
    buffer_free(warnings);
}
