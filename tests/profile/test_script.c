#include <string.h>

#include "profile/script.h"
#include "support/support.h"

static Script *parse(const char *source) {
    Error error;
    Script *script = script_parse("dir/a.lua", source, strlen(source), &error);
    assert_ok(script, error);
    return script;
}

static void refuse(const char *source, const char *message) {
    Error error;
    assert_null(script_parse("a.lua", source, strlen(source), &error));
    assert_contains(error.text, message);
}

static void expect_text(const char *body, const char *expected) {
    Script *script = parse(format_text("local r %s return { r }", body));
    assert_string_equal(script_root(script)->items[0].text, expected);
    script_free(script);
}

static void the_table_becomes_a_tree(void **state) {
    (void)state;
    Script *script = parse("\xEF\xBB\xBF-- it's $1\r\nreturn { z = $1F, a = { 2^8, 0.5, '$10', true } }\r\n");
    const ScriptValue *root = script_root(script);
    const ScriptValue *list = script_field(root, "a");
    assert_string_equal(root->fields[0].name, "a");
    assert_int_equal(script_field(root, "z")->integer, 31);
    assert_int_equal(list->count, 4);
    assert_int_equal(list->items[0].kind, SCRIPT_INTEGER);
    assert_int_equal(list->items[1].kind, SCRIPT_REAL);
    Error error;
    int64_t number = 7;
    assert_ok(script_integer(script_field(root, "absent"), 0, 99, &number, &error), error);
    assert_int_equal(number, 7);
    assert_ok(script_integer(&list->items[2], 0, 99, &number, &error), error);
    assert_int_equal(number, 16);
    script_free(script);
}

static void errors_name_the_file_line_and_path(void **state) {
    (void)state;
    Script *script = parse("local second = {\n size = 300 }\n"
                           "return {\n name = [[ size = { ]],\n layers = {\n { size = 1 },\n second,\n"
                           " { ['sise'] = 1 } } }");
    const ScriptValue *layers = script_field(script_root(script), "layers");
    static const char *const known[] = {"size", "kind", NULL};
    Error error;
    int64_t size = 0;
    assert_false(script_integer(script_field(&layers->items[1], "size"), 0, 255, &size, &error));
    assert_string_equal(error.text, "dir/a.lua:2: layers[2].size: 300 is out of range; give 0 to 255");
    assert_false(script_check_fields(&layers->items[2], known, &error));
    assert_string_equal(error.text,
                        "dir/a.lua:8: layers[3].sise: there is no field 'sise'; did you mean 'size'?");
    assert_false(script_require(&layers->items[0], "kind", &error));
    assert_string_equal(error.text, "dir/a.lua:6: layers[1]: the field 'kind' is missing");
    script_free(script);
}

static void what_lua_would_drop_is_refused(void **state) {
    (void)state;
    refuse("return {\n strategy = beam }", "a.lua:2: 'beam' is not defined");
    refuse("return { inputs = { 'A',\n nil, 'B' } }", "a.lua:2: inputs[2]: it is nil");
    refuse("return { goal = 1,\n goal = 2 }", "a.lua:2: 'goal' is already set on line 1");
    refuse("return { [0] = 1 }", "counted from 1");
    refuse("return { goal = function() local a, b = 1; a, b = 2 end }", "goal: a function");
    refuse("local t = {} t.t = t return t", "hold itself");
    refuse("goal = 1", "return { ... }");
    refuse("return {\n\n 1 2 }", "a.lua:3: ");
}

static void text_from_web_pages_and_windows_is_understood(void **state) {
    (void)state;
    expect_text("r\xC2\xA0=\xC2\xA0'\xC2\xA0' .. $1F -- \xE2\x80\x9C\n", "\xC2\xA0"
                                                                         "31");
    refuse("return {\n rom = \xE2\x80\x9Cgame\xE2\x80\x9D }", "a.lua:2: '\xE2\x80\x9C' cannot stand outside");
    refuse("return { rom = 'C:\\games' }", "write / in place of");
    refuse("return { rom = 'C:\\users' }", "write / in place of");
}

static void limits_hold(void **state) {
    (void)state;
    refuse("\nwhile true do end", "a.lua:2: it runs for too long");
    refuse("local s = 'x' while true do s = s .. s end", "MiB of memory");
    refuse("return { ('x'):rep(1 << 30) }", "MiB of memory");
    refuse("local t = {} for i = 1, 30 do t = { t, t } end return t", "larger than");
    refuse("('a'):rep(99):find(('.-'):rep(20) .. 'b')", "a.lua:1: this pattern");
    refuse("('a'):rep(99):match(('[^]]?'):rep(60) .. 'b')", "this pattern");
    refuse("('('):rep(1e6):gsub('%b()', '')", "this pattern");
    refuse("('a'):rep(1e7):find(('a'):rep(1e6) .. 'b', 1, true)", "this pattern");
    refuse("function string.sub() return '' end ('a'):rep(99):find(('.-'):rep(20) .. 'b')", "this pattern");
    refuse("table.move({}, 1, 1 << 60, 2)", "too long");
    refuse("local function f() return 1 + f() end f()", "a.lua");
    expect_text("r = (''):rep(1 << 60)", "");
}

static void nothing_outside_can_be_reached(void **state) {
    (void)state;
    static const char *const names[] = {"os",    "io",   "require", "load",         "dofile",
                                        "pcall", "next", "debug",   "setmetatable", "collectgarbage"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        refuse(format_text("return { %s }", names[i]), "is not available");
    }
    refuse("return { math.random() }", "random");
    refuse("return { ('').dump(type) }", "dump");
    refuse("return { ('%p'):format('x') }", "%p");
    refuse("\x1BLua", "binary");
}

static void the_library_gives_one_answer(void **state) {
    (void)state;
    expect_text("r = '' for k, v in pairs { 7, z = 1, m = 2, a = 3 } do r = r .. k .. v end", "17a3m2z1");
    expect_text("r = tostring({}) .. ('%s %02X'):format({}, 10)", "tabletable 0A");
    expect_text("local t = { 'b1', 'a2', 'b0', 'c', 'a1' } "
                "table.sort(t, function(x, y) return x:byte() < y:byte() end) r = table.concat(t)",
                "a2a1b1b0c");
    expect_text("r = ('lap = 3, x = 10'):gsub('(%w+)%s*=%s*(%w+)', '%2:%1')", "3:lap, 10:x");
}

static void a_game_is_shipped_or_a_path(void **state) {
    (void)state;
    Error error;
    write_text("own.lua", "return { 1 }");
    Script *script = script_load_game("own.lua", "password.lua", &error);
    assert_ok(script, error);
    assert_string_equal(script_name(script), "own.lua");
    script_free(script);
    assert_null(script_load_game("tetris", "password.lua", &error));
    assert_contains(error.text, "there is no game 'tetris'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_becomes_a_tree),
        cmocka_unit_test(errors_name_the_file_line_and_path),
        cmocka_unit_test(what_lua_would_drop_is_refused),
        cmocka_unit_test(text_from_web_pages_and_windows_is_understood),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(nothing_outside_can_be_reached),
        cmocka_unit_test(the_library_gives_one_answer),
        cmocka_unit_test(a_game_is_shipped_or_a_path),
    };
    return RUN_TESTS(tests);
}
