// Inputs that are given as sets to combine.
#include "base/buffer.h"
#include "profile/profile.h"
#include "support/expect.h"

static Profile *try_load(const char *inputs, Error *error) {
    write_text("p.lua", format_text("return {\ninputs = %s }", inputs));
    return profile_load("p.lua", NULL, error);
}

// A ? marks an input that has a condition.
static void assert_inputs(const char *inputs, const char *expected) {
    Error error;
    Profile *profile = try_load(inputs, &error);
    assert_ok(profile, error);
    Buffer text = {0};
    for (size_t i = 0; i < profile->input_count; i++) {
        buffer_format(&text, "%s%s,", profile->inputs[i].text, profile->inputs[i].when ? "?" : "");
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    profile_free(profile);
}

static void assert_refused(const char *inputs, const char *message) {
    Error error;
    assert_null(try_load(inputs, &error));
    assert_contains(error.text, message);
}

static void each_combination_is_an_input(void **state) {
    (void)state;
    assert_inputs("'[Left|Right] + [A]'", ",Left,Right,A,Left+A,Right+A,");
    assert_inputs("{ '', 'B + ( Left | Right+Up )', 'Start' }", ",B+Left,B+Right+Up,Start,");
    assert_inputs("{ '[A]+[P2 Left|P2 Right]' }", ",A,P2 Left,A+P2 Left,P2 Right,A+P2 Right,");
    assert_inputs("{ 'Up', { 'A + [B]', when = 'u8[1]' } }", "Up,A?,A+B?,");
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_refused("{ 'A', '[Left|Right + A' }", "p.lua:2: inputs[2]: '[' needs a ']'");
    assert_refused("'(A|[B])'", "'(' needs a ')'");
    assert_refused("'Left|Right + A'", "'|' is out of place");
    assert_refused("'[Left] [A]'", "'[' is out of place");
    assert_refused("'A]'", "']' is out of place");
    assert_refused("string.rep('[A|B]+', 80)", "more than 4096 inputs");
}

static void a_search_takes_sets_as_it_takes_the_list(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    const char *const inputs[] = {"'(Left|Right) + [A]'", "{ 'Left', 'Right', 'Left+A', 'Right+A' }",
                                  "'[Left|Rihgt]'"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        write_text("p.lua", format_text("return { rom = 'demo.nes', inputs = %s, max_frames = 60,"
                                        "score = 'u8[$10] - u8[$11]', width = 20 }",
                                        inputs[i]));
        assert_says(i < 2 ? 0 : 2, i < 2 ? "60 frames" : "did you mean 'Right'?",
                    "frameshave search p.lua -o %zu.fm2", i);
    }
    assert_contains(shell("cat 0.fm2").out, "|R......A|");
    assert_string_equal(shell("grep '^|' 0.fm2").out, shell("grep '^|' 1.fm2").out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_combination_is_an_input),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_search_takes_sets_as_it_takes_the_list),
    };
    return RUN_TESTS(tests);
}
