// The built-in games and `demo`.
#include "support/expect.h"

static void the_plain_run_clears_the_first_room_on_its_last_frame(void **state) {
    (void)state;
    assert_says(0, "games/new/demo.nes", "frameshave demo --files games/new");
    const char *play =
        "frameshave play games/new/demo.nes games/new/demo.fm2 --watch 'u8[$1A] * 10 + u8[$18]'";
    assert_says(0, "= 23 ", "%s", play);
    assert_says(0, "= 3 ", "%s --frames 666", play);
}

static void changed_files_are_kept(void **state) {
    (void)state;
    assert_string_equal(shell("frameshave demo --files kept && frameshave demo --files kept").err, "");
    write_text("kept/demo.lua", "mine");
    assert_says(0, "kept/demo.lua differs", "frameshave demo --files kept");
    assert_string_equal(read_bytes("kept/demo.lua").data, "mine");
    assert_says(2, "cannot make this folder", "frameshave demo --files kept/demo.lua/inside");
}

static void the_demo_shaves_frames_and_leaves_nothing_behind(void **state) {
    (void)state;
    const json_t *result = shell_json("mkdir empty && cd empty && TMPDIR=$PWD frameshave demo --json");
    assert_int_equal(json_field(result, "plain_frames"), 667);
    assert_int_equal(json_field(result, "shaved"), 667 - json_field(result, "frames"));
    assert_true(json_field(result, "shaved") > 300);
    assert_true(json_is_false(json_object_get(result, "written")));
    assert_string_equal(shell("ls -A empty").out, "");
}

static void the_pool_demo_clears_a_table(void **state) {
    (void)state;
    const json_t *result = shell_json("frameshave demo pool --width 1 -o pool.fm2 --json");
    assert_int_equal(json_field(result, "gain"), 6);
    assert_says(0, "= 2 ",
                "frameshave demo --files . && frameshave play pool.nes pool.fm2 --watch 'u8[$187]'");
    assert_says(0, "the goal is reached", "frameshave moves pool.lua pool-shots.txt -o listed.fm2");
}

static void an_unknown_demo_is_refused(void **state) {
    (void)state;
    assert_says(2, "no demo called 'golf'", "frameshave demo golf");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_run_clears_the_first_room_on_its_last_frame),
        cmocka_unit_test(changed_files_are_kept),
        cmocka_unit_test(the_demo_shaves_frames_and_leaves_nothing_behind),
        cmocka_unit_test(the_pool_demo_clears_a_table),
        cmocka_unit_test(an_unknown_demo_is_refused),
    };
    return RUN_TESTS(tests);
}
