#include "base/child.h"
#include "base/file.h"
#include "support/support.h"

static void passes_words_folder_and_environment(void **state) {
    (void)state;
    Error error;
    char *folder = scratch_folder_new(&error);
    assert_ok(folder && scratch_folder_write(folder, "in", "one", 3, &error), error);
    const char *const arguments[] = {
        "sh", "-c", "cat in; echo \" $1 $HOME\" >&2; mkdir a; echo b > a/b; exit 3", "sh", "$x; y", NULL};
    ChildResult result;
    assert_ok(child_run(&(ChildRequest){arguments, (const char *const[]){"HOME=here", NULL}, folder, 60},
                        &result, &error),
              error);
    assert_int_equal(result.status, 3);
    assert_string_equal(buffer_text(&result.output), "one $x; y here\n");
    buffer_free(&result.output);
    const char *path = format_text("%s", folder);
    scratch_folder_remove(folder);
    assert_false(file_exists(path));
}

static void ends_a_child_that_runs_on(void **state) {
    (void)state;
    static const char *const scripts[] = {"exec yes", "exec sleep 100 >&- 2>&-"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        ChildResult result;
        Error error;
        assert_ok(
            child_run(&(ChildRequest){(const char *const[]){"sh", "-c", scripts[i], NULL}, .seconds = 0.1},
                      &result, &error),
            error);
        assert_true(result.timed_out && result.output.size <= CHILD_OUTPUT_LIMIT);
        buffer_free(&result.output);
    }
}

static void names_a_program_that_is_missing(void **state) {
    (void)state;
    ChildResult result;
    Error error;
    assert_false(child_run(&(ChildRequest){(const char *const[]){"no-such-program", NULL}, .seconds = 1},
                           &result, &error));
    assert_contains(error.text, "cannot run no-such-program");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_words_folder_and_environment),
        cmocka_unit_test(ends_a_child_that_runs_on),
        cmocka_unit_test(names_a_program_that_is_missing),

    };
    return RUN_TESTS(tests);
}
