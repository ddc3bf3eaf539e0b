// `search` on profiles with moves, through the program.
#include <string.h>

#include "moves/table.h"

#define THREE_BALLS COARSE "p.goal = 'balls <= 3' "

static void play_goes_on_from_stage_to_stage(void **state) {
    (void)state;
    const json_t *result = search("stages",
                                  COARSE "p.goal = nil p.stages = { { goal = 'stage == 2' }, "
                                         "{ goal = 'stage == 2 and balls == 5' } }",
                                  "--moves-out stages.txt");
    assert_int_equal(watch("stages", "u8[$187]"), 2);
    assert_int_equal(json_field(result, "stage"), 2);
    assert_true(json_field(result, "gain") >= 7);
    const json_t *again = shell_json("frameshave moves stages.lua stages.txt -o again.fm2 --json");
    assert_int_equal(json_field(again, "frames"), json_field(result, "frames"));
    assert_true(json_is_true(json_object_get(again, "goal")));
    assert_same_inputs("stages", "again");
}

static void nothing_is_tested_until_the_opening_is_over(void **state) {
    (void)state;
    search("boot", COARSE "p.start, p.goal, p.fail = nil, 'balls < start(balls)', 'stage ~= 1'", "");
    assert_int_equal(watch("boot", "count(n = 1, 7, u8[$300 + n] == $83)"), 1);
}

static void every_strategy_at_once_is_the_same_on_any_threads_and_lanes(void **state) {
    (void)state;
    const char *edits =
        THREE_BALLS "p.width, m.lookahead, m.generations, m.population, aim.pre_stride = 2, 2, 2, 16, 128";
    search("first", edits, "--threads 1 --lanes 64");
    search("second", edits, "--threads 3 --lanes 16 --memory 24M");
    assert_same_inputs("first", "second");
}

static void a_beam_beats_the_greedy_choice(void **state) {
    (void)state;
    const int64_t greedy = json_field(search("greedy", COARSE, ""), "frames");
    const json_t *beam = search("beam", COARSE, "--width 4");
    assert_int_equal(json_field(beam, "greedy_frames"), greedy);
    assert_true(json_field(beam, "frames") < greedy);
    assert_int_equal(watch("beam", "u8[$187]"), 2);
}

static void looking_ahead_finds_the_pre_shot_that_resets_the_rate(void **state) {
    (void)state;
    const int64_t one = json_field(search("one", COARSE, ""), "frames");
    assert_true(json_field(search("two", COARSE "m.lookahead = 2", "--log two.log"), "frames") < one);
    assert_says(0, "; then aim", "grep Record: two.log");
}

static void breeding_reaches_values_off_the_grid_and_follows_its_seed(void **state) {
    (void)state;
    const char *edits = THREE_BALLS "m.generations, m.population = 4, 32 ";
    const json_t *bred = search("bred", edits, "--log bred.log");
    size_t off_grid = 0;
    size_t index = 0;
    const json_t *move = NULL;
    json_array_foreach(json_object_get(bred, "moves"), index, move) {
        off_grid += json_field(move, "aim") % 3 != 0 || (json_field(move, "force") - 0x12) % 90 != 0;
    }
    assert_true(off_grid > 0);
    search("twin", edits, "--log twin.log --threads 1");
    search("other", format_text("%s p.seed = 7", edits), "--log other.log");
    assert_says(0, "", "cmp bred.log twin.log && ! cmp -s bred.log other.log");
}

static void a_resumed_search_sweeps_nothing_twice(void **state) {
    (void)state;
    const char *edits = THREE_BALLS "p.width, m.generations, m.population = 2, 1, 8";
    const json_t *straight = search("straight", edits, "");
    write_lunar_profile("resumed.lua", edits);
    // The log says when the first sweep is over. On one lane, most of the search is then still to come.
    assert_says(
        0, "",
        "mkfifo records && { frameshave search resumed.lua -o resumed.fm2 --checkpoint saved --log records "
        "--lanes 1 --threads 1 & } && { grep -q 'Move 2' && kill -INT $! && cat; } <records >rest; wait; ls "
        "saved/moves.checkpoint");
    assert_says(2, "--resume", "frameshave search resumed.lua -o resumed.fm2 --checkpoint saved");
    const json_t *resumed = search("resumed", edits, "--checkpoint saved --resume");
    assert_same_inputs("straight", "resumed");
    assert_true(json_field(resumed, "steps") < json_field(straight, "steps"));
    assert_true(json_field(search("resumed", edits, "--checkpoint saved --resume"), "steps") <
                json_field(straight, "steps") / 10);
    assert_same_inputs("straight", "resumed");
    write_lunar_profile("changed.lua", THREE_BALLS);
    assert_says(2, "moves.checkpoint",
                "frameshave search changed.lua -o changed.fm2 --checkpoint saved --resume");
}

