#include "cli/game_options.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "patch/patch_file.h"

enum { HIGHEST_MAPPER = 4095 };

const Option game_options[] = {
    {"emulator", "NAME", "whose timing to follow: fceux, neshawk, quicknes or console", 0},
    {"patch", "FILE", "apply an IPS, BPS or UPS patch to the ROM in memory; may be repeated", 0},
    {"mapper", "N", "override the ROM header's mapper", 0},
    {"mirroring", "KIND", "override its mirroring: horizontal, vertical, first, second or four-screen", 0},
    {"region", "NAME", "override the region of the ROM and the movie: ntsc or pal", 0},
    {"any-rom", NULL, "play a movie that was made for another ROM", 0},
    {"core", "CORE", "run a libretro core, by file or short name, in place of the NES core", 0},
    {"core-option", "NAME=VALUE", "set one of its options; may be repeated", 0},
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

// The repeated options, which a request only points at.
typedef struct {
    const char **patches;
    LibretroOption *core_options;
    Buffer names;
} Lists;

static bool read_patches(const Call *call, Lists *lists, GameRequest *request, Error *error) {
    request->patches = lists->patches = memory_new(call->given_count + 1, sizeof *lists->patches, error);
    request->apply_patches = patch_file_apply;
    while (lists->patches &&
           (lists->patches[request->patch_count] = call_nth(call, "patch", request->patch_count))) {
        request->patch_count++;
    }
    return lists->patches != NULL;
}

// The command line's options come after a profile's, and so win.
static bool read_core(const Call *call, Lists *lists, LibretroRequest *request, Error *error) {
    size_t given = 0;
    for (const char *text; (text = call_nth(call, "core-option", given)); given++) {
        buffer_append(&lists->names, text, strlen(text) + 1);
    }
    LibretroOption *options = lists->core_options =
        memory_new(request->option_count + given, sizeof *options, error);
    if (!options || !buffer_ok(&lists->names, error)) {
        return false;
    }
    for (size_t i = 0; i < request->option_count; i++) {
        options[i] = request->options[i];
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
    if (call_flag(call, "core")) {
        request->core = call_text(call, "core");
        request->beside = NULL;
    }
    return request->core || !call_flag(call, "core-option") || FAIL(error, "--core-option needs --core");
}

Game *call_open_game(const Call *call, GameRequest request, Error *error) {
    size_t emulator = request.emulator;
    Lists lists = {0};
    Game *game = NULL;
    if (read_patches(call, &lists, &request, error) && read_core(call, &lists, &request.libretro, error) &&
        read_overrides(call, &request.overrides, error) &&
        call_choice(call, "emulator", emulator_names, EMULATOR_COUNT, &emulator, error)) {
        request.has_emulator |= call_flag(call, "emulator");
        request.emulator = (Emulator)emulator;
        request.any_rom |= call_flag(call, "any-rom");
        game = game_open(&request, error);
    }
    if (game) {
        print_warnings(&game->warnings);
    }
    free(lists.patches);
    free(lists.core_options);
    buffer_free(&lists.names);
    return game;
}

void print_warnings(Buffer *warnings) {
    Lines lines = {.rest = {buffer_text(warnings), warnings->size}};
    for (Span line; lines_next(&lines, &line);) {
        print_warning("%.*s", SPAN_ARGS(line));
    }
    buffer_free(warnings);
}
