// Moving between timings: `resync`, .r08 by emulation, and `verify`.
#include "base/file.h"
#include "movie/fixtures.h"

// What the game has made of all its reads, and how many there were.
static const char *ending(const char *arguments) {
    const Outcome outcome = shell("frameshave play game.nes %s -w 'u16[$11]' | tail -n 1", arguments);
    assert_contains(outcome.out, "u16[$11] = ");
    return outcome.out;
}

static void resync_carries_a_movie_to_every_target(void **state) {
    (void)state;
    static const char *const targets[] = {"console", "neshawk", "quicknes"};
    write_game("game.nes", "");
    write_random_fm2("in.fm2", "subtitle 200 Here\n", 300);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const json_t *result =
            shell_json("frameshave resync game.nes in.fm2 --to %s -o out.bk2 --json", targets[i]);
        assert_true(json_is_true(json_object_get(result, "confirmed")));
        const char *arguments = format_text("out.bk2 --emulator %s", targets[i]);
        assert_string_equal(ending(arguments), ending("in.fm2"));
        assert_contains(zip_member("out.bk2", "Subtitles.txt"),
                        format_text("subtitle %lld ", (long long)json_field(result, "frames") - 100));
        assert_int_equal(
            json_field(shell_json("frameshave resync game.nes %s -o back.fm2 --json", arguments), "frames"),
            300);
    }
    assert_int_equal(json_field(shell_json("frameshave convert in.fm2 copy.sol --json"), "frames"), 300);
    assert_string_not_equal(ending("copy.sol"), ending("in.fm2"));
}

static void resync_lines_up_again_after_a_reset(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_random_fm2("half.fm2", "", 100);
    assert_int_equal(shell("(cat half.fm2; echo '|1|........|||'; tail -n 100 half.fm2) > in.fm2").status, 0);
    assert_int_equal(shell("frameshave convert in.fm2 a.bk2 --rom game.nes && frameshave convert in.fm2 "
                           "a.sol --rom game.nes")
                         .status,
                     0);
    assert_string_equal(ending("a.bk2"), ending("in.fm2"));
    assert_string_equal(ending("a.sol"), ending("in.fm2"));
    assert_stderr(2, "only NTSC", "frameshave resync game.nes in.fm2 --region pal --to quicknes -o pal.bk2");
    assert_stderr(2, "frame 100 resets the console", "frameshave convert in.fm2 a.r08 --rom game.nes");
}

static void resync_says_no_when_the_game_counts_cycles(void **state) {
    (void)state;
    write_game("game.nes", "SPIN = 1\nTWICE = 1");
    write_random_fm2("in.fm2", "", 100);
    const Outcome outcome = shell("frameshave resync game.nes in.fm2 -o spin.sol --json");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.out, "\"confirmed\": false");
    assert_contains(outcome.err, "does not carry over from fceux to quicknes timing");
    assert_false(file_exists("spin.sol"));
    assert_stderr(1, "that attempt was written", "frameshave resync game.nes in.fm2 -o spin.sol --force");
    assert_true(file_exists("spin.sol"));
}

static void an_r08_has_a_record_for_each_poll(void **state) {
    (void)state;
    write_game("game.nes", "TWICE = 1");
    write_random_fm2("in.fm2", "", 200);
    const size_t reads =
        200 - (size_t)json_field(shell_json("frameshave info game.nes in.fm2 --json"), "lag_frames");
    assert_contains(shell("frameshave convert in.fm2 frame.r08 --rom game.nes --blank-records 3").out,
                    "each frame");
    assert_contains(shell("frameshave convert in.fm2 latch.r08 --rom game.nes --records latch").out,
                    "each latch");
    assert_int_equal(read_bytes("frame.r08").size, 2 * (reads + 3));
    assert_int_equal(read_bytes("latch.r08").size, 4 * reads);
    assert_string_equal(ending("latch.r08 --records latch"), ending("in.fm2"));
    assert_string_equal(shell("tail -c +7 frame.r08 > exact.r08").err, "");
    assert_string_equal(ending("exact.r08"), ending("in.fm2"));
    assert_int_equal(shell("frameshave convert latch.r08 back.bk2 --rom game.nes --records latch").status, 0);
    assert_string_equal(ending("back.bk2"), ending("in.fm2"));
    assert_stderr(2, "try --records frame", "frameshave play game.nes frame.r08 --records latch");
}

// Stands in for FCEUX: our own RAM, with $0303 spoilt in the frames given.
static void write_mock(const char *frames) {
    write_text(
        "mock",
        format_text("#!/bin/sh\nframeshave play \"$5\" \"$2\" --ram-out \"$HOME/ram\"\nfor f in %s; do\n"
                    "printf z | dd of=\"$HOME/ram\" bs=1 seek=$((f * 2048 + 0x303)) conv=notrunc\ndone\n",
                    frames));
    assert_int_equal(shell("chmod +x mock").status, 0);
}

static void verify_tells_a_departure_from_a_passing_difference(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_random_fm2("in.fm2", "", 30);
    write_mock("5 29");
    const json_t *result = shell_json("frameshave verify game.nes in.fm2 --fceux ./mock --json");
    assert_int_equal(json_field(result, "frames_differing"), 2);
    assert_true(json_is_null(json_object_get(result, "departure")));
    write_mock("5 $(seq 25 37)");
    const Outcome outcome = shell("frameshave verify game.nes in.fm2 --fceux ./mock");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.out, "departs for good at frame 25, where $0303 is $7A in FCEUX and $00 here; it "
                                 "first differs at frame 5");
    assert_stderr(2, "install FCEUX", "frameshave verify game.nes in.fm2 --fceux ./absent");
    assert_stderr(2, "FCEUX stopped after 0 frames, with status 1",
                  "frameshave verify game.nes in.fm2 --fceux false");
}

static void the_real_fceux_plays_what_we_write(void **state) {
    (void)state;
    if (shell("PATH=$PATH:/usr/games command -v fceux").status != 0) {
        skip();
    }
    write_game("spin.nes", "SPIN = 1");
    write_random_fm2("pal.fm2", "palFlag 1\n", 40);
    assert_int_equal(shell("frameshave verify spin.nes pal.fm2").status, 0);
    write_game("game.nes", "");
    write_random_fm2("half.fm2", "RAMInitOption 1\n", 60);
    const Outcome made =
        shell("(cat half.fm2; printf 'saveram 0x01000000002000005A%%016382d\\n|1|........|||\\n' 0; tail -n "
              "60 half.fm2) > in.fm2 "
              "&& frameshave convert in.fm2 in.bk2 --rom game.nes");
    assert_int_equal(made.status, 0);
    assert_string_equal(shell("frameshave verify game.nes in.fm2").out,
                        "in sync: FCEUX has the same RAM in all 121 frames\n");
    assert_contains(shell("frameshave verify game.nes in.bk2").out, "in sync: carried over to fceux timing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resync_carries_a_movie_to_every_target),
        cmocka_unit_test(resync_lines_up_again_after_a_reset),
        cmocka_unit_test(resync_says_no_when_the_game_counts_cycles),
        cmocka_unit_test(an_r08_has_a_record_for_each_poll),
        cmocka_unit_test(verify_tells_a_departure_from_a_passing_difference),
        cmocka_unit_test(the_real_fceux_plays_what_we_write),

    };
    return RUN_TESTS(tests);
}
