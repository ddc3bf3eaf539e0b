#include <string.h>

#include "base/names.h"
#include "base/text.h"
#include "support/support.h"

static void numbers_are_read_as_typed(void **state) {
    (void)state;
    static const char *const spellings[] = {"31", "031", "+31", "0x1F", "0X1f", "$1f", " $1F\t"};
    Error error;
    int64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_ok(text_integer(span_of(spellings[i]), 0, 255, &value, &error), error);
        assert_int_equal(value, 31);
    }
    assert_ok(text_integer(span_of("-$10"), -99, 0, &value, &error), error);
    assert_int_equal(value, -16);
    static const char *const wrong[] = {
        "", "$", "0x", "1F", "1.5", "--1", "256", "-1", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(text_integer(span_of(wrong[i]), 0, 255, &value, &error));
    }
}

static void sizes_and_times_take_units(void **state) {
    (void)state;
    Error error;
    uint64_t bytes = 0;
    double seconds = 0;
    assert_ok(text_size(span_of("1.5g"), &bytes, &error), error);
    assert_int_equal(bytes, 3U << 29);
    assert_ok(text_seconds(span_of("10m"), &seconds, &error), error);
    assert_float_equal(seconds, 600, 0);
    assert_false(text_size(span_of("-1M"), &bytes, &error));
    assert_false(text_seconds(span_of("soon"), &seconds, &error));
    assert_contains(error.text, "soon");
}

static void every_line_ending_gives_the_same_lines(void **state) {
    (void)state;
    static const char *const texts[] = {"a\n\nb\n", "a\r\n\r\nb", "a\r\rb\r", "\357\273\277a\n\r\nb"};
    static const char *const expected[] = {"a", "", "b"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Error error;
        Lines lines;
        Span line;
        assert_ok(lines_open(&lines, texts[i], strlen(texts[i]), &error), error);
        for (size_t n = 0; n < COUNT_OF(expected); n++) {
            assert_true(lines_next(&lines, &line) && span_is(line, expected[n]));
        }
        assert_false(lines_next(&lines, &line));
    }
}

static void a_slip_finds_its_name(void **state) {
    (void)state;
    static const char *const names[] = {"goal", "score", "stages"};
    assert_string_equal(text_nearest(span_of("Scroe"), names, COUNT_OF(names)), "score");
    assert_null(text_nearest(span_of("width"), names, COUNT_OF(names)));
}

static void a_long_list_of_names_ends_in_dots(void **state) {
    (void)state;
    assert_string_equal(names_text(&(NameList){0}), "none");
    NameList list = names_join((const char *[]){"a", "b"}, 2);
    assert_string_equal(names_text(&list), "a, b");
    for (int width = 1; width < 1000; width++) {
        list = (NameList){0};
        for (size_t i = 0; i < sizeof list.text; i++) {
            names_add(&list, i == 0 ? format_text("%*s", width, "a") : "b");
        }
        const char *text = names_text(&list);
        assert_string_equal(text + strlen(text) - strlen("..."), "...");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_typed),
        cmocka_unit_test(sizes_and_times_take_units),
        cmocka_unit_test(every_line_ending_gives_the_same_lines),
        cmocka_unit_test(a_slip_finds_its_name),
        cmocka_unit_test(a_long_list_of_names_ends_in_dots),
    };
    return RUN_TESTS(tests);
}
