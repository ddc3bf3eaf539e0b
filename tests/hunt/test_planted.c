// Hunts in a cartridge with one bug of each kind, and in the same cartridge with none.
#include <string.h>

#include "support/expect.h"
#include "support/support.h"

#define HUNT "frameshave hunt --json --level 'u8[$13]' --position 'u8[$12]' "

// The movie walks right through all four levels.
static int set_up(void **state) {
    return scratch_enter(state) ||
           shell("cp " SOURCE_DIR "/tests/hunt/planted.s . && cl65 -t none -o planted.nes planted.s && "
                 "cl65 -t none --asm-define SOUND=1 -o sound.nes planted.s && "
                 "{ echo 'version 3'; echo 'port0 1'; echo 'port1 0'; echo 'port2 0'; "
                 "for i in $(seq 130); do echo '|0|R.......|||'; done; } > walk.fm2")
               .status;
}

static const char *kinds_of(const json_t *result) {
    const json_t *findings = json_object_get(result, "findings");
    const char *kinds = "";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        kinds = format_text("%s%s ", kinds, json_text_field(json_array_get(findings, i), "kind"));
    }
    return kinds;
}

static const json_t *finding_of(const json_t *result, const char *kind) {
    const json_t *finding = NULL;
    size_t index = 0;
    json_array_foreach(json_object_get(result, "findings"), index, finding) {
        if (strcmp(json_text_field(finding, "kind"), kind) == 0) {
            return finding;
        }
    }
    fail_with(kind, __FILE__, __LINE__);
}

// The test must hold at the end of the finding's movie, as `play` sees it.
static void assert_shows(const json_t *result, const char *kind, const char *test) {
    const json_t *finding = finding_of(result, kind);
    const json_t *played = shell_json("frameshave play planted.nes %s --json --watch '%s'",
                                      json_text_field(finding, "movie"), test);
    assert_string_equal(json_as_cell(json_object_get(played, "watch")), "1");
    assert_int_equal(json_field(played, "frames"), json_field(finding, "frame") + 1);
    assert_memory_equal(read_bytes(json_text_field(finding, "screenshot")).data, "\x89PNG", 4);
}

static void each_planted_bug_is_found_once(void **state) {
    (void)state;
    const json_t *result = shell_json(HUNT "planted.nes walk.fm2 --tries 40 --threads 1 -o found");
    assert_contains(kinds_of(result),
                    "ram-code level-skip data-code stack-wrap overflow jam out-of-bounds new-code ");
    assert_shows(result, "ram-code", "ran($0340)");
    assert_shows(result, "level-skip", "u8[$13] == 3 and frame < 30");
    assert_shows(result, "data-code", "u8[$13] == 3 and u8[$14] == 3");
    assert_shows(result, "stack-wrap", "wrote($0100)");
    assert_shows(result, "overflow", "wrote($0308) and ran($C20A) and presses <= 10");
    assert_shows(result, "jam", "ran($C1FF)");
    assert_shows(result, "out-of-bounds", "u8[$12] < 48");
    assert_contains(json_text_field(finding_of(result, "overflow"), "text"),
                    "has index 8, and writes past its table to the pointer at $0308");
    // Nine presses take 17 frames, and no movie can be shorter.
    assert_int_equal(json_field(finding_of(result, "overflow"), "frame") + 1 -
                         json_field(finding_of(result, "overflow"), "leaves_at"),
                     17);
}

static void a_sound_game_has_only_new_code(void **state) {
    (void)state;
    const json_t *result = shell_json(HUNT "sound.nes walk.fm2 --tries 40 --threads 2 -o sound");
    assert_string_equal(kinds_of(result), "new-code ");
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_stderr(2, "--output", "frameshave hunt sound.nes walk.fm2");
    assert_stderr(2, "--level: ", "frameshave hunt sound.nes walk.fm2 -o x --level room");
    assert_stderr(2, "--from", "frameshave hunt sound.nes walk.fm2 -o x --from 500");
    assert_stderr(2, "has not read the pads", "frameshave hunt sound.nes walk.fm2 -o x --to 1");
    assert_says(0, "u8[$12] < 90 is no longer true",
                "frameshave hunt sound.nes walk.fm2 -o x --tries 2 --bounds 'u8[$12] < 90'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_planted_bug_is_found_once),
        cmocka_unit_test(a_sound_game_has_only_new_code),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
