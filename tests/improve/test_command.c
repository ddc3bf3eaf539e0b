// `improve` through the program, on a game whose answers are known.
#include <stdio.h>

#include "base/file.h"
#include "base/random.h"
#include "support/expect.h"
#include "walker.h"

#define IMPROVE "frameshave improve walker.lua old.fm2 -o new.fm2 --threads 1 --width 16"
#define TO_100 "position = { 'x' }, goal = 'x == 100'"
// Shut for half of every 16 frames.
#define GATE(x) "(x == " #x " and clock % 16 >= 8)"

static json_t *improve(const char *runs, const char *options) {
    walker_movie("old.fm2", runs);
    return shell_json(IMPROVE " --json %s", options);
}

static int64_t after_start(const json_t *result, const char *name) {
    return json_field(result, name) - WALKER_START;
}

static const char *rest_of(const json_t *result) {
    return json_string_value(json_object_get(result, "rest"));
}

static int64_t last_value(const char *movie, const char *expression) {
    const json_t *played = shell_json("frameshave play walker.nes %s --watch '%s' --json", movie, expression);
    return json_integer_value(json_array_get(json_object_get(played, "watch"), 0));
}

static void assert_inputs(const char *runs) {
    walker_movie("expected.fm2", runs);
    assert_string_equal(walker_inputs("new.fm2"), walker_inputs("expected.fm2"));
}

static void each_gain_is_placed(void **state) {
    (void)state;
    walker_write(TO_100);
    const json_t *result = improve("20R 7. 40R 3L 43R", "--report page.html");
    assert_int_equal(after_start(result, "before"), 113);
    assert_int_equal(after_start(result, "after"), 100);
    assert_inputs("100R");
    const json_t *gains = json_object_get(result, "gains");
    assert_int_equal(json_array_size(gains), 2);
    assert_int_equal(json_field(json_array_get(gains, 0), "gained"), 7);
    assert_int_equal(json_field(json_array_get(gains, 0), "x"), 21);
    assert_int_equal(json_field(json_array_get(gains, 1), "gained"), 6);
    assert_int_equal(json_field(json_array_get(gains, 1), "x"), 61);
    assert_contains((const char *)read_bytes("page.html").data, "\"gains\":[[28,7],[68,6]]");
    assert_says(0, "108 frames to the goal, down from 121: 13 gained", IMPROVE);
}

static void a_perfect_movie_is_kept(void **state) {
    (void)state;
    walker_write(TO_100);
    walker_movie("old.fm2", "100R 5. 2L");
    assert_says(0, "108 frames to the goal, as before", IMPROVE);
    assert_inputs("100R 5. 2L");
}

static void only_the_range_changes(void **state) {
    (void)state;
    walker_write(TO_100);
    improve("10R 5. 20R 6. 50R 7. 20R", "--from 30 --to 70");
    assert_inputs("10R 5. 70R 7. 20R");
}

static void the_score_stands_in_for_a_position(void **state) {
    (void)state;
    walker_write("score = 'x', goal = 'x == 100'");
    assert_int_equal(after_start(improve("20R 9. 80R", ""), "after"), 100);
}

static void stages_and_frames_count_from_the_start(void **state) {
    (void)state;
    walker_write("position = { 'x' }, stages = { { goal = 'x == 60' }, { goal = 'x == 20' } },"
                 "fail = 'x > 50 and frame < 70'");
    assert_int_equal(after_start(improve("50R 30. 10R 4. 20L 5. 20L", "--window 16"), "after"), 112);
}

// The lead of 22 brings the old inputs to the gate while it is shut.
static void the_rest_is_repaired_up_to_the_goal(void **state) {
    (void)state;
    walker_write(TO_100 ", fail = '" GATE(70) "'");
    const json_t *result = improve("10R 22. 90R", "--to 50");
    const json_t *best = shell_json("frameshave search walker.lua -o best.fm2 --json");
    assert_true(json_field(best, "frames") > 100);
    assert_int_equal(after_start(result, "after"), json_field(best, "frames"));
}

