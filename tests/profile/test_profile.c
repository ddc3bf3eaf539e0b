#include <string.h>

#include "machine/nes/buttons.h"
#include "profile/profile.h"
#include "support/support.h"

static const Machine console = {.button_names = nes_button_names};

static Profile *try_load(const char *fields, Error *error) {
    shell("mkdir -p game");
    write_text("game/p.lua", format_text("return {\n%s\n}", fields));
    return profile_load("game/p.lua", NULL, error);
}

static Profile *load(const char *fields) {
    Error error;
    Profile *profile = try_load(fields, &error);
    assert_ok(profile, error);
    return profile;
}

static void refuse(const char *fields, const char *message) {
    Error error;
    Input inputs[8];
    Profile *profile = try_load(fields, &error);
    assert_false(profile && profile_inputs(profile, &console, inputs, &error));
    profile_free(profile);
    assert_contains(error.text, message);
}

static int32_t run(const Expr *expr) {
    static const uint8_t ram[] = {10, 20, 30, 40};
    return expr_value(expr,
                      &(ExprContext){.bytes = ram, .size = sizeof ram, .values = &(ExprValue){.all = 7}});
}

// Every field of version 1. Later releases must go on reading it.
static void version_1_is_read_whole(void **state) {
    (void)state;
    shell("mkdir -p game && echo 'al 0002 .hp' > game/names.txt");
    Profile *profile = load(
        "version = 1, rom = 'a.nes', start = '/abs/b.fm2', symbols = 'names.txt', emulator = 'fceux',"
        "core = 'gambatte', core_options = { speed = 2, fast = true, mode = 'x' }, keys = { 'Left' },"
        "vars = { x = 'u8[0]', y = 'at(1)', ['at(n)'] = 'u8[n]', top = $10, t = { 4, 5 } },"
        "inputs = { '', ' left + A', { 'p2.B', 'P1 Up+Reset', when = 'y > top' } },"
        "goal = 'hp + frame', fail = false, score = 't[1] * x', position = { 'x', 'y' },"
        "state = { '$01-$18', 'hp', 0x20, '$30..$31' }, ignore = '$0700 - $07FF', moves = {},"
        "strategy = 'beam', objective = 'last_input', coast = 9, width = 1e3, max_frames = '$10', seed = 5");
    assert_string_equal(profile->rom, "game/a.nes");
    assert_string_equal(profile->start, "/abs/b.fm2");
    assert_string_equal(profile->core.core, "gambatte");
    assert_string_equal(profile->core.options[0].value, "true");
    assert_string_equal(profile->core.options[2].value, "2");
    assert_string_equal(profile->core.keys[0], "Left");

    Error error;
    Input inputs[4];
    assert_int_equal(profile->input_count, 4);
    assert_ok(profile_inputs(profile, &console, inputs, &error), error);
    assert_memory_equal(inputs,
                        ((Input[]){0, PAD_LEFT | PAD_A, PAD_B << INPUT_PAD_BITS, PAD_UP | INPUT_RESET}),
                        sizeof inputs);
    assert_null(profile->inputs[1].when);
    assert_int_equal(run(profile->inputs[3].when), 1);

    assert_int_equal(profile->stage_count, 1);
    assert_int_equal(run(profile->stages[0].goal), 37);
    assert_int_equal(run(profile->stages[0].score), 50);
    assert_int_equal(run(profile->position[1]), 20);
    assert_int_equal(profile->state.count, 4);
    assert_memory_equal(profile->state.items, ((AddressRange[]){{1, 0x18}, {2, 2}, {32, 32}, {48, 49}}),
                        4 * sizeof(AddressRange));
    assert_int_equal(profile->ignore.items[0].last, 0x7FF);
    assert_int_equal(profile->objective, OBJECTIVE_LAST_INPUT);
    assert_true(profile->coast_frames == 9 && profile->width == 1000 && profile->max_frames == 16 &&
                profile->seed == 5);
    profile_free(profile);
}

static void stages_inherit_from_the_profile(void **state) {
    (void)state;
    Profile *profile = load("stages = { { goal = 1, score = 2, fail = '3 -- why' }, { goal = 4 } },"
                            "goal = 5, score = 6, fail = 0");
    assert_int_equal(profile->stage_count, 3);
    const int32_t expected[][3] = {{1, 2, 3}, {4, 6, 0}, {5, 6, 0}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const ProfileStage *stage = &profile->stages[i];
        assert_memory_equal(((int32_t[]){run(stage->goal), run(stage->score), run(stage->fail)}), expected[i],
                            sizeof expected[i]);
    }
    profile_free(profile);
    profile = load("score = 1, max_frames = 9");
    assert_true(profile->objective == OBJECTIVE_SCORE && !profile->stages[0].goal);
    profile_free(profile);
}

static void mistakes_name_their_place(void **state) {
    (void)state;
    refuse("goall = '1'", "game/p.lua:2: goall: there is no field 'goall'; did you mean 'goal'?");
    refuse("vars = { speed = 'u8[1]' },\ngoal = 'speeed > 1'", "p.lua:3: goal: in \"speeed > 1\"");
    refuse("vars = { unused = 'u8[' }", "vars.unused: ");
    refuse("vars = { frame = '1' }", "already taken");
    refuse("inputs = { 'A',\n'Jump' }", "p.lua:3: inputs[2]: there is no button 'Jump'");
    refuse("inputs = { 'Rihgt+A' }", "did you mean 'Right'?");
    refuse("inputs = { { 'A', wen = '1' } }", "when = ");
    refuse("inputs = {}", "at least 1");
    refuse("stages = { { score = 1 }, { goal = 1 } }", "stages[1]: the field 'goal' is missing");
    refuse("state = { $01-$18 }", "in quotes");
    refuse("state = { '$18-$01' }", "ends before it begins");
    refuse("ignore = { $10, 0502 }", "ignore: '0502' could be hexadecimal");
    refuse("state = 0502", "state: '0502' could be hexadecimal");
    refuse("start = 'runs\\new.fm2'", "start: Lua has read a \\ as an escape");
    refuse("goal = '1\xC2\xA0+\xC2\xA0nope'", "there is no name 'nope'");
    refuse("width = 0", "out of range");
    refuse("goal = function() end", "in quotes");
    refuse("objective = 'last_input'", "needs a 'goal'");
    refuse("symbols = { 'absent.wch' }", "game/absent.wch: cannot read it");
    refuse("version = 2, novelty = 1", "newer frameshave");
}

static uint64_t fingerprint_of(const char *fields) {
    Profile *profile = load(fields);
    const uint64_t fingerprint = profile->fingerprint;
    profile_free(profile);
    return fingerprint;
}

static void the_fingerprint_follows_meaning(void **state) {
    (void)state;
    const uint64_t first = fingerprint_of("rom = 'a.nes', goal = '1', inputs = { 'A', 'B' }");
    assert_int_equal(fingerprint_of("-- moved\ninputs = {'A','B'}, goal = \"1\", rom = 'b/a.nes'"), first);
    assert_int_not_equal(fingerprint_of("goal = '1', inputs = { 'B', 'A' }"), first);
    assert_int_not_equal(fingerprint_of("fail = '1', inputs = { 'A', 'B' }"), first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_read_whole),
        cmocka_unit_test(stages_inherit_from_the_profile),
        cmocka_unit_test(mistakes_name_their_place),
        cmocka_unit_test(the_fingerprint_follows_meaning),
    };
    return RUN_TESTS(tests);
}
