// `learn`, against the demo cartridge's source and the corpus's published addresses.
#include <string.h>

#include "support/expect.h"

static int64_t address_of(const json_t *findings, const char *axis) {
    return json_field(json_object_get(findings, axis), "address");
}

static const char *expression_of(const json_t *findings, const char *axis) {
    return json_string_value(json_object_get(json_object_get(findings, axis), "expression"));
}

static const char *cell(const json_t *object, const char *name) {
    return json_as_cell(json_object_get(object, name));
}

static bool ignores(const json_t *findings, const char *kind, int64_t address) {
    const json_t *ranges = json_object_get(json_object_get(findings, "ignore"), kind);
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *range = json_array_get(ranges, i);
        if (address >= json_integer_value(json_array_get(range, 0)) &&
            address <= json_integer_value(json_array_get(range, 1))) {
            return true;
        }
    }
    return false;
}

static void it_finds_what_the_source_says(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    const json_t *findings = shell_json("frameshave learn demo.nes demo.fm2 --json");
    assert_string_equal(cell(findings, "buttons"), "A,Left,Right");
    assert_int_equal(address_of(findings, "x"), 0x10);
    assert_int_equal(address_of(findings, "y"), 0x11);
    assert_contains(cell(findings, "counters"), ",30"); // the clock at $1E
    assert_string_equal(cell(findings, "rng"), "-");
    assert_true(ignores(findings, "sprites", 0x240));
    for (int64_t variable = 0x10; variable <= 0x1F; variable++) {
        assert_false(ignores(findings, "scratch", variable) || ignores(findings, "sound", variable));
    }
}

static void the_profile_runs_and_its_first_goal_is_the_door(void **state) {
    (void)state;
    shell("frameshave demo --files . && frameshave learn demo.nes demo.fm2 -o learnt.lua");
    assert_int_equal(
        json_field(shell_json("frameshave search learnt.lua -o a.fm2 --width 50 --json"), "frames"), 120);
    assert_contains(shell("grep -m 1 'goal =' learnt.lua").out,
                    "\"u8[$1A] == 2\",  -- first holds at frame 666");
}

static void odd_names_and_other_folders_still_run(void **state) {
    (void)state;
    shell("frameshave demo --files . && mkdir 'a \"b' out && cp demo.nes 'a \"b/c\\d$10.nes' && "
          "head -n 40 demo.fm2 > start.fm2");
    const char *const outputs[] = {"here.lua", "out/p.lua", "'a \"b/p.lua'"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_says(0, "wrote", "frameshave learn 'a \"b/c\\d$10.nes' start.fm2 -o %s", outputs[i]);
        assert_says(0, "after 120 frames", "frameshave search %s -o a.fm2 --width 4", outputs[i]);
    }
    assert_contains(shell("cat here.lua").out, "start = \"start.fm2\"");
}

static void it_waits_for_a_game_that_has_no_movie(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    assert_int_equal(address_of(shell_json("frameshave learn demo.nes --json"), "x"), 0x10);
}

static void a_moment_with_no_play_is_told(void **state) {
    (void)state;
    uint8_t rom[16 + 0x4000] = {'N', 'E', 'S', 0x1A, 1};
    memcpy(rom + 16, (const uint8_t[]){0x4C, 0x00, 0xC0}, 3); // jmp $C000
    rom[sizeof rom - 3] = 0xC0;                               // the reset vector
    write_bytes("idle.nes", rom, sizeof rom);
    assert_says(0, "no button moves anything", "frameshave learn idle.nes -o idle.lua");
    assert_says(0, "after 120 frames", "frameshave search idle.lua -o a.fm2 --width 4");
}

static void it_overwrites_nothing_unasked(void **state) {
    (void)state;
    shell("frameshave demo --files . && echo mine > mine.lua");
    assert_says(2, "--force", "frameshave learn demo.nes demo.fm2 -o mine.lua");
    assert_string_equal(shell("cat mine.lua").out, "mine\n");
    assert_says(2, "demo.fm2", "frameshave learn demo.nes demo.fm2 -o demo.fm2 --force");
    assert_says(2, "--at", "frameshave learn demo.nes demo.fm2 --at 667");
    assert_says(0, "after 201 frames",
                "frameshave learn demo.nes demo.fm2 --at 200 -o mine.lua --force && cat mine.lua");
}

static const json_t *learn_corpus(const char *game) {
    return shell_json("frameshave learn %s %s --json", corpus_path(format_text("games/%s.nes", game)),
                      corpus_path(format_text("starts/%s.fm2", game)));
}

static void it_joins_the_bytes_of_a_coordinate(void **state) {
    (void)state;
    const json_t *nova = learn_corpus("nova");
    assert_string_equal(expression_of(nova, "x"), "u16[$25]");
    assert_string_equal(expression_of(nova, "y"), "u16be[$27]");
    assert_string_equal(cell(nova, "counters"), "16");
    assert_true(json_array_size(json_object_get(json_object_get(nova, "ignore"), "sound")) > 0);
    assert_string_equal(expression_of(learn_corpus("nesdoug-full-game"), "x"), "u8[$4F1] + u16[$4D]");
}

static void it_works_on_a_libretro_core(void **state) {
    (void)state;
    shell("frameshave demo --files . && head -n 40 demo.fm2 > start.fm2");
    const Outcome outcome =
        shell("frameshave learn demo.nes start.fm2 --core nestopia -o core.lua && cat core.lua");
    if (strstr(outcome.err, "is installed")) {
        skip();
    }
    assert_contains(outcome.out, "x = \"u8[$10]\"");
    assert_contains(outcome.out, "y = \"u8[$11]\"");
    assert_says(0, "after 120 frames", "frameshave search core.lua -o a.fm2 --width 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_the_source_says),
        cmocka_unit_test(the_profile_runs_and_its_first_goal_is_the_door),
        cmocka_unit_test(odd_names_and_other_folders_still_run),
        cmocka_unit_test(it_waits_for_a_game_that_has_no_movie),
        cmocka_unit_test(a_moment_with_no_play_is_told),
        cmocka_unit_test(it_overwrites_nothing_unasked),
        cmocka_unit_test(it_joins_the_bytes_of_a_coordinate),
        cmocka_unit_test(it_works_on_a_libretro_core),
    };
    return RUN_TESTS(tests);
}