// Left is needed at 60, as Start might be at a menu, but the profile does not try it.
static void a_lead_is_saved_where_only_the_movie_can_go_on(void **state) {
    (void)state;
    walker_write(
        "position = { 'x' }, stages = { { goal = 'x == 60' }, { goal = 'x == 40' }, { goal = 'x == 90' } }");
    assert_says(0, "", "sed -i \"s/'Left', //\" walker.lua");
    improve("10R 5. 50R 20L 20R 3. 30R", "");
    assert_inputs("60R 20L 50R");
}

// The prize at 50 is there only when these bits of the clock are as in the old movie.
static void build_with_prize(int clock_bits, int frames_to_it) {
    walker_build(format_text("lda player\n cmp #50\n bne :+\n lda clock\n and #%d\n cmp #%d\n bne :+\n"
                             "lda #1\n sta $20\n:",
                             clock_bits, (WALKER_CLOCK + frames_to_it) & clock_bits));
}

static void what_follows_the_goal_is_joined_on(void **state) {
    (void)state;
    walker_write("position = { 'x' }, goal = 'x == 30'");
    assert_string_equal(rest_of(improve("10R 9. 20R 3. 40L", "")), "in_sync");
    assert_inputs("30R 3. 40L");

    build_with_prize(3, 59);
    assert_string_equal(rest_of(improve("10R 9. 60R", "")), "delayed");
    assert_int_equal(last_value("old.fm2", "u8[$20]"), 1);
    assert_inputs("30R 1. 40R");

    build_with_prize(255, 59);
    assert_string_equal(rest_of(improve("10R 9. 60R", "")), "delayed");
    assert_inputs("30R 9. 40R");
    walker_build("");
}

static void a_movie_that_loses_its_rest_is_not_written(void **state) {
    (void)state;
    // The goal can be met at another x, from which the old movie's end is too far.
    walker_write("position = { 'x' }, goal = 'x == 30 or x == 250'");
    walker_movie("old.fm2", "35R");
    remove("new.fm2");
    assert_says(1, "Nothing was written", IMPROVE);
    assert_false(file_exists("new.fm2"));
    assert_says(1, "inputs: 6 x Left", IMPROVE " --keep-best");
    assert_inputs("6L");
    assert_says(0, "ends at the goal", IMPROVE " --goal-only");
    assert_inputs("6L");
}

// The limit is never reached: a width ends the passes first.
#define PATIENT "--time 10m"

static void time_brings_another_route(void **state) {
    (void)state;
    walker_write("position = { 'x' }, goal = 'x == 160', score = 'if(x > 160, 256 - x, 0)'");
    assert_int_equal(after_start(improve("160R", "--width 1"), "after"), 160);
    improve("160R", "--width 1 " PATIENT);
    assert_inputs("96L");
}

// A gate after 30 is open in one frame of 256. The way round it to the prize at 150 is 136 steps.
static void a_part_that_is_out_of_sync_is_searched_afresh(void **state) {
    (void)state;
    walker_build(format_text("lda player\n cmp #31\n bne :+\n lda clock\n cmp #%d\n beq :+\n dec player\n"
                             ": lda player\n cmp #150\n bne :+\n lda #1\n sta $20\n:",
                             WALKER_CLOCK + 231));
    walker_write("position = { 'x' }, goal = 'x == 30'");
    assert_string_equal(rest_of(improve("10R 200. 140R", "--width 2")), "delayed");
    assert_string_equal(rest_of(improve("10R 200. 140R", "--width 2 " PATIENT)), "repaired");
    assert_int_equal(last_value("old.fm2", "u8[$20]"), 1);
    assert_inputs("30R 136L");
    walker_build("");
}

static void a_rom_and_a_movie_are_enough(void **state) {
    (void)state;
    assert_says(0, "demo.lua", "frameshave demo --files .");
    const json_t *result = shell_json(
        "frameshave improve demo.nes demo.fm2 -o won.fm2 --width 20 --passes 2 --threads 1 --json");
    assert_true(json_field(result, "after") < json_field(result, "before"));
    const json_t *played = shell_json("frameshave play demo.nes won.fm2 --watch 'u8[$1A]' --json");
    assert_int_equal(json_integer_value(json_array_get(json_object_get(played, "watch"), 0)), 2);
}

static void the_last_input_comes_sooner(void **state) {
    (void)state;
    walker_write(
        "position = { 'x' }, goal = 'x == 30 and frame >= 80', objective = 'last_input', coast = 60");
    const json_t *result = improve("10R 20. 20R", "");
    assert_int_equal(after_start(result, "before"), 50);
    assert_int_equal(json_field(result, "coast"), 81 - WALKER_START - 30);
    assert_inputs("30R");
}

