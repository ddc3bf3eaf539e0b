// What most tests need: cmocka, a scratch folder, files, the corpus, and running the program.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/buffer.h"

// Runs the tests with a new, empty folder as the working directory.
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

// Fails with the message in `error`. Static analysis can see that it does not return then.
#define assert_ok(result, error) ((result) ? (void)0 : fail_with((error).text, __FILE__, __LINE__))
#define assert_present(pointer) ((pointer) ? (void)0 : fail_with(#pointer " is NULL", __FILE__, __LINE__))
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
_Noreturn void fail_with(const char *message, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// Text that lasts until the tests end.
const char *format_text(const char *format, ...) PRINTF_LIKE(1, 2);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
// The contents last until the tests end.
Buffer read_bytes(const char *path);

// A file under FRAMESHAVE_CORPUS. Skips the test if the corpus is not there, so call it before allocating.
const char *corpus_path(const char *relative);

// The texts last until the tests end.
typedef struct {
    int status;
    const char *out;
    const char *err;
} Outcome;

// Runs a line of sh in which `frameshave` is the program just built.
Outcome shell(const char *format, ...) PRINTF_LIKE(1, 2);
// The same, for a line that must exit 0 and print JSON. The value lasts until the tests end.
json_t *shell_json(const char *format, ...) PRINTF_LIKE(1, 2);
int64_t json_field(const json_t *object, const char *name);
