#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/memory.h"

enum { SHELL_SECONDS = 1200 };

static char *scratch;

// Blocks that tests need not free. They stay reachable, so the leak checker reports only the product's.
static void **kept;
static size_t kept_count;
static size_t kept_capacity;

static void *keep(void *block) {
    Error error;
    assert_present(block);
    assert_ok(memory_reserve(&kept, &kept_capacity, kept_count + 1, sizeof *kept, &error), error);
    kept[kept_count++] = block;
    return block;
}

static PRINTF_LIKE(1, 0) const char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    assert_true(vasprintf(&text, format, arguments) >= 0);
    return keep(text);
}

const char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

int scratch_enter(void **state) {
    (void)state;
    const char *path = getenv("PATH");
    putenv((char *)format_text("PATH=%s:%s:/usr/games", BUILD_DIR, path ? path : ""));
    Error error;
    scratch = scratch_folder_new(&error);
    return scratch ? chdir(scratch) : -1;
}

int scratch_leave(void **state) {
    (void)state;
    const int left = chdir(BUILD_DIR);
    scratch_folder_remove(scratch);
    return left;
}

void fail_with(const char *message, const char *file, int line) {
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part)) {
        fail_with(format_text("\"%s\" is not in \"%s\"", part, text ? text : "(null)"), file, line);
    }
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_present(file);
    assert_int_equal(size > 0 ? fwrite(bytes, 1, size, file) : 0, size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

Buffer read_bytes(const char *path) {
    Error error;
    Buffer contents = {0};
    assert_ok(file_read(path, (size_t)1 << 30, &contents, &error), error);
    keep(contents.data);
    return contents;
}

const char *corpus_path(const char *relative) {
    const char *root = getenv("FRAMESHAVE_CORPUS");
    if (!root || !root[0]) {
        print_message("FRAMESHAVE_CORPUS is not set\n");
        skip();
    }
    return format_text("%s/%s", root, relative);
}

Outcome shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = format_list(format, arguments);
    va_end(arguments);
    const char *out = format_text("%s/.out", scratch);
    const char *err = format_text("%s/.err", scratch);
    const char *const words[] = {"sh", "-c", format_text("(%s\n) >%s 2>%s; exit $?", line, out, err), NULL};
    Error error;
    ChildResult result;
    assert_ok(child_run(&(ChildRequest){words, .seconds = SHELL_SECONDS}, &result, &error), error);
    // Only sh itself writes there, when it cannot parse the line.
    print_message("%s", buffer_text(&result.output));
    buffer_free(&result.output);
    return (Outcome){result.status, (const char *)read_bytes(out).data, (const char *)read_bytes(err).data};
}

json_t *shell_json(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = format_list(format, arguments);
    va_end(arguments);
    const Outcome outcome = shell("%s", line);
    json_t *value = outcome.status == 0 ? json_loads(outcome.out, 0, NULL) : NULL;
    if (!value) {
        fail_with(format_text("`%s` exits %d: %s%s", line, outcome.status, outcome.out, outcome.err),
                  __FILE__, __LINE__);
    }
    return keep(value);
}

int64_t json_field(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    if (!json_is_integer(value) && !json_is_boolean(value)) {
        fail_with(format_text("the field %s is missing, or not an integer or a truth", name), __FILE__,
                  __LINE__);
    }
    return json_is_boolean(value) ? json_is_true(value) : json_integer_value(value);
}
