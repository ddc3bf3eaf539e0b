// Follows each page of the manual from top to bottom, in an empty folder of its own. A ```sh block is run,
// and every command in it must succeed. A block whose fence ends with a file name, as in ```lua route.lua, is
// written to that file.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "support/support.h"

enum { MOST_PAGES = 100 };

static Lines open_page(const char *page) {
    Error error;
    Lines lines;
    const Buffer text = read_bytes(page);
    assert_ok(lines_open(&lines, text.data, text.size, &error), error);
    return lines;
}

static bool is_fence(Span line) {
    line = span_trim(line);
    return line.length >= 3 && strncmp(line.start, "```", 3) == 0;
}

// Reads up to the closing fence.
static const char *read_block(Lines *lines) {
    const char *start = lines->rest.start;
    Span line;
    do {
        assert_true(lines_next(lines, &line));
    } while (!is_fence(line));
    return format_text("%.*s", (int)(line.start - start), start);
}

// Fixed work takes the place of a time limit, so that a slow machine passes too.
static void run_block(const char *folder, const char *block, const char *place) {
    write_text("timed.sh", block);
    assert_int_equal(shell("sed -E -e '/^frameshave search /s/--time [0-9]+s/--width 64/' "
                           "-e '/^frameshave improve /s/--time [0-9]+s/--width 64 --passes 1/' "
                           "timed.sh >block.sh")
                         .status,
                     0);
    const Outcome outcome = shell("cd %s && bash -e -o pipefail -x ../block.sh", folder);
    if (outcome.status != 0) {
        fail_msg("%s: the example exits %d:\n%s", place, outcome.status, outcome.err);
    }
}

static void examples_run(void **state) {
    const char *page = *state;
    const char *folder = path_name(page);
    Error error;
    assert_ok(folder_create(folder, &error), error);
    Lines lines = open_page(page);
    for (Span line; lines_next(&lines, &line);) {
        if (is_fence(line)) {
            const char *place = format_text("%s:%zu", page, lines.number);
            Span name = span_trim(line);
            const Span fence = span_cut(&name, ' ');
            const char *block = read_block(&lines);
            if (name.length > 0) {
                write_text(format_text("%s/%.*s", folder, SPAN_ARGS(name)), block);
            } else if (span_is(fence, "```sh")) {
                run_block(folder, block, place);
            }
        }
    }
}

static size_t count_dead_links(const char *page) {
    size_t dead = 0;
    const char *text = (const char *)read_bytes(page).data;
    for (const char *at = text; (at = strstr(at, "](")); at++) {
        const char *target = format_text("%.*s", (int)strcspn(at + 2, "#) \n"), at + 2);
        const char *path = format_text("%.*s%s", (int)(path_name(page) - page), page, target);
        if (!strstr(target, "://") && !file_exists(path)) {
            print_error("%s links to %s, which is not there\n", page, target);
            dead++;
        }
    }
    return dead;
}

static void links_lead_somewhere(void **state) {
    const glob_t *pages = *state;
    size_t dead = 0;
    for (size_t i = 0; i < pages->gl_pathc; i++) {
        dead += count_dead_links(pages->gl_pathv[i]);
    }
    assert_int_equal(dead, 0);
}

// A pattern on the command line, such as "ram.md", picks the pages.
int main(int argc, char **argv) {
    glob_t pages;
    if (glob(SOURCE_DIR "/{,docs/}*.md", GLOB_BRACE, NULL, &pages) != 0 || pages.gl_pathc > MOST_PAGES) {
        return EXIT_FAILURE;
    }
    struct CMUnitTest tests[MOST_PAGES + 1] = {{"links", links_lead_somewhere, .initial_state = &pages}};
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        tests[i + 1] = (struct CMUnitTest){path_name(pages.gl_pathv[i]), examples_run,
                                           .initial_state = pages.gl_pathv[i]};
    }
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    const int failed =
        _cmocka_run_group_tests("pages", tests, pages.gl_pathc + 1, scratch_enter, scratch_leave);
    globfree(&pages);
    return failed;
}
