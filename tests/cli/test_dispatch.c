#include "support/support.h"

static void help_is_found_however_it_is_asked_for(void **state) {
    (void)state;
    static const char *const spellings[] = {"play --help", "-h play", "help play"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const Outcome outcome = shell("frameshave %s", spellings[i]);
        assert_int_equal(outcome.status, 0);
        assert_contains(outcome.out, "Usage: frameshave play ROM");
    }
    assert_contains(shell("frameshave help patch").out, "patch create");
    assert_contains(shell("frameshave help").out, "search");
}

static void options_may_stand_anywhere(void **state) {
    (void)state;
    const json_t *result = shell_json("frameshave --json --count -1 rng step prince-of-persia 2531011");
    assert_int_equal(json_field(result, "state"), 0);
}

static void bad_usage_names_the_slip(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"serch", "no command 'serch'"},
                                           {"patch mend", "no command 'patch mend'"},
                                           {"play a.nes --framse 1", "did you mean --frames?"},
                                           {"play a.nes --frames", "--frames needs a value"},
                                           {"play", "usage: frameshave play ROM"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = shell("frameshave %s", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(help_is_found_however_it_is_asked_for),
                                       cmocka_unit_test(options_may_stand_anywhere),
                                       cmocka_unit_test(bad_usage_names_the_slip)};
    return RUN_TESTS(tests);
}