static void an_interrupted_search_keeps_the_old_list_and_movie(void **state) {
    (void)state;
    search("kept", THREE_BALLS, "--moves-out kept.txt");
    assert_says(
        0, "the unfinished list is in kept.unfinished.txt",
        "cp kept.txt list && cp kept.fm2 movie && mkfifo lines && { frameshave search kept.lua -o kept.fm2 "
        "--moves-out kept.txt --log lines --lanes 1 --threads 1 & } && "
        "{ grep -q 'Move 1' && kill -INT $! && cat; } <lines >rest; wait; cmp kept.txt list && cmp kept.fm2 "
        "movie");
    search("kept", COARSE "p.goal = 'balls <= 5'", "--moves-out kept.txt");
    assert_says(0, "", "cmp kept.old.txt list && ! cmp -s kept.txt list");
}

static void a_full_disk_under_the_log_fails_but_costs_no_result(void **state) {
    (void)state;
    search("roomy", THREE_BALLS, "");
    assert_says(2, "/dev/full: the log is cut short: No space",
                "frameshave search roomy.lua -o full.fm2 --moves-out full.txt --log /dev/full");
    shell_json("frameshave moves roomy.lua full.txt -o listed.fm2 --json");
    assert_same_inputs("roomy", "full");
    assert_same_inputs("roomy", "listed");
}

static void a_search_out_of_time_says_so(void **state) {
    (void)state;
    write_lunar_profile("slow.lua", "m.lookahead = 3");
    assert_says(1, "the time ran out", "frameshave search slow.lua -o slow.fm2 --time 0.2s");
    assert_says(0, "", "test ! -e slow.fm2");
}

static void failures_say_what_to_change(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"m.steps[4].wait, m.steps[4].limit = 'false', 20",
         "moves.steps[4]: this step had not ended at its limit of 20 frames"},
        {"m.steps[4].wait, m.limit = 'false', 400", "the move's limit of 400 frames"},
        {"m.blunder = 'rolling(0)'", "every shot of move 1 failed (258 blundered, 0 ran into a limit)"},
        {"p.fail = 'rolling(0)'", "check 'blunder' and 'fail'"},
        {"p.max_frames = 40", "max_frames"},
        {"m.gain, m.prospects, aim.stride, aim.pre_stride, force.stride = 0, nil, 256, 256, 80",
         "nothing had been gained"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_lunar_profile("fails.lua", format_text(COARSE "%s", cases[i][0]));
        assert_says(1, cases[i][1], "frameshave search fails.lua -o fails.fm2 --moves-out fails.txt");
    }
    assert_says(0, "", "test ! -e fails.fm2 && test ! -e fails.txt");
}

static void the_report_has_a_heat_map_for_each_move(void **state) {
    (void)state;
    const json_t *result = search("mapped", THREE_BALLS, "--report mapped.html");
    const char *page = (const char *)read_bytes("mapped.html").data;
    const size_t count = json_array_size(json_object_get(result, "moves"));
    assert_contains(page, format_text("\"Move %zu\"", count));
    assert_null(strstr(page, format_text("\"Move %zu\"", count + 1)));
}

static void it_starts_from_an_fcm_movie(void **state) {
    (void)state;
    // From power-on: Right goes down at frame 10 and up at frame 11, and the movie ends after 14.
    static const uint8_t stream[] = {0x27, 10, 0x27, 1, 0xA0, 3};
    uint8_t movie[56 + sizeof stream] = {
        'F', 'C', 'M', 0x1A, 2, [8] = 0x18, [12] = 14, [20] = sizeof stream, [24] = 56, [28] = 56};
    memcpy(movie + 56, stream, sizeof stream);
    write_bytes("start.fcm", movie, sizeof movie);
    const json_t *result = search("old", THREE_BALLS, "--start start.fcm --any-rom");
    assert_says(0, "|0|R.......|", "grep '^|' old.fm2 | sed -n 11p");
    assert_says(0, format_text("%lld\n", (long long)json_field(result, "frames") + 14),
                "grep -c '^|' old.fm2");
}

