// `editor-script`: writes the Lua script that shortens a selection inside TAS Editor or TAStudio.
#include <stdlib.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/output.h"
#include "base/shipped.h"
#include "base/system.h"
#include "cli/options/game.h"
#include "cli/outputs.h"

#define USUAL_TIME "30s"

static void append_string(Buffer *script, const char *text) {
    buffer_append_byte(script, '"');
    for (; *text; text++) {
        const uint8_t byte = (uint8_t)*text;
        buffer_format(script, byte < ' ' ? "\\%03d" : byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    buffer_append_byte(script, '"');
}

// The editor runs the script in another folder, so the name of a file is made absolute.
static void append_path(Buffer *script, const char *word) {
    char *whole = disk_kind(word) == DISK_FILE ? disk_real_path(word) : NULL;
    append_string(script, whole ? whole : word);
    free(whole);
}

static void append_setting(Buffer *script, const char *name, const char *value) {
    buffer_format(script, "  %s = ", name);
    append_path(script, value);
    buffer_append_text(script, ",\n");
}

static void append_game_options(Buffer *script, const Call *call) {
    buffer_append_text(script, "  game_options = {");
    for (const Option *option = game_options; option->name; option++) {
        const char *value = NULL;
        for (size_t i = 0; (value = call_nth(call, option->name, i)); i++) {
            buffer_format(script, " \"--%s\",", option->name);
            if (option->value) {
                append_path(script, value);
                buffer_append_byte(script, ',');
            }
        }
    }
    buffer_append_text(script, " },\n");
}

static bool make_script(const Call *call, const Game *game, Buffer *script, Error *error) {
    const bool fceux = game->movie.format->emulator == EMULATOR_FCEUX;
    char *program = system_program_path(error);
    if (!program) {
        return false;
    }
    buffer_format(
        script,
        "-- Shortens the frames that are selected in %s. Made by `frameshave editor-script`.\n"
        "-- You may change these settings. search_options takes any options of `frameshave improve`.\n"
        "local settings = {\n",
        fceux ? "FCEUX's TAS Editor" : "BizHawk's TAStudio");
    append_setting(script, "program", program);
    free(program);
    append_setting(script, "rom", call->words[0]);
    append_setting(script, "rom_hash", digest_text(fceux ? &game->movie.md5 : &game->movie.sha1).text);
    append_setting(script, "project", call->words[1]);
    if (call_flag(call, "profile")) {
        append_setting(script, "profile", call_text(call, "profile"));
    }
    buffer_append_text(script, "  search_options = { \"--time\", ");
    append_string(script, call_flag(call, "time") ? call_text(call, "time") : USUAL_TIME);
    buffer_append_text(script, " },\n");
    append_game_options(script, call);
    buffer_format(script, "}\n\n%s%s", shipped_find("movie/assets/shorten.lua")->start,
                  shipped_find(fceux ? "movie/assets/taseditor.lua" : "movie/assets/tastudio.lua")->start);
    return buffer_ok(script, error);
}

static bool check_request(const Call *call, const char *out, Error *error) {
    const char *profile = call_text(call, "profile");
    double seconds = 0;
    return call_seconds(call, "time", &seconds, error) && call_check_output(call, out, error) &&
           (path_has_extension(out, ".lua") || FAIL(error, "%s: the script's name must end in .lua", out)) &&
           (!profile || file_exists(profile) || FAIL(error, "--profile: there is no file %s", profile)) &&
           (!call_flag(call, "prefix") || FAIL(error, "--prefix: a project must start at power-on"));
}

static Status run_editor_script(const Call *call, Error *error) {
    const char *out = NULL;
    Game *game =
        call_require(call, "output", &out, error) && check_request(call, out, error)
            ? call_open_game(call, (GameRequest){.rom = call->words[0], .movie = call->words[1]}, error)
            : NULL;
    if (!game) {
        return STATUS_BAD_INPUT;
    }
    const bool fceux = game->movie.format->emulator == EMULATOR_FCEUX;
    if (fceux && game->rom.prg) {
        movie_name_rom(&game->movie, &game->rom);
    }
    Buffer script = {0};
    const bool written =
        (game->movie.format->has_header ||
         FAIL(error, "%s: the project must be an .fm3, .fm2, .tasproj or .bk2", call->words[1])) &&
        make_script(call, game, &script, error) && output_write(out, &script, &game->warnings, error);
    print_warnings(&game->warnings);
    buffer_free(&script);
    game_close(game);
    if (written && call->json) {
        return print_json(json_pack("{ss}", "editor", fceux ? "taseditor" : "tastudio"), STATUS_DONE, error);
    }
    if (written) {
        printf(
            "%s: load it in %s\n", out,
            fceux ? "FCEUX with File > Load Lua Script. Select frames in TAS Editor, and choose Run Function."
                  : "BizHawk's Lua Console. Select frames in TAStudio, and press \"Shorten the selection\".");
    }
    return written ? STATUS_DONE : STATUS_BAD_INPUT;
}

static const Option editor_script_options[] = {
    {"output", "SCRIPT", "the Lua script to write", 'o'},
    {"time", "T", "how long each search may take (default " USUAL_TIME ")", 0},
    {"profile", "PROFILE", "search with this profile (default: none)", 0},
    {0},
};

const Command editor_script_commands[] = {
    {.name = "editor-script",
     .words = "ROM PROJECT -o SCRIPT",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Write a Lua script that shortens a selection in TAS Editor or TAStudio",
     .example = "frameshave editor-script demo.nes demo.fm2 -o shorten.lua",
     .options = {editor_script_options, game_options},
     .run = run_editor_script},
    {0},
};
