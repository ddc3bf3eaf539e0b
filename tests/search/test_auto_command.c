// `search` with the default strategy, on the built-in game.
#include <stdlib.h>

#include "base/file.h"
#include "search/profiles.h"
#include "support/expect.h"

enum { START = 20 };

#define DOOR "goal = 'u8[$1A] == 2', fail = 'u8[$1A] == 1'"

// The search starts where the player has control.
static void write_auto_profile(const char *name, const char *fields) {
    write_profile(name, format_text("strategy = false, start = 'start.fm2', %s", fields));
    shell("{ grep -v '^|' demo.fm2; yes '|0|........|||' | head -n %d; } >start.fm2", START);
}

static const json_t *search(const char *fields, const char *options) {
    write_auto_profile("auto", format_text("state = false, width = 64, %s", fields));
    return shell_json("rm -f auto*.fm2; frameshave search auto.lua -o auto.fm2 --json %s", options);
}

static int64_t value_after(const char *movie, const char *expression, int64_t frames) {
    return watched(movie, expression, START + frames);
}

static bool lists(const json_t *result, const char *field, int64_t address) {
    const json_t *list = json_object_get(result, field);
    bool found = false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        found |= json_integer_value(json_array_get(list, i)) == address;
    }
    return found;
}

// Returns how many there are.
static size_t assert_best_routes_fall_to_the_result(const json_t *result) {
    const json_t *routes = json_object_get(result, "best_routes");
    const size_t count = json_array_size(routes);
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++) {
        const json_t *route = json_array_get(routes, i);
        const json_t *next = i + 1 < count ? json_array_get(routes, i + 1) : result;
        assert_true(next == result ? json_field(next, "frames") == json_field(route, "frames")
                                   : json_field(next, "frames") < json_field(route, "frames"));
        assert_in_range(json_field(route, "steps"), 1, json_field(next, "steps"));
        assert_true(json_real_value(json_object_get(route, "seconds")) <=
                    json_real_value(json_object_get(next, "seconds")));
    }
    return count;
}

static void a_goal_is_enough_and_the_findings_go_into_the_profile(void **state) {
    (void)state;
    static const char text[] = "\xEF\xBB\xBFreturn { -- mine\r\n  rom = 'demo.nes', " DOOR
                               ",\r\n  inputs = '(Left|Right) + [A]',\r\n}\r\n";
    write_profile("unused", "");
    write_text("bare.lua", text);
    const json_t *result =
        shell_json("frameshave search bare.lua -o bare.fm2 --width 64 --update-profile --json");
    assert_int_equal(watched("bare.fm2", "u8[$1A]", json_field(result, "frames")), 2);
    assert_true(json_field(result, "frames") < 400); // a plain run takes 667
    assert_true(assert_best_routes_fall_to_the_result(result) > 1);
    assert_true(lists(result, "progress_bytes", 0x19) && lists(result, "steering_bytes", 0x14));
    assert_string_equal(read_bytes("bare.old.lua").data, text);
    const char *updated = (const char *)read_bytes("bare.lua").data;
    assert_contains(updated, "{\r\n  position = { \"u8[$10]\", \"u8[$11]\" },\r\n  progress = { \"$19\" },");
    assert_says(0, "added nothing", "frameshave search bare.lua -o bare.fm2 --width 64 --update-profile");
}

static void a_misleading_hint_does_not_trap_it(void **state) {
    (void)state;
    const json_t *result = search("goal = 'y < 100', score = 'y'", "");
    assert_true(value_after("auto.fm2", "u8[$11]", json_field(result, "frames")) < 100);
    write_auto_profile("staged", "inputs = { 'Left' }, stages = { { goal = 'y < 9' } }, goal = 'x < 30'");
    assert_says(0, "did not get past stage 1", "frameshave search staged.lua -o staged.fm2");
}

static void a_pose_is_an_expression(void **state) {
    (void)state;
    const json_t *result = search("goal = 'gems == 1', pose = 'u8[$14]'", "");
    assert_int_equal(value_after("auto.fm2", "u8[$18]", json_field(result, "frames")), 1);
    write_auto_profile("posed", "goal = 'gems == 1', pose = 'stance'");
    assert_says(2, "stance", "frameshave search posed.lua -o posed.fm2");
}

static void presses_that_do_nothing_are_taken_out(void **state) {
    (void)state;
    const json_t *result =
        search("inputs = { 'Left+B', 'Right+B', 'Right+A+Select' }, goal = 'gems == 1'", "");
    assert_int_equal(value_after("auto.fm2", "u8[$18]", json_field(result, "frames")), 1);
    assert_string_equal(shell("grep '^|' auto.fm2 | grep -c '[BS]'").out, "0\n");
}

