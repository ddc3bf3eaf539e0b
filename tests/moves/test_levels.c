// Profiles with moves and a `level`, through the program.
#include <string.h>

#include "moves/table.h"

#define TABLES COARSE "aim.stride = 8 p.level, p.goal = 'stage', 'stage == 3' "

// A move turns the cursor by 1 to 12, which takes 2 * turns - 1 frames, and waits for 20. The first move ends
// level 1. The goal can then be reached only if that move turned by `need` or more.
static const char *turns(int need, int width) {
    return format_text("m.parameters = { { name = 'turns', from = 1, to = 12 } } "
                       "m.steps = { { tap = 'Right', times = 'turns' }, { frames = 20 } } "
                       "m.gain, m.prospects = 'angle - start(angle)', nil "
                       "m.blunder = 'start(angle) > 0 and start(angle) < %d' "
                       "p.level, p.goal, p.width = 'min(angle, 1)', 'angle == 13', %d ",
                       need, width);
}

static int64_t first_turns(const json_t *result) {
    return json_field(json_array_get(json_object_get(result, "moves"), 0), "turns");
}

static void a_slower_exit_is_carried_into_the_next_level(void **state) {
    (void)state;
    const json_t *result = search("carried", turns(7, 8), "--log carried.log");
    assert_int_equal(first_turns(result), 7);
    assert_int_equal(json_field(result, "frames"), 13 + 20 + 11);
    assert_int_equal(json_field(result, "gain"), 13);
    assert_null(strstr((const char *)read_bytes("carried.log").data, "going back"));
}

static void it_goes_back_for_exits_that_it_had_left_out(void **state) {
    (void)state;
    const json_t *result = search("back", turns(7, 2), "--log back.log");
    assert_int_equal(first_turns(result), 7);
    assert_says(0, "2\n", "grep -c 'No route through level 2: going back' back.log");
}

static void it_goes_back_further_than_one_level(void **state) {
    (void)state;
    // A level ends every 40 frames. The cursor may turn only in level 1, and level 3 needs it at 5 or more.
    const char *edits =
        format_text("%s m.parameters[1].from, m.steps[2].frames, p.vars.time = 0, 40, 'frame - %d' "
                    "p.level, p.goal = 'min(time // 40, 2)', 'time == 120' "
                    "m.blunder = 'time > 70 and angle ~= start(angle) or time > 110 and angle < 5'",
                    turns(0, 2), START_FRAMES - 1);
    assert_in_range(first_turns(search("far", edits, "--log far.log")), 5, 7);
    assert_says(0, "2\n", "grep -c '^Level 1,' far.log");
}

static void exits_in_the_same_state_count_as_one(void **state) {
    (void)state;
    // Twelve times as many exits, which differ only in bytes that are not part of the key.
    const char *edits = format_text("%s m.parameters[2] = { name = 'rest', from = 0, to = 11 } "
                                    "m.steps[2].frames = '20 + rest' p.state = '$3C0'",
                                    turns(7, 8));
    const json_t *result = search("twins", edits, "--log twins.log");
    assert_int_equal(json_field(result, "frames"), 13 + 20 + 11);
    assert_null(strstr((const char *)read_bytes("twins.log").data, "going back"));
}

static void a_level_with_no_route_is_named_and_those_before_it_are_kept(void **state) {
    (void)state;
    write_lunar_profile("stuck.lua", turns(13, 2));
    assert_says(1, "level 2: every shot of move 1 failed", "frameshave search stuck.lua -o stuck.fm2");
    assert_int_equal(watch("stuck", "min(u8[$3C0], 1)"), 1);
}

static void tables_are_cleared_alike_on_any_threads_and_lanes(void **state) {
    (void)state;
    const json_t *greedy = search("greedy", TABLES, "");
    const json_t *beam = search("first", TABLES, "--width 3 --threads 1 --moves-out first.txt");
    search("second", TABLES, "--width 3 --threads 3 --lanes 16");
    assert_same_inputs("first", "second");
    assert_int_equal(watch("first", "u8[$187]"), 3);
    assert_true(json_field(beam, "frames") < json_field(greedy, "frames"));
    shell_json("frameshave moves first.lua first.txt -o again.fm2 --json");
    assert_same_inputs("first", "again");
    assert_says(0, "", "! ls first.*.fm2");
}

static void a_finished_level_survives_a_kill_and_replaces_nothing(void **state) {
    (void)state;
    write_lunar_profile("killed.lua", TABLES "p.goal = 'stage == 200'");
    write_text("killed.fm2", "as it was");
    assert_says(
        0, "",
        "mkfifo records && { frameshave search killed.lua -o killed.fm2 --log records --threads 1 & } && "
        "{ grep -q 'Saved the route' && kill -KILL $!; } <records; wait; ls killed.unfinished.fm2");
    assert_string_equal(read_bytes("killed.fm2").data, "as it was");
    assert_in_range(watch("killed.unfinished", "u8[$187]"), 2, 199);
}

static void a_time_limit_gets_a_whole_greedy_route_first(void **state) {
    (void)state;
    const json_t *result = search("timed", turns(1, 4), "--time 10m");
    assert_int_equal(json_field(result, "greedy_frames"), 1 + 20 + 23);
    assert_int_equal(json_field(result, "frames"), 1 + 20 + 23);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slower_exit_is_carried_into_the_next_level),
        cmocka_unit_test(it_goes_back_for_exits_that_it_had_left_out),
        cmocka_unit_test(it_goes_back_further_than_one_level),
        cmocka_unit_test(exits_in_the_same_state_count_as_one),
        cmocka_unit_test(a_level_with_no_route_is_named_and_those_before_it_are_kept),
        cmocka_unit_test(tables_are_cleared_alike_on_any_threads_and_lanes),
        cmocka_unit_test(a_finished_level_survives_a_kill_and_replaces_nothing),
        cmocka_unit_test(a_time_limit_gets_a_whole_greedy_route_first),
    };
    return RUN_TESTS(tests);
}
