// The key that a search infers, and the check of keys that leave bytes out.
#include "support/expect.h"

#define NEAR_GOAL "goal = 'u8[$10] >= 52 and u8[$1A] == 0'"
#define ALL_BUT_SPEED "state = { '$10-$13', '$15-$1F' }"

static const json_t *search(const char *fields, const char *options) {
    shell("frameshave demo --files . && head -n 40 demo.fm2 | sed 's/^|0|......../|0|......../' > start.fm2");
    write_text("p.lua",
               format_text("return { rom = 'demo.nes', start = 'start.fm2', symbols = 'demo.labels', "
                           "inputs = { '', 'Left', 'Right' }, %s }",
                           fields));
    return shell_json("frameshave search p.lua -o route.fm2 --json %s", options);
}

static void an_inferred_key_is_no_proof(void **state) {
    (void)state;
    const json_t *proof = search(NEAR_GOAL ", strategy = 'exhaustive'", "");
    assert_true(json_field(proof, "shortest"));
    assert_int_equal(json_field(proof, "key_inferred_bytes"), 0);
    const json_t *inferred = search(NEAR_GOAL, "");
    assert_int_equal(json_field(inferred, "frames"), json_field(proof, "frames"));
    assert_true(json_field(inferred, "key_inferred_bytes") > 256);
    assert_false(json_field(inferred, "shortest"));
    assert_contains(json_as_cell(json_object_get(inferred, "state_key")), "inferred");
    assert_true(json_field(search(NEAR_GOAL, "--full-key --width 1000000"), "shortest"));
}

static void what_the_profile_reads_stays_in_the_key(void **state) {
    (void)state;
    const int64_t hidden = json_field(search(NEAR_GOAL, ""), "key_inferred_bytes");
    const char *const readers[] = {"score = 'u8[$2F0]'", "fail = 'u8[$AF0] == 77'",
                                   "position = { 'u8[$2F0]', '0' }",
                                   "stages = { { goal = 'u8[$2F0] ~= 77' } }"};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        assert_int_equal(
            json_field(search(format_text(NEAR_GOAL ", %s", readers[i]), ""), "key_inferred_bytes"),
            hidden - 1);
    }
    assert_int_equal(json_field(search(NEAR_GOAL ", score = 'u8[$200 + u8[$18]]'", ""), "key_inferred_bytes"),
                     0);
}

static void only_the_full_key_denies_a_route(void **state) {
    (void)state;
    search(NEAR_GOAL, "");
    shell("sed -i 's/goal =/max_frames = 3, goal =/' p.lua");
    assert_says(1, "\"key_inferred_bytes\": 0", "frameshave search p.lua -o route.fm2 --json");
}

static void threads_and_lanes_change_nothing(void **state) {
    (void)state;
    const char *fields = "score = 'u8[$10]', max_frames = 40, width = 30";
    const json_t *first = search(fields, "--threads 1 --lanes 1 && mv route.fm2 first.fm2");
    const json_t *second = search(fields, "--threads 2 --lanes 32");
    assert_int_equal(json_field(first, "key_inferred_bytes"), json_field(second, "key_inferred_bytes"));
    assert_int_equal(json_field(first, "key_pairs_checked"), json_field(second, "key_pairs_checked"));
    assert_string_equal(shell("grep '^|' first.fm2").out, shell("grep '^|' route.fm2").out);
}

static void a_checkpoint_is_for_one_key(void **state) {
    (void)state;
    search(NEAR_GOAL ", strategy = 'beam'", "--checkpoint saved --checkpoint-every 0.000001s");
    assert_says(0, "best found", "frameshave search p.lua -o route.fm2 --checkpoint saved --resume");
    assert_says(2, "saved", "frameshave search p.lua -o route.fm2 --checkpoint saved --resume --full-key");
}

static void a_missing_byte_is_named(void **state) {
    (void)state;
    const char *const keys[] = {ALL_BUT_SPEED, "ignore = { '$00-$0F', '$14' }"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *result = search(format_text(NEAR_GOAL ", strategy = 'exhaustive', %s", keys[i]), "");
        assert_false(json_field(result, "shortest"));
        assert_string_equal(json_as_cell(json_object_get(result, "key_misses")), "20");
        assert_says(0, "leaves out $14 (speed_x)", "frameshave search p.lua -o route.fm2");
    }
}

static void a_sound_key_passes(void **state) {
    (void)state;
    const json_t *result = search(NEAR_GOAL ", strategy = 'exhaustive', state = { '$10-$1F' }", "");
    assert_true(json_field(result, "shortest"));
    assert_true(json_field(result, "key_pairs_checked") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inferred_key_is_no_proof),
        cmocka_unit_test(what_the_profile_reads_stays_in_the_key),
        cmocka_unit_test(only_the_full_key_denies_a_route),
        cmocka_unit_test(threads_and_lanes_change_nothing),
        cmocka_unit_test(a_checkpoint_is_for_one_key),
        cmocka_unit_test(a_missing_byte_is_named),
        cmocka_unit_test(a_sound_key_passes),
    };
    return RUN_TESTS(tests);
}
