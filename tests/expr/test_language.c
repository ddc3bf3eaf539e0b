#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "expr/expr.h"
#include "support/support.h"

static const uint8_t memory[] = {0x02, 0xFF, 0x80, 0x01, 0x90, 7, 3, 9};
static const int32_t squares[] = {0, 1, 4, 9};

static Expr *compile(const char *text, Error *error) {
    static const char *const formulas[][2] = {{"x", "u8[0]"},
                                              {"twice", "x + x"},
                                              {"ball(n)", "u8[5 + n]"},
                                              {"ping", "pong + 1"},
                                              {"pong", "ping"},
                                              {"broken", "1 +"},
                                              {"thrice(e)", "sum(i = 1, 3, e + i)"}};
    ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY, error);
    assert_true(scope && expr_scope_add_value(scope, "frame", error) &&

                expr_scope_add_table(scope, "squares", squares, COUNT_OF(squares), error) &&
                expr_scope_add_symbol(scope, "speed", 1, 4, (ExprType){.size = 2, .is_signed = true}, error));
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        assert_ok(expr_scope_add_formula(scope, formulas[i][0], formulas[i][1], error), *error);
    }
    Expr *expr = expr_compile(scope, text, error);
    expr_scope_free(scope);
    return expr;
}

static void expect(const char *text, int32_t expected) {
    Error error;
    Expr *expr = compile(text, &error);
    assert_ok(expr, error);
    const ExprValue values[] = {{.all = 60}};
    const int32_t got =
        expr_value(expr, &(ExprContext){.bytes = memory, .size = sizeof memory, .values = values});
    expr_free(expr);
    assert_string_equal(format_text("%s = %d", text, got), format_text("%s = %d", text, expected));
}

static void refuse(const char *text, const char *message) {
    Error error;
    assert_null(compile(text, &error));
    assert_contains(error.text, message);
}

static void every_result_is_defined(void **state) {
    (void)state;
    expect("x // 0", 0);
    expect("x % 0", 2);
    expect("$7FFFFFFF + x", INT32_MIN + 1);
    expect("$80000000 // -1", INT32_MIN);
    expect("$80000000 % -1", 0);
    expect("abs($80000000)", INT32_MIN);
    expect("-1 >> 28", 15);
    expect("1 << 32", 0);
    expect("8 << -x", 2);
    expect("dist(0, 0, $7FFFFFFF, $7FFFFFFF)", INT32_MAX);
    expect("u8[-1] + u8[8]", 0);
}

static void memory_has_widths_signs_and_orders(void **state) {
    (void)state;
    expect("s8[1]", -1);
    expect("u16[1]", 0x80FF);
    expect("s16[1]", -0x7F01);
    expect("u16be[1]", 0xFF80);
    expect("S16BE[1]", -128);
    expect("u24[0]", 0x80FF02);
    expect("u32[1]", (int32_t)0x900180FF);
    expect("u8[u8[0] + 1]", 1);
}

static void names_stand_for_what_they_were_given(void **state) {
    (void)state;
    expect("twice * frame -- a comment\n + 1", 241);
    expect("x--1", 3);
    expect("squares[x] + squares[3] + squares[x + 2]", 13);
    expect("speed", -0x7F01);
    expect("speed[1]", -0x6FFF);
    expect("addr(speed) + u8[speed] + u8[speed + x]", 1 + 255 + 1);
    expect("if(x == 2, 0, 5) + min(4, x, 3) + max(x, 9) + dist(1, 1, 4, 5)", 16);
}

static void loops_fold_their_ranges(void **state) {
    (void)state;
    expect("sum(n = 0, 2, ball(n))", 19);
    expect("count(n = 0, 2, ball(n) - 3)", 2);
    expect("min(n = 0, 2, ball(n), n ~= 1)", 7);
    expect("max(n = 0, x - 1, ball(n))", 7);
    expect("any(n = 0, 2, ball(n) == 9) + all(n = 0, 2, ball(n))", 2);
    expect("min(n = 1, 0, n)", INT32_MAX);
    expect("sum(a = 1, 3, sum(b = a, 3, b))", 14);
    expect("thrice(sum(k = 10, 11, k))", 69);
}