static void an_old_movie_may_fail(void **state) {
    (void)state;
    walker_write(TO_100 ", fail = 'x == 50'");
    walker_movie("old.fm2", "60R 5. 40R");
    assert_says(0, "'fail' holds in the old movie at frame 57", IMPROVE);
    assert_inputs("100R");
}

static void random_movies_become_the_shortest(void **state) {
    (void)state;
    Random random = {4};
    walker_write("position = { 'x' }, goal = 'x == 200', fail = 'x == 255'");
    for (int trial = 0; trial < 8; trial++) {
        const char *runs = "";
        for (uint32_t x = 0; x < 200;) {
            const uint32_t forth = 10 + random_below(&random, 30);
            const uint32_t back = random_below(&random, 9);
            runs = format_text("%s %uR %u. %uL", runs, forth, random_below(&random, 12), back);
            x += forth - back;
        }
        const json_t *result = improve(runs, format_text("--window %u", 16 + random_below(&random, 100)));
        assert_int_equal(after_start(result, "after"), 200);
        assert_int_equal(last_value("new.fm2", "u8[$10]"), last_value("old.fm2", "u8[$10]"));
        int64_t sum = 0;
        for (size_t i = 0; i < json_array_size(json_object_get(result, "gains")); i++) {
            sum += json_field(json_array_get(json_object_get(result, "gains"), i), "gained");
        }
        assert_int_equal(sum, json_field(result, "before") - json_field(result, "after"));
    }
}

static void it_works_on_a_libretro_core(void **state) {
    (void)state;
    walker_write("position = { 'x' }, goal = 'x == 30', core = 'nestopia'");
    const json_t *result = improve("10R 9. 25R", "--width 3 --passes 1");
    assert_string_equal(json_string_value(json_object_get(result, "emulator")), "libretro");
    assert_inputs("35R");
}

static void mistakes_are_named(void **state) {
    (void)state;
    walker_movie("old.fm2", "50R");
    walker_write(TO_100);
    assert_says(2, "never reaches the profile's goal", IMPROVE);
    assert_says(2, "--to: it must be after frame 20", IMPROVE " --from 20 --to 20");
    assert_says(2, "--window", IMPROVE " --window 10001");
    assert_says(2, "old.fm2", IMPROVE " -o old.fm2");
    assert_says(2, "fewer than the 58 of the start movie",
                "frameshave improve walker.lua start.fm2 --start old.fm2 -o new.fm2");
    walker_write("score = 'x', max_frames = 9");
    assert_says(2, "needs a profile with a 'goal'", IMPROVE " --goal-only");
    walker_write("position = { 'x' }, goal = 'x == 40'");
    assert_says(2, "reaches the goal at frame 47, before frame 50", IMPROVE " --from 50");
    walker_movie("other.fm2", "3L");
    assert_says(0, "does not begin like other.fm2", IMPROVE " --start other.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gain_is_placed),
        cmocka_unit_test(a_perfect_movie_is_kept),
        cmocka_unit_test(only_the_range_changes),
        cmocka_unit_test(the_score_stands_in_for_a_position),
        cmocka_unit_test(stages_and_frames_count_from_the_start),
        cmocka_unit_test(the_rest_is_repaired_up_to_the_goal),
        cmocka_unit_test(a_lead_is_saved_where_only_the_movie_can_go_on),
        cmocka_unit_test(what_follows_the_goal_is_joined_on),
        cmocka_unit_test(a_movie_that_loses_its_rest_is_not_written),
        cmocka_unit_test(time_brings_another_route),
        cmocka_unit_test(a_part_that_is_out_of_sync_is_searched_afresh),
        cmocka_unit_test(a_rom_and_a_movie_are_enough),
        cmocka_unit_test(the_last_input_comes_sooner),
        cmocka_unit_test(an_old_movie_may_fail),
        cmocka_unit_test(random_movies_become_the_shortest),
        cmocka_unit_test(it_works_on_a_libretro_core),
        cmocka_unit_test(mistakes_are_named),
    };
    return RUN_TESTS(tests);
}
