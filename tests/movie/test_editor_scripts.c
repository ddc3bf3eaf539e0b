// The scripts of `editor-script`: against stand-ins for both editors, and in the real FCEUX.
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "movie/fixtures.h"

#define MOCK SOURCE_DIR "/tests/movie/mock_editors.lua"
// A name that the shell and Lua must both leave alone.
#define ROM "'it'\\''s $HOME\\\"x.nes'"

static void run(const char *line) {
    const Outcome outcome = shell("%s", line);
    if (outcome.status != 0) {
        fail_msg("%s\nexits %d: %s", line, outcome.status, outcome.err);
    }
}

// A fixed width makes the search quick, and the same every time.
static void write_script(const char *rom, const char *project) {
    run(format_text("frameshave editor-script %s %s -o shorten.lua && "
                    "sed -i 's/\"--time\", \"30s\"/\"--width\", 50, \"--passes\", 1/' shorten.lua",
                    rom, project));
}

static const char *run_mock(const char *hash) {
    setenv("ROM_HASH", hash, 1);
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    const char *problem = luaL_dofile(lua, MOCK) ? format_text("%s", lua_tostring(lua, -1)) : "";
    lua_close(lua);
    assert_string_equal(problem, "");
    return (const char *)read_bytes("told.txt").data;
}

static const char *hash_of(const char *field) {
    return json_text_field(shell_json("frameshave info demo.nes --json"), field);
}

static long number_after(const char *text, const char *lead) {
    assert_contains(text, lead);
    return strtol(strstr(text, lead) + strlen(lead), NULL, 10);
}

// Returns how many frames it has gained.
static long assert_shorter_win(const char *old, const char *movie) {
    const json_t *both = shell_json("frameshave compare %s %s --json", old, movie);
    const long gain = json_field(both, "a_to_last_input") - json_field(both, "b_to_last_input");
    assert_true(gain > 0);
    assert_says(0, "u8[$1A] = 2", "frameshave play demo.nes %s --frames %ld -w 'u8[$1A]'", movie, 692 - gain);
    return gain;
}

static void assert_applied(const char *old, const char *movie) {
    const char *told = (const char *)read_bytes("told.txt").data;
    const long gain = assert_shorter_win(old, movie);
    assert_int_equal(number_after(told, "The movie is "), gain);
    assert_int_equal(number_after(told, "was 50, is "), 50);
    assert_true(number_after(told, "was 170, is ") < number_after(told, "was 171, is "));
    assert_in_range(number_after(told, "was 660, is "), 660 - gain, 660 - gain + 10);
    assert_string_equal(shell("frameshave inputs %s --to 99", old).out,
                        shell("frameshave inputs %s --to 99", movie).out);
}

// The saved project is behind what the editor holds.
static void tastudio_gets_the_selection_back_shorter(void **state) {
    (void)state;
    run("frameshave demo --files . && cp demo.nes " ROM
        " && frameshave convert demo.fm2 in.bk2 --rom demo.nes "
        "&& frameshave convert in.bk2 in.txt && frameshave cut in.bk2 --from 20 -o saved.tasproj");
    write_script(ROM, "saved.tasproj");
    run_mock(hash_of("file_sha1"));
    assert_applied("in.txt", "out.txt");
    assert_contains(run_mock("0123"), "made for another ROM");
    run("rm saved.tasproj");
    assert_contains(run_mock(hash_of("file_sha1")), "saved.tasproj");
    assert_says(0, "Their inputs are the same", "frameshave compare in.txt out.txt");
}

static void prepare_taseditor(void) {
    run("rm -f in.txt out.fm2 told.txt && frameshave demo --files . && cp demo.fm2 in.fm2");
    write_script("demo.nes", "in.fm2");
}

static void taseditor_gets_the_selection_back_shorter(void **state) {
    (void)state;
    prepare_taseditor();
    run_mock(hash_of("fceux_md5"));
    assert_applied("in.fm2", "out.fm2");
}

static void require(const char *programs) {
    if (shell("for p in %s; do PATH=$PATH:/usr/games command -v $p || exit 1; done", programs).status != 0) {
        skip();
    }
}

static void the_script_runs_on_fceuxs_own_lua(void **state) {
    (void)state;
    require("fceux");
    prepare_taseditor();
    run(format_text(
        "cp " MOCK " mock.lua && mkdir -p .fceux && printf 'SDL.VideoDriver = 1\\nSDL.Sound = 0\\n' "
        "> .fceux/fceux.cfg && HOME=$PWD ROM_HASH=%s QT_QPA_PLATFORM=offscreen SDL_VIDEODRIVER=dummy "
        "SDL_AUDIODRIVER=dummy PATH=$PATH:/usr/games timeout -s KILL 120 fceux --loadlua $PWD/mock.lua "
        "$PWD/demo.nes; test -e told.txt",
        hash_of("fceux_md5")));
    assert_applied("in.fm2", "out.fm2");
}

static void the_real_taseditor_opens_shortens_and_pastes(void **state) {
    (void)state;
    require("fceux xvfb-run xdotool xclip");
    run("frameshave demo --files .");
    Movie movie = movie_from("demo.fm2");
    buffer_append_text(&movie.notes.markers, "300 halfway\n660 the door\n");
    Error error;
    assert_ok(movie_write(&movie, "project.fm3", NULL, NULL, &movie.warnings, &error), error);
    movie_free(&movie);
    write_script("demo.nes", "project.fm3");
    run("frameshave press 'Select+Up, wait, 2 x B' -o part.fm2 && frameshave inputs part.fm2 > "
        "clipboard.txt");
    run("xvfb-run -a -s '-screen 0 1280x900x24' timeout 120 sh " SOURCE_DIR
        "/tests/movie/drive_taseditor.sh");
    assert_contains(shell("frameshave info project.fm3").out, "selected from: 5\n");
    const long gain = assert_shorter_win("demo.fm2", "project.shorter.fm3");
    // This one was saved by TAS Editor, so it has loaded our markers and its own bookmark.
    const json_t *facts = shell_json("frameshave info pasted.fm3 --json");
    assert_int_equal(json_field(facts, "branches"), 1);
    assert_in_range(json_field(json_array_get(json_object_get(facts, "markers"), 1), "frame"), 660 - gain,
                    660 - gain + 10);
    assert_contains(shell("frameshave inputs pasted.fm3 --for press").out, ", Select+Up, wait, 2 x B, ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tastudio_gets_the_selection_back_shorter),
        cmocka_unit_test(taseditor_gets_the_selection_back_shorter),
        cmocka_unit_test(the_script_runs_on_fceuxs_own_lua),
        cmocka_unit_test(the_real_taseditor_opens_shortens_and_pastes),
    };
    return RUN_TESTS(tests);
}