static void mistakes_are_explained(void **state) {
    (void)state;
    refuse("sped > 1", "in \"sped > 1\": there is no name 'sped'; did you mean 'speed'?");
    refuse("u8[0502]", "write $0502 if it is, or else 502");
    refuse("x = 1", "write == to compare");
    refuse("x != 1", "~=");
    refuse("x / 2", "write //");
    refuse("1 < x < 3", "do not chain");
    refuse("1.5", "not a whole number");
    refuse("u8[C0]", "begins with $");
    refuse("$100000000", "out of range");
    refuse("(x", "')' is missing at the end");
    refuse("x 1", "an operator is missing before '1'");
    refuse("", "a value is missing");
    refuse("ping", "'ping' is defined by itself");
    refuse("broken", "in broken = \"1 +\"");
    refuse("dist(1, 2)", "takes 4");
    refuse("ball", "ball(n)");
    refuse("start(x)", "only in a profile");
    refuse("sum(a = 0, 99999, sum(b = 0, 99999, x))", "operations");
    char deep[5000] = {0};
    refuse(memset(deep, '(', sizeof deep - 1), "too deeply");
}

static void note_read(void *context, uint32_t address) {
    *(uint32_t *)context |= 1U << address;
}

static void fixed_reads_can_be_listed(void **state) {
    (void)state;
    Error error;
    Expr *fixed = compile("u16[1] + sum(n = 0, 2, ball(n), n ~= 1)", &error);
    Expr *moving = compile("u8[x + 1] + frame", &error);
    uint32_t seen[2] = {0};
    assert_true(expr_visit_reads(fixed, note_read, &seen[0]));
    assert_false(expr_visit_reads(moving, note_read, &seen[1]));
    assert_int_equal(seen[0], 0xA6);
    assert_int_equal(seen[1], 1);
    assert_true(expr_uses_slot(moving, 0) && !expr_uses_slot(fixed, 0));
    expr_free(fixed);
    expr_free(moving);
}

static void expect_number(const char *text, const uint32_t words[3], int64_t expected) {
    Error error;
    Expr *expr = compile(text, &error);
    assert_ok(expr, error);
    const ExprContext context = {.bytes = (const uint8_t *)words, .size = 3 * sizeof *words};
    const int64_t got = expr_lane_number(expr, &context, 0);
    expr_free(expr);
    if (got != expected) {
        fail_msg("%s of %u, %u, %u is %" PRId64 ", not %" PRId64, text, words[0], words[1], words[2], got,
                 expected);
    }
}

static void a_u32_counts_as_64_bit_arithmetic_has_it(void **state) {
    (void)state;
    static const uint32_t edges[] = {0, 1, 5, INT32_MAX, 0x80000000, 3000000000, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(edges) * COUNT_OF(edges) * COUNT_OF(edges); i++) {
        const size_t n = COUNT_OF(edges);
        const uint32_t words[] = {edges[i % n], edges[i / n % n], edges[i / n / n]};
        const int64_t a = words[0];
        const int64_t b = words[1];
        const int64_t c = (int32_t)words[2];
        expect_number("u32[0] < u32[4]", words, a < b);
        expect_number("u32[0] >= s32[8]", words, a >= c);
        expect_number("u32[0] > u32[4] - 5", words, a > b - 5);
        expect_number("u32[0] >= $80000000 and u32[4] < 1 << 31", words, a >= 0x80000000 && b < 0x80000000);
        expect_number("u32[0] - u32[4] + s32[8]", words, a - b + c);
        expect_number("-u32[0]", words, -a);
        expect_number("abs(u32[0] - u32[4])", words, imaxabs(a - b));
        expect_number("max(u32[0], u32[4])", words, MAX(a, b));
        expect_number("min(u32[0], s32[8], u32[4])", words, MIN(MIN(a, b), c));
        expect_number("max(i = 0, 1, u32[4 * i])", words, MAX(a, b));
        expect_number("u32[0] // u32[4]", words, b > 0 ? a / b : 0);
        expect_number("u32[0] % 6", words, a % 6);
        expect_number("u32[0] & $FFFF0000", words, a & 0xFFFF0000);
        expect_number("if(u32[4], u32[0], s32[8])", words, b ? a : c);
        expect_number("u32[4] and u32[0] or s32[8]", words, b && a ? a : c);
        expect_number("u32[0] == s32[8]", words, words[0] == words[2]);
        expect_number("s32[8] < $FFFFFFFF", words, c < -1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_is_defined),
        cmocka_unit_test(memory_has_widths_signs_and_orders),
        cmocka_unit_test(names_stand_for_what_they_were_given),
        cmocka_unit_test(loops_fold_their_ranges),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(fixed_reads_can_be_listed),
        cmocka_unit_test(a_u32_counts_as_64_bit_arithmetic_has_it),
    };
    return RUN_TESTS(tests);
}
