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

// The likeliest guess of a kind, as "$ADDRESS=VALUE", or "-".
static const char *guess(const json_t *findings, const char *kind) {
    const json_t *first = json_array_get(json_object_get(findings, kind), 0);
    return first ? format_text("$%X=%d", (unsigned)json_field(first, "address"),
                               (int)json_field(first, "value"))
                 : "-";
}

static bool guesses(const json_t *findings, const char *kind, int64_t address) {
    const json_t *list = json_object_get(findings, kind);
    bool found = false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        found |= json_field(json_array_get(list, i), "address") == address;
    }
    return found;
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
    assert_string_equal(guess(findings, "level"), "$1B=0");
    assert_string_equal(guess(findings, "death"), "$1A=1");
    assert_string_equal(guess(findings, "lives"), "-");
    assert_true(guesses(findings, "items", 0x18));
    assert_string_equal(guess(findings, "ending"), "$1A=2");
    assert_string_equal(cell(findings, "menu_buttons"), "-");
    assert_true(ignores(findings, "sprites", 0x240));
    for (int64_t variable = 0x10; variable <= 0x1F; variable++) {
        assert_false(ignores(findings, "scratch", variable) || ignores(findings, "sound", variable));
    }
}

static void the_goal_of_a_whole_movie_is_its_ending(void **state) {
    (void)state;
    shell("frameshave demo --files . && frameshave learn demo.nes demo.fm2 -o learnt.lua");
    assert_string_equal(shell("grep -m 1 'goal =' learnt.lua").out,
                        "  goal = \"u8[$1A] == 2\",  -- first holds at frame 666 of the movie\n");
    assert_int_equal(shell("grep -E '^ *(score|max_frames|start|fail) =' learnt.lua").status, 1);
    assert_says(0, "wrote", "frameshave search learnt.lua -o a.fm2 --width 16");
    assert_says(0, "= 2", "frameshave play demo.nes a.fm2 --watch 'u8[$1A]'");
}

static void odd_names_and_other_folders_still_run(void **state) {
    (void)state;
    shell("frameshave demo --files . && mkdir 'a \"b' out && cp demo.nes 'a \"b/c\\d$10.nes' && "
          "head -n 40 demo.fm2 > start.fm2");
    const char *const outputs[] = {"here.lua", "out/p.lua", "'a \"b/p.lua'"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_says(0, "wrote", "frameshave learn 'a \"b/c\\d$10.nes' start.fm2 -o %s", outputs[i]);
        assert_says(0, "wrote", "frameshave improve %s demo.fm2 -o a.fm2 --to 60 --width 1 --passes 1",
                    outputs[i]);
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
    assert_says(0, "120 frames", "frameshave search idle.lua -o a.fm2 --width 4");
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

// The addresses are those of the corpus's problems.
static void it_proposes_the_level_the_lives_and_the_items(void **state) {
    (void)state;
    const json_t *driar = learn_corpus("driar");
    assert_string_equal(guess(driar, "level"), "$28=0");
    assert_string_equal(guess(driar, "lives"), "$2C=10");
    assert_string_equal(guess(driar, "items"), "$29=55");
    assert_string_equal(cell(driar, "pause_buttons"), "Start");
    assert_string_equal(cell(driar, "skip_buttons"), "Start");
    const json_t *lawn = learn_corpus("lawn-mower");
    assert_string_equal(guess(lawn, "items"), "$CC=96");
    assert_string_equal(guess(lawn, "lives"), "-");
}

static void a_run_through_levels_gives_a_profile_of_the_whole_game(void **state) {
    (void)state;
    const char *rom = corpus_path("games/lawn-mower.nes");
    shell("frameshave learn %s %s -o whole.lua", rom, corpus_path("runs/lawn-mower-loose.fm2"));
    const char *profile = shell("cat whole.lua").out;
    assert_contains(profile, "level = \"u8[$CA]\"");
    assert_contains(profile, "\n  goal = \"u8[$CA] == 2\"");
    assert_contains(profile, "\n  level = \"level\"");
    assert_contains(profile, "start = \"whole-start.fm2\"");
    // The first lawn is there, and nearly all of its 96 tiles are still to be mown.
    assert_says(0, "= 1", "frameshave play %s whole-start.fm2 --watch 'u8[$CA] == 0 and u8[$CC] > 94'", rom);
}

static void it_gets_through_the_menus(void **state) {
    (void)state;
    const json_t *findings =
        shell_json("frameshave learn %s -o game.lua --json", corpus_path("games/nesdoug-full-game.nes"));
    assert_string_equal(guess(findings, "level"), "$5F=0"); // `_level` in its symbol file
    assert_contains(shell("cat game.lua").out, "goal = \"level > start(level)\"");
    assert_int_equal(json_field(shell_json("frameshave info game-start.bk2 --json"), "frames"),
                     json_field(findings, "start_frames"));
}

static void diagonals_are_offered_where_they_work(void **state) {
    (void)state;
    assert_true(json_is_true(json_object_get(learn_corpus("thwaite"), "diagonals")));
    assert_true(json_is_false(json_object_get(learn_corpus("lawn-mower"), "diagonals")));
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
    assert_contains(outcome.out, "ignore = {");
    assert_says(0, "wrote", "frameshave search core.lua -o a.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_the_source_says),
        cmocka_unit_test(the_goal_of_a_whole_movie_is_its_ending),
        cmocka_unit_test(odd_names_and_other_folders_still_run),
        cmocka_unit_test(it_waits_for_a_game_that_has_no_movie),
        cmocka_unit_test(a_moment_with_no_play_is_told),
        cmocka_unit_test(it_overwrites_nothing_unasked),
        cmocka_unit_test(it_joins_the_bytes_of_a_coordinate),
        cmocka_unit_test(it_proposes_the_level_the_lives_and_the_items),
        cmocka_unit_test(a_run_through_levels_gives_a_profile_of_the_whole_game),
        cmocka_unit_test(it_gets_through_the_menus),
        cmocka_unit_test(diagonals_are_offered_where_they_work),
        cmocka_unit_test(it_works_on_a_libretro_core),
    };
    return RUN_TESTS(tests);
}
