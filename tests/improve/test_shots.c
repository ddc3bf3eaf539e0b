// `improve` with a profile that has moves, on the built-in pool game.
#include "support/expect.h"

#define IMPROVE "frameshave improve two.lua old.fm2 -o new.fm2 --threads 1 --width 1"

static const char profile[] =
    "local control = { probe = 'angle', more = 'Right', less = 'Left' }\n"
    "return { rom = 'pool.nes', goal = 'balls <= 5',\n"
    "  vars = { power = 'u8[$3A0]', angle = 'u8[$3C0]', balls = 'count(n = 1, 7, u8[$300 + n] >= $A1)' },\n"
    "  moves = { parameters = { { name = 'aim', from = 0, to = 255, stride = 4 },\n"
    "                           { name = 'force', from = $12, to = $FF, step = 3, stride = 16 } },\n"
    "    opening = { control }, gain = 'start(balls) - balls', blunder = 'u8[$300] == $83',\n"
    "    steps = { %s { steer = 'angle', to = 'aim', more = 'Right', less = 'Left', wrap = 256 },\n"
    "              { wait = 'power', to = 'force' }, { tap = 'B' }, control } } }\n";

// The old movie dawdles before its shot.
static void write_files(void) {
    assert_says(0, "pool.nes", "frameshave demo --files .");
    write_text("two.lua", format_text(profile, ""));
    write_text("slow.lua", format_text(profile, "{ frames = 300 },"));
    shell_json("frameshave search slow.lua -o old.fm2 --threads 1 --width 1 --json");
}

static void better_shots_replace_the_old_ones(void **state) {
    (void)state;
    write_files();
    const json_t *best = shell_json("frameshave search two.lua -o best.fm2 --threads 1 --width 1 --json");
    const json_t *result = shell_json(IMPROVE " --json");
    assert_true(json_field(result, "before") > 300);
    assert_int_equal(json_field(result, "after"), json_field(best, "frames"));
    assert_says(0, "", "[ \"$(grep '^|' new.fm2)\" = \"$(grep '^|' best.fm2)\" ]");
    assert_says(0, "as before", "frameshave improve slow.lua best.fm2 -o same.fm2 --threads 1 --width 1");
    assert_says(0, "", "[ \"$(grep '^|' same.fm2)\" = \"$(grep '^|' best.fm2)\" ]");
    assert_says(2, "--start", IMPROVE " --from 100");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(better_shots_replace_the_old_ones),
    };
    return RUN_TESTS(tests);
}
