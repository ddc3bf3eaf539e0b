#include "profile/profile.h"
#include "support/support.h"

static Script *load(const char *source, const char *define, Error *error) {
    write_text("own.lua", source);
    return script_load_extended("own.lua", (const char *[]){define, NULL}, error);
}

static void refuse(const char *source, const char *define, const char *message) {
    Error error;
    assert_null(load(source, define, &error));
    assert_contains(error.text, message);
}

static void expect(const char *call, const char *define, const char *expected) {
    Error error;
    Script *script =
        load(format_text("local v = %s return { type(v) .. ' ' .. tostring(v) }", call), define, &error);
    assert_ok(script, error);
    assert_string_equal(script_root(script)->items[0].text, expected);
    script_free(script);
}

static void a_define_is_read_as_its_default_is(void **state) {
    (void)state;
    expect("define('n', 3)", NULL, "number 3");
    expect("define('n', nil)", NULL, "nil nil");
    expect("define('n', 3)", " n = $1F", "number 31");
    expect("define('n', 3)", "n=0.5", "number 0.5");
    expect("define('n', 'a')", "n=12=x", "string 12=x");
    expect("define('n', false)", "n=TRUE", "boolean true");
    expect("define('n')", "n=-7", "number -7");
    expect("define('n')", "n=hard", "string hard");
    refuse("return {\n define('n') }", NULL, "own.lua:2: it needs --define n=VALUE");
    refuse("return { define('n', 3) }", "n=x", "'x' is not a number");
    refuse("return { define('n', true) }", "n=x", "neither true nor false");
    refuse("return { define('level', 3) }", "levle=1", "no parameter 'levle'; it has level");
    refuse("return {}", "n", "'n' is not NAME=VALUE");
}

static void a_chain_of_files_is_one_profile(void **state) {
    (void)state;
    assert_int_equal(shell("mkdir common").status, 0);
    write_text("common/base.lua",
               "return { rom = 'game.nes', vars = { x = 'u8[1]', y = 'u8[2]' }, width = 5,\n"
               " inputs = { 'A', 'B' }, goal = 'x == ' .. define('x', 0), fail = 'y == 1' }");
    write_text("middle.lua",
               "return { extends = { 'common/base.lua', x = 4 }, vars = { z = 'u8[3]' }, fail = false }");
    write_text("whole.lua", "return { vars = { x = 'u8[1]', y = 'u8[9]', z = 'u8[3]' }, width = 5,\n"
                            " inputs = { 'Up' }, goal = 'x == 4' }");
    const char *source = "return { extends = 'middle.lua', vars = { y = 'u8[9]' }, inputs = { 'Up' } }";
    write_text("own.lua", source);
    Error error;
    Profile *built = profile_load("own.lua", NULL, &error);
    assert_ok(built, error);
    Profile *whole = profile_load("whole.lua", NULL, &error);
    assert_ok(whole, error);
    assert_int_equal(built->fingerprint, whole->fingerprint);
    assert_string_equal(built->rom, "common/game.nes");
    profile_free(built);
    profile_free(whole);

    Script *script = load(source, "x=6", &error);
    assert_ok(script, error);
    assert_string_equal(script_field(script_root(script), "goal")->text, "x == 6");
    script_free(script);
}

static void errors_name_the_file_that_has_the_fault(void **state) {
    (void)state;
    write_text("base.lua", "return {\n goal = 'x == 1',\n vars = {\n x = 'u8[' } }");
    write_text("own.lua", "return { extends = 'base.lua', vars = { y = 1 } }");
    Error error;
    assert_null(profile_load("own.lua", NULL, &error));
    assert_contains(error.text, "base.lua:4: vars.x");
    refuse("return { extends = 'own.lua' }", NULL, "does one extend itself?");
    refuse("return {\n extends = 'none.lua' }", NULL, "own.lua:2: extends: there is no file none.lua");
    refuse("return { extends = 'game.nes' }", NULL, "not a .lua file");
    refuse("return { extends = { 'base.lua', lap = 1 } }", NULL, "base.lua has no parameter 'lap'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_define_is_read_as_its_default_is),
        cmocka_unit_test(a_chain_of_files_is_one_profile),
        cmocka_unit_test(errors_name_the_file_that_has_the_fault),
    };
    return RUN_TESTS(tests);
}
