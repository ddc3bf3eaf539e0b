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
    assert_stderr(2, "resets the console", "frameshave convert in.fm2 a.r08 --rom game.nes");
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
    assert_string_equal(ending("latch.r08"), ending("in.fm2"));
    assert_int_equal(shell("frameshave convert latch.r08 back.bk2 --rom game.nes --records latch").status, 0);
    assert_string_equal(ending("back.bk2"), ending("in.fm2"));
    assert_stderr(2, "try --records frame", "frameshave play game.nes frame.r08 --records latch");
}

// Held buttons give the same record twice in a row, so records for each frame could pass for latches.
static void an_r08_is_written_as_it_will_be_read(void **state) {
    (void)state;
    write_game("game.nes", "TWICE = 1");
    assert_int_equal(shell("(printf '" FM2_HEAD "'; yes '|0|R.......|||' | head -n 40) > in.fm2").status, 0);
    const json_t *result = shell_json("frameshave convert in.fm2 a.r08 --rom game.nes --json");
    assert_string_equal(json_text_field(result, "emulator"), "console");
    assert_string_equal(json_text_field(result, "records"), "latch");
    assert_string_equal(ending("a.r08"), ending("in.fm2"));
}

static void an_r08_is_confirmed_for_the_console(void **state) {
    (void)state;
    write_game("game.nes", "SPIN = 1\nTWICE = 1");
    write_random_fm2("in.fm2", "", 100);
    assert_stderr(1, "from fceux to console timing", "frameshave convert in.fm2 spin.r08 --rom game.nes");
    assert_false(file_exists("spin.r08"));
}

static void an_r08_is_carried_over_from_the_console(void **state) {
    (void)state;
    write_game("game.nes", "SPIN = 1");
    write_random_fm2("in.fm2", "", 100);
    assert_int_equal(shell("frameshave resync game.nes in.fm2 --emulator console -o a.r08").status, 0);
    assert_stderr(1, "from console to fceux timing", "frameshave convert a.r08 a.fm2 --rom game.nes");
    assert_int_equal(shell("frameshave convert a.r08 a.fm2 --rom game.nes --emulator fceux").status, 0);
}

// The counts are those of BizHawk's own NesHawk.
static void published_replays_end_and_convert(void **state) {
    (void)state;
    static const struct {
        const char *name, *ending;
        int64_t frames;
    } runs[] = {{"sprilo", "u8[$16] == 3", 4572},
                {"nova", "u8[$A8] == 40", 45472},
                {"driar", "u8[$28] == 38", 18177},
                {"cybercoaster", "u8[$5F1] == 6", 13027}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *rom = corpus_path(format_text("games/%s.nes", runs[i].name));
        const char *replay = corpus_path(format_text("movies/r08/%s.r08", runs[i].name));
        assert_int_equal(
            json_field(shell_json("frameshave convert %s a.bk2 --rom %s --json", replay, rom), "frames"),
            runs[i].frames);
        assert_says(0, "\"watch\": [1]", "frameshave play %s %s --frames %lld -w '%s' --json", rom, replay,
                    (long long)runs[i].frames + 200, runs[i].ending);
    }
}

static void refuses_what_quickernes_would_not_load(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_random_fm2("in.fm2", "", 20);
    const Buffer rom = read_bytes("game.nes");
    rom.data[7] = 0x08;
    rom.data[10] = 0x90;
    write_bytes("big.nes", rom.data, rom.size);
    assert_stderr(2, "more than 8 KiB of PRG RAM",
                  "frameshave resync big.nes in.fm2 --to quicknes -o q.tasproj");
    assert_false(file_exists("q.tasproj"));
    assert_int_equal(shell("frameshave resync big.nes in.fm2 -o q.sol").status, 0);
    write_text("a.lua", "return { rom = 'big.nes', inputs = { '', 'A' }, goal = 'u8[$10] > 0' }");
    assert_stderr(2, "resync --to neshawk", "frameshave search a.lua --emulator quicknes -o q.bk2");
    rom.data[10] = 0x70;
    write_bytes("small.nes", rom.data, rom.size);
    assert_int_equal(shell("frameshave resync small.nes in.fm2 --to quicknes -o q.bk2").status, 0);
}

static void a_device_is_refused_only_where_the_game_heeds_it(void **state) {
    (void)state;
    static const char head[] = "version 3\nport0 1\nport1 2\n";
    assert_int_equal(
        shell("(printf '%s'; yes '|0|R.......|1 2 0 0 0||' | head -n 40) > idle.fm2", head).status, 0);
    assert_int_equal(shell("sed '30s/1 2 0/1 2 1/' idle.fm2 > fired.fm2").status, 0);
    write_zip("fired.bk2", "Header.txt", "", "SyncSettings.json",
              "{\"o\":{\"Controls\":{\"NesLeftPort\":\"ControllerNES\",\"NesRightPort\":\"Zapper\"}}}",
              "Input Log.txt", shell("echo 'LogKey:#P1 A|#P2 Fire|'; yes '|.|F|' | head -n 40").out);
    write_game("game.nes", "");
    assert_int_equal(shell("frameshave play game.nes fired.fm2").status, 0);
    write_game("game.nes", "ZAPPER = 1");
    assert_int_equal(shell("frameshave play game.nes idle.fm2").status, 0);
    assert_stderr(2, "the game responds to the Zapper", "frameshave play game.nes fired.fm2");
    assert_stderr(2, "the game responds to the Zapper", "frameshave play game.nes fired.bk2");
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
    write_random_fm2("long.fm2", "", 300);
    assert_stderr(2, "which TMPDIR chooses",
                  "trap '' XFSZ; ulimit -f 200; frameshave verify game.nes long.fm2 --fceux false");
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
    for (int fill = 1; fill <= 2; fill++) {
        write_random_fm2("power.fm2", format_text("RAMInitOption %d\n|0|........|||\n|2|........|||\n", fill),
                         20);
        assert_contains(shell("frameshave verify game.nes power.fm2").out, "the same RAM in all 22 frames");
    }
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
        cmocka_unit_test(an_r08_is_written_as_it_will_be_read),
        cmocka_unit_test(an_r08_is_confirmed_for_the_console),
        cmocka_unit_test(an_r08_is_carried_over_from_the_console),
        cmocka_unit_test(published_replays_end_and_convert),
        cmocka_unit_test(refuses_what_quickernes_would_not_load),
        cmocka_unit_test(a_device_is_refused_only_where_the_game_heeds_it),
        cmocka_unit_test(verify_tells_a_departure_from_a_passing_difference),
        cmocka_unit_test(the_real_fceux_plays_what_we_write),
    };
    return RUN_TESTS(tests);
}
