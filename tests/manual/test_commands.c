#include "cli/catalog.h"
#include "support/support.h"

static void every_example_in_the_help_runs_on_the_demo_files(void **state) {
    (void)state;
    size_t failures = 0;
    const Command *command = NULL;
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        assert_contains(command->example, format_text("frameshave %s", command->name));
        assert_contains(shell("frameshave %s --help", command->name).out, command->example);
        assert_int_equal(shell("frameshave demo --files %zu", i).status, 0);
        const Outcome outcome = shell("cd %zu && %s", i, command->example);
        if (outcome.status != 0) {
            print_error("`%s` exits %d: %s\n", command->example, outcome.status, outcome.err);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_example_in_the_help_runs_on_the_demo_files)};
    return RUN_TESTS(tests);
}
