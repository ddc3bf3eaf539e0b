// Random expressions, checked against Lua itself and across lane counts.
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "expr/kernels/kernels.h"
#include "support/support.h"

enum { RAM = 64, ROUNDS = 3000 };

static const char *pick(Random *random, const char *const *choices, size_t count) {
    return choices[random_below(random, (uint32_t)count)];
}

#define PICK(random, ...)                                                                                    \
    pick(random, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

// Mostly without brackets, so that precedence decides. Values stay small, since Lua has 64 bits.
static void write_arithmetic(Random *random, Buffer *text) {
    const uint32_t terms = 1 + random_below(random, 5);
    for (uint32_t i = 0; i < terms; i++) {
        buffer_format(text, "%s %s %u",
                      i == 0 ? "" : PICK(random, " +", " -", " *", " //", " %", " &", " |", " ~"),
                      PICK(random, "", "", "-", "~"), 1 + random_below(random, 30));
    }
}

static int32_t value_of(const char *text) {
    Error error;
    Expr *expr = expr_compile(NULL, text, &error);
    assert_ok(expr, error);
    const int32_t value = expr_value(expr, &(ExprContext){0});
    expr_free(expr);
    return value;
}

static void operators_agree_with_lua(void **state) {
    (void)state;
    Random random = {1};
    lua_State *lua = luaL_newstate();
    for (int round = 0; round < ROUNDS; round++) {
        Buffer text = {0};
        write_arithmetic(&random, &text);
        buffer_append_text(&text, PICK(&random, " == ", " ~= ", " < ", " <= ", " > ",
                                       " >= ", " | 3 << 2 + 1 & ", " ~ 99 >> 2 | "));
        write_arithmetic(&random, &text);
        assert_int_equal(luaL_dostring(lua, format_text("return %s", buffer_text(&text))), LUA_OK);
        const int64_t expected = lua_isboolean(lua, -1) ? lua_toboolean(lua, -1) : lua_tointeger(lua, -1);
        if (value_of(buffer_text(&text)) != expected) {
            fail_msg("%s is not %lld", buffer_text(&text), (long long)expected);
        }
        lua_pop(lua, 1);
        buffer_free(&text);
    }
    lua_close(lua);
}

static void write_expression(Random *random, int depth, Buffer *text) {
    const char *form =
        depth == 0 ? PICK(random, "0", "1", "-1", "7", "$80000000", "$7FFFFFFF", "v", "i", "u8[3]", "u8[40]",
                          "s16[31]", "u32be[9]", "u8[70]")
                   : PICK(random, "(@ + @)", "(@ - @)", "(@ * @)", "(@ // @)", "(@ % @)", "(@ & @)",
                          "(@ | @)", "(@ ~ @)", "(@ << @)", "(@ >> @)", "(@ == @)", "(@ ~= @)", "(@ < @)",
                          "(@ >= @)", "(@ and @)", "(@ or @)", "(not @)", "abs(@)", "min(@, @)", "max(@, @)",
                          "dist(@, @, 5, @)", "if(@ & 1, @, @)", "s8[@ & 63]", "u16[@ & 127]", "t[@ & 3]",
                          "start(@ + u8[5])", "sum(i = 0, 2, @)", "max(i = 1, 3, @, @ & 1)",
                          "all(i = 1, 2, @)", "any(i = 1, 2, @ & 1, @)");
    for (; *form != '\0'; form++) {
        if (*form == '@') {
            write_expression(random, (int)random_below(random, (uint32_t)depth), text);
        } else {
            buffer_append_byte(text, (uint8_t)*form);
        }
    }
}

static uint8_t read_outside(const Machine *machine, uint32_t lane, uint32_t address) {
    (void)machine;
    return (uint8_t)(address + lane);
}

static void randomize(Random *random, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)random_next(random);
    }
}

static void check_lanes(const ExprScope *scope, const char *text, const ExprContext *context) {
    Error error;
    int32_t results[LANES_LIMIT];
    Expr *expr = expr_compile(scope, text, &error);
    assert_ok(expr, error);
    expr_run(expr, context, results);
    LaneSet holds = 0;
    for (uint32_t lane = 0; lane < context->lanes; lane++) {
        if (results[lane] != expr_lane_value(expr, context, lane)) {
            fail_msg("lane %u of %u differs in %s", lane, context->lanes, text);
        }
        holds |= (LaneSet)(results[lane] != 0) << lane;
    }
    assert_int_equal(expr_test(expr, context), holds);
    expr_free(expr);
}

static void lanes_agree_with_one_at_a_time(void **state) {
    (void)state;
    static const MachineOps ops = {.read = read_outside};
    static const MemoryArea area = {.name = "RAM", .size = RAM};
    Error error;
    Random random = {2};
    Machine machine = {.ops = &ops, .areas = &area, .area_count = 1};
    ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY_AND_START, &error);
    assert_true(scope && expr_scope_add_value(scope, "v", &error) &&
                expr_scope_add_constant(scope, "i", 2, &error) &&
                expr_scope_add_table(scope, "t", (const int32_t[]){5, -6, 7}, 3, &error) &&
                batch_create(&machine.batch, LANES_LIMIT, RAM, &error));
    // Only the first half of memory differs between lanes.
    uint8_t starts[LANES_LIMIT][RAM];
    const uint8_t *lane_starts[LANES_LIMIT];
    uint8_t memory[RAM];
    int32_t values[LANES_LIMIT];
    randomize(&random, memory, RAM);
    batch_fill(&machine.batch, memory);
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        randomize(&random, memory, RAM / 2);
        batch_put(&machine.batch, lane, memory);
        randomize(&random, starts[lane], RAM);
        lane_starts[lane] = starts[lane];
        values[lane] = (int32_t)random_below(&random, 70) - 35;
    }
    for (int round = 0; round < ROUNDS; round++) {
        Buffer text = {0};
        write_expression(&random, 5, &text);
        // Such ranges cannot nest deeply, so there is at most one.
        if (round % 3 == 0) {
            buffer_append_text(&text, " ~ min(i = v & 1, u8[3] & 3, u8[i], (v + i) & 2)");
        }
        check_lanes(scope, buffer_text(&text),
                    &(ExprContext){.machine = &machine,
                                   .lanes = 1 + random_below(&random, LANES_LIMIT),
                                   .values = &(ExprValue){.lanes = values},
                                   .start = starts[0],
                                   .lane_starts = round % 2 ? lane_starts : NULL});
        buffer_free(&text);
    }
    batch_destroy(&machine.batch);
    expr_scope_free(scope);
}

static void both_builds_divide_as_integers_do(void **state) {
    (void)state;
    const ExprKernels *const builds[] = {&expr_kernels_portable, expr_kernels()};
    Random random = {3};
    for (int round = 0; round < ROUNDS; round++) {
        ExprLanes a;
        ExprLanes b;
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            a.at[lane] = (int32_t)random_next(&random) >> random_below(&random, 4);
            b.at[lane] = (int32_t)random_next(&random) >> random_below(&random, 32);
        }
        ExprLanes quotients = a;
        builds[round % 2]->apply(EXPR_DIVIDE, &quotients, &b, LANES_LIMIT);
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            const lldiv_t exact = b.at[lane] ? lldiv(a.at[lane], b.at[lane]) : (lldiv_t){0};
            assert_int_equal(quotients.at[lane], (int32_t)(exact.quot - (exact.rem * b.at[lane] < 0)));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_agree_with_lua),
        cmocka_unit_test(lanes_agree_with_one_at_a_time),
        cmocka_unit_test(both_builds_divide_as_integers_do),
    };
    return RUN_TESTS(tests);
}