// Moves with no steering and no probe, in the platform game.
static const char hops[] =
    "return { rom = 'demo.nes', vars = { x = 'u8[$10]', y = 'u8[$11]', grounded = 'u8[$16]' },\n"
    "  goal = 'y == 176 and grounded', fail = 'u8[$1A] == 1', width = 2,\n"
    "  moves = { parameters = { { name = 'run', from = 0, to = 40, step = 8 } },\n"
    "    opening = { { frames = 8 } }, gain = '(start(y) - y) // 16',\n"
    "    steps = { { hold = 'Right', frames = 'run' }, { hold = 'Right+A', frames = 12 },\n"
    "              { hold = 'Right', wait = 'grounded' } } } }";

static void moves_run_on_a_libretro_core(void **state) {
    (void)state;
    write_lunar_profile("unused.lua", "");
    write_text("hops.lua", hops);
    const json_t *own = shell_json("frameshave search hops.lua -o own.fm2 --json");
    if (strstr(shell("frameshave play demo.nes --core nestopia --frames 1").err, "is installed")) {
        skip();
    }
    const json_t *hosted = shell_json("frameshave search hops.lua -o hosted.fm2 --core nestopia --json");
    assert_int_equal(json_field(hosted, "lanes"), 16);
    assert_true(json_equal(json_object_get(hosted, "moves"), json_object_get(own, "moves")));
}

static void rising_prospects_carry_a_long_way_without_a_gain(void **state) {
    (void)state;
    write_lunar_profile("creep.lua", "p.goal = 'angle == 50' m.gain, m.prospects = 0, 'angle' "
                                     "m.parameters = { { name = 'rest', from = 1, to = 2 } } "
                                     "m.steps = { { tap = 'Right' }, { frames = 'rest' } }");
    const json_t *result = shell_json("frameshave search creep.lua -o creep.fm2 --json");
    assert_int_equal(json_array_size(json_object_get(result, "moves")), 50);
    assert_int_equal(json_field(result, "frames"), 99);
}

static void three_holes_of_a_real_golf_game(void **state) {
    (void)state;
    const char *rom = corpus_path("games/nesert-golfing.nes");
    const char *files = format_text("'%s/games/nesert-golfing/three-holes.lua' --rom '%s' --start '%s'",
                                    SOURCE_DIR, rom, corpus_path("starts/nesert-golfing.fm2"));
    shell_json("frameshave search %s -o golf.fm2 --moves-out golf.txt --width 1 --json", files);
    assert_says(0, "= 4 ", "frameshave play '%s' golf.fm2 --watch 'u8[$38]'", rom);
    shell_json("frameshave moves %s golf.txt -o again.fm2 --json", files);
    assert_same_inputs("golf", "again");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(play_goes_on_from_stage_to_stage),
        cmocka_unit_test(nothing_is_tested_until_the_opening_is_over),
        cmocka_unit_test(every_strategy_at_once_is_the_same_on_any_threads_and_lanes),
        cmocka_unit_test(a_beam_beats_the_greedy_choice),
        cmocka_unit_test(looking_ahead_finds_the_pre_shot_that_resets_the_rate),
        cmocka_unit_test(breeding_reaches_values_off_the_grid_and_follows_its_seed),
        cmocka_unit_test(a_resumed_search_sweeps_nothing_twice),
        cmocka_unit_test(an_interrupted_search_keeps_the_old_list_and_movie),
        cmocka_unit_test(a_full_disk_under_the_log_fails_but_costs_no_result),
        cmocka_unit_test(a_search_out_of_time_says_so),
        cmocka_unit_test(failures_say_what_to_change),
        cmocka_unit_test(the_report_has_a_heat_map_for_each_move),
        cmocka_unit_test(it_starts_from_an_fcm_movie),
        cmocka_unit_test(moves_run_on_a_libretro_core),
        cmocka_unit_test(rising_prospects_carry_a_long_way_without_a_gain),
        cmocka_unit_test(three_holes_of_a_real_golf_game),
    };
    return RUN_TESTS(tests);
}
