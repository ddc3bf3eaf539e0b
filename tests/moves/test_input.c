// Shot lists and `moves` sections as people write them.
#include "moves/table.h"

static const char *inputs_of_list(const char *list) {
    write_text("list.txt", list);
    shell_json("frameshave moves good.lua list.txt -o list.fm2 --json");
    return shell("grep '^|' list.fm2").out;
}

static void a_list_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    static const char *const lists[] = {
        "\357\273\2775 210\r\n\r\n242 186",
        "  5\t210  # the break\n$F2 0xba\n",
        "Aim,Force\n5,210\n,\n242, 186\n",
        "\"aim\";\"force\"\r5;210\r242;186\r",
        "force,aim\n210.0,5\n186,242\n",
        "# force aim\n210 5\n# aim force\n242 186\n",
        "move,force,notes,aim\n1,210,\"the break, hard; 7 8\",5\n2,186,,242\n",
        "aim;force;notes\n5;210;a, b\n;;\n242;186\n",
        "sep=;\r\naim;force\r\n5;210\r\n242;186\r\n",
        "\"sep=,\"\n5,210\n242,186\n"};
    write_lunar_profile("good.lua", "");
    const char *clean = inputs_of_list("5 210\n242 186\n");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_string_equal(inputs_of_list(lists[i]), clean);
    }
}

static void a_list_may_sink_the_cue_ball(void **state) {
    (void)state;
    write_lunar_profile("good.lua", "");
    inputs_of_list("32 255\n0 18\n");
    assert_says(0, "3 (", "frameshave play pool.nes list.fm2 --watch 'u8[$18E]'");
    assert_says(0, ",3\n",
                "frameshave play pool.nes list.fm2 --watch 'u8[$300]' --watch-out cue.csv && cat cue.csv");
}

static void a_bad_list_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"5 210\n\n5\n", "bad.txt:3: a line needs 2 numbers (aim force), but this one has 1"},
        {"1 2 3 4 5 6 7 8 9 10\n", "bad.txt:1: a line needs 2 numbers"},
        {"# x\n256 18\n", "bad.txt:2: aim cannot be 256: it goes from 0 to 255"},
        {"5 211\n", "bad.txt:1: force cannot be 211: it goes from 18 to 255 in steps of 3"},
        {"5 hard\n", "bad.txt:1: force: "},
        {"5.5 210\n", "bad.txt:1: aim: "},
        {"force spin\n210 5\n", "bad.txt:1: aim: "},
        {"5,210\n#N/A,186\n", "bad.txt:2: a cell holds a spreadsheet's error"},
        {"aim,notes,force\n5,210\n", "bad.txt:2: force: "},
        {"# nothing\n", "bad.txt: there is no shot"},
        {"0 18\n128 255\n", "bad.txt:2: short.lua"},
    };
    write_lunar_profile("short.lua", "m.limit = 200");
    write_text("kept.fm2", "as it was");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("bad.txt", cases[i][0]);
        assert_says(2, cases[i][1], "frameshave moves short.lua bad.txt -o kept.fm2");
    }
    assert_says(2, "limit", "truncate -s 17M bad.txt && frameshave moves short.lua bad.txt -o kept.fm2");
    assert_says(2, "'moves' is missing", "frameshave moves demo.lua pool-shots.txt -o kept.fm2");
    assert_string_equal(read_bytes("kept.fm2").data, "as it was");
}

static void taps_are_presses_with_releases_between(void **state) {
    (void)state;
    write_lunar_profile("good.lua", "m.steps = { { tap = 'A', times = 'aim', hold = 'Up' }, { tap = 'A' }, "
                                    "{ frames = 'force // 9' }, { hold = 'Down' } }");
    inputs_of_list("2 18");
    assert_string_equal(
        shell("grep '^|' list.fm2 | tail -n +%d | cut -d '|' -f 3 | xargs", START_FRAMES + 1).out,
        "...U...A ...U.... ...U...A ........ .......A ........ ........ ..D.....\n");
}

static void a_bad_section_is_refused_by_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"m.gian = 1", "gian"},
        {"m.gain = nil", "gain"},
        {"m.steps[2] = { wait = 'power == force' }", "the parameter 'force' may stand only in"},
        {"m.steps[2].to = 'power'", "moves.steps[2].to"},
        {"m.steps[3] = { press = 'B' }", "moves.steps[3]: a step is a table with"},
        {"m.steps[3] = 'B'", "moves.steps[3]: a step is a table with"},
        {"m.steps[3].tap = 'Fire'", "Fire"},
        {"m.steps[3].hold = 'B'", "a held button cannot be tapped"},
        {"m.steps[1].less = 'Right'", "must differ"},
        {"m.steps[1].costs, m.steps[1].more, m.steps[1].less = nil, 'Left', 'Right'",
         "'more' does not raise the value"},
        {"m.steps[1].costs, m.steps[1].steer = nil, 'power'", "the value changes by itself"},
        {"m.opening = { { wait = 'false', limit = 5 } }", "moves.opening[1]: this step had not ended"},
        {"aim.name = 'angle'", "'angle' is also a variable"},
        {"force.name = 'aim'", "moves.parameters[2]"},
        {"aim.to = -1", "moves.parameters[1].to"},
        {"aim.to = 60000", "raise a 'stride'"},
        {"aim.to = 1 << 29", "combinations"},
        {"m.lookahead = 5", "moves.lookahead"},
        {"for i = 1, 64 do table.insert(m.steps, { frames = 1 }) end", "moves.steps"},
        {"p.inputs = { 'A' }", "inputs: a profile with 'moves' has no use"},
        {"p.goal = nil", "needs a 'goal'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_lunar_profile("bad.lua", cases[i][0]);
        assert_says(2, cases[i][1], "frameshave search bad.lua -o bad.fm2");
    }
    assert_says(0, "", "test ! -e bad.fm2");
}

static void no_output_replaces_an_input(void **state) {
    (void)state;
    write_lunar_profile("good.lua", "");
    assert_says(2, "start.fm2", "frameshave search good.lua -o out.fm2 --moves-out start.fm2");
    assert_says(2, "good.lua", "frameshave search good.lua -o out.fm2 --log good.lua");
    assert_says(2, "pool-shots.txt", "frameshave moves good.lua pool-shots.txt -o pool-shots.txt");
    assert_says(2, "has none", "frameshave search demo.lua -o out.fm2 --moves-out shots.txt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_list_may_sink_the_cue_ball),
        cmocka_unit_test(a_bad_list_is_refused_with_its_line),
        cmocka_unit_test(taps_are_presses_with_releases_between),
        cmocka_unit_test(a_bad_section_is_refused_by_name),
        cmocka_unit_test(no_output_replaces_an_input),
    };
    return RUN_TESTS(tests);
}