static void other_routes_reach_the_goal_and_leave_other_states(void **state) {
    (void)state;
    const json_t *result = search("goal = 'gems == 1'", "--routes 3");
    const json_t *others = json_object_get(result, "other_routes");
    assert_int_equal(json_array_size(others), 2);
    int64_t frames[] = {json_field(result, "frames"), 0, 0};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        const char *movie = i > 0 ? format_text("auto-%zu.fm2", i + 1) : "auto.fm2";
        frames[i] = i > 0 ? json_field(json_array_get(others, i - 1), "frames") : frames[0];
        assert_in_range(frames[i], frames[0], frames[0] + 16);
        assert_int_equal(value_after(movie, "u8[$18]", frames[i]), 1);
        shell("frameshave play demo.nes %s --frames %d --ram-out ram; tail -c 2048 ram >ram%zu", movie,
              (int)frames[i] + START + 4, i);
    }
    assert_int_not_equal(shell("cmp -s ram0 ram1 || cmp -s ram0 ram2 || cmp -s ram1 ram2").status, 0);
    write_profile("beam", "");
    assert_says(2, "--routes needs", "frameshave search beam.lua -o beam.fm2 --routes 2");
}

static void levels_are_played_in_turn(void **state) {
    (void)state;
    const json_t *result = search("goal = 'gems == 2', level = 'gems'", "--checkpoint levels");
    assert_int_equal(json_field(result, "levels"), 2);
    assert_best_routes_fall_to_the_result(result);
    assert_int_equal(value_after("auto.fm2", "u8[$18]", json_field(result, "frames")), 2);
    assert_string_equal(shell("mv auto.fm2 first.fm2; echo auto*.fm2").out, "auto*.fm2\n");
    const json_t *resumed = search("goal = 'gems == 2', level = 'gems'", "--checkpoint levels --resume");
    assert_int_equal(json_field(resumed, "passes"), 0);
    assert_same_inputs("auto.fm2", "first.fm2");
}

// Turning left comes first to a new level, but no input is allowed there.
static void it_goes_back_from_a_dead_end(void **state) {
    (void)state;
    const json_t *result = search("level = 'x < 38', goal = 'x > 60', "
                                  "inputs = { { 'Left', 'Right', 'Right+A', when = 'x >= 38' } }",
                                  "");
    assert_true(value_after("auto.fm2", "u8[$10]", json_field(result, "frames")) > 60);
}

static void finished_levels_are_saved_when_a_later_one_has_no_route(void **state) {
    (void)state;
    write_auto_profile("part", "inputs = { 'Left' }, level = 'x < 30', goal = 'y < 9'");
    assert_says(1, "1 level finished", "frameshave search part.lua -o part.fm2");
    assert_says(0, "",
                "frameshave play demo.nes part.fm2 --watch 'u8[$10] < 30' --watch-out part.csv; grep -q ',1' "
                "part.csv");
}

static void a_stuck_search_shows_where_and_why(void **state) {
    (void)state;
    write_auto_profile("stuck", "inputs = { 'Left', 'Right' }, score = 'x', goal = 'y < 9', "
                                "fail = '(y == 1 or x < 39) or x > 41 or frame > 60'");
    const Outcome outcome = shell("frameshave search stuck.lua -o stuck.fm2 --keep-best --json");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "The goal is unreachable with these inputs");
    json_t *result = json_loads(outcome.out, 0, NULL);
    const json_t *stuck = json_object_get(result, "stuck");
    const json_t *fails = json_object_get(stuck, "fails");
    assert_int_equal(json_field(json_object_get(stuck, "values"), "x"),
                     watched("stuck.fm2", "u8[$10]", json_field(stuck, "frame") + 1));
    assert_int_equal(START + json_field(result, "frames"), json_field(stuck, "frame") + 1);
    assert_true(json_field(result, "frames") < json_field(result, "depth"));
    assert_int_equal(json_array_size(fails), 4);
    assert_string_equal(json_string_value(json_object_get(json_array_get(fails, 1), "fail")), "x < 39");
    assert_int_equal(json_field(json_array_get(fails, 0), "count"), 0);
    assert_true(json_field(json_array_get(fails, 1), "count") > 0);
    assert_memory_equal(read_bytes("stuck-stuck.png").data, "\x89PNG", 4);
    json_decref(result);
}

static void the_last_input_comes_before_the_goal(void **state) {
    (void)state;
    const json_t *result = search("goal = 'x > 70', objective = 'last_input', coast = 20", "");
    assert_true(json_field(result, "coast") > 0);
    assert_best_routes_fall_to_the_result(result);
    assert_true(
        value_after("auto.fm2", "u8[$10]", json_field(result, "frames") + json_field(result, "coast")) > 70);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_goal_is_enough_and_the_findings_go_into_the_profile),
        cmocka_unit_test(a_misleading_hint_does_not_trap_it),
        cmocka_unit_test(a_pose_is_an_expression),
        cmocka_unit_test(presses_that_do_nothing_are_taken_out),
        cmocka_unit_test(other_routes_reach_the_goal_and_leave_other_states),
        cmocka_unit_test(levels_are_played_in_turn),
        cmocka_unit_test(it_goes_back_from_a_dead_end),
        cmocka_unit_test(finished_levels_are_saved_when_a_later_one_has_no_route),
        cmocka_unit_test(a_stuck_search_shows_where_and_why),
        cmocka_unit_test(the_last_input_comes_before_the_goal),
    };
    return RUN_TESTS(tests);
}
