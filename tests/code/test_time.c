// Lag, cycles by routine, the place of the beam, and finding a generator, on a cartridge whose answers are
// known.
#include "code/cartridges.h"
#include "support/expect.h"

#define SLOW "frameshave trace slow.nes "

static int set_up(void **state) {
    return scratch_enter(state) ||
           shell("cp " SOURCE_DIR "/tests/code/slow.s . && cl65 -t none -o slow.nes slow.s").status;
}

static const json_t *item(const json_t *object, const char *array, size_t index) {
    const json_t *found = json_array_get(json_object_get(object, array), index);
    assert_present(found);
    return found;
}

static int64_t first_heavy_frame(const char *emulator) {
    return json_field(
        item(shell_json(SLOW "--when 'pc == $C300' --limit 1 --json --emulator %s", emulator), "steps", 0),
        "frame");
}

static void a_late_frame_is_followed_by_lag(void **state) {
    (void)state;
    static const char *const emulators[] = {"fceux", "neshawk", "quicknes"};
    for (size_t i = 0; i < COUNT_OF(emulators); i++) {
        const int heavy = (int)first_heavy_frame(emulators[i]);
        const json_t *list = shell_json(SLOW "--lag --from 8 --frames 30 --json --emulator %s", emulators[i]);
        assert_string_equal(fields_of(list, "stretches", "first last"),
                            format_text("%X %X; %X %X", heavy, heavy, heavy + 1, heavy + 1));
        assert_true(json_field(item(list, "stretches", 0), "late") &&
                    !json_field(item(list, "stretches", 0), "lag"));
        assert_true(json_field(item(list, "stretches", 1), "lag") &&
                    !json_field(item(list, "stretches", 1), "late"));
    }
}

static void cycles_add_up_by_routine(void **state) {
    (void)state;
    const int heavy = (int)first_heavy_frame("console");
    const json_t *both = shell_json(SLOW "--cycles %d..%d --json", heavy, heavy + 1);
    assert_in_range(json_field(both, "cycles"), 2 * 29781 - 8, 2 * 29781 + 8);
    assert_string_equal(fields_of(both, "routines", "address kind calls"),
                        "C100 call 2; C700 NMI 2; C200 call 1; C300 call 1");
    assert_int_equal(json_field(item(both, "routines", 1), "cycles"), 2 * (7 + 5 + 6));
    const json_t *work = item(both, "routines", 3);
    assert_string_equal(fields_of(work, "routines", "calls cycles"), format_text("1E %X", 30 * 1287));
    assert_int_equal(json_field(work, "own"), 2 + 30 * (6 + 2 + 3) - 1 + 6);
    assert_string_equal(fields_of(item(both, "routines", 0), "routines", "address kind"), "C102 wait");
    assert_says(0, "still working at 0:$C40", SLOW "--cycles %d", heavy);
    assert_says(0, "  in 0:$C400, called at 0:$C302\n  in 0:$C300, called", SLOW "--cycles %d", heavy);
    assert_stderr(2, "--when is for", SLOW "--cycles 3 --when 1");
}

static void steps_know_the_beam(void **state) {
    (void)state;
    const json_t *nmi = item(shell_json(SLOW "--from 9 --when 'pc == $C700' --limit 1 --json"), "steps", 0);
    assert_int_equal(json_field(nmi, "scanline"), 241);
    assert_in_range(json_field(nmi, "dot"), 1 + 3 * 7, 1 + 3 * (7 + 5));
    // Deep in a wait loop, whose passes would otherwise be skipped.
    const json_t *waiting =
        shell_json(SLOW "--from 9 --frames 10 --when 'scanline == 100 and dot < 30' --json");
    const json_t *first = item(waiting, "steps", 0);
    const json_t *second = item(waiting, "steps", 1);
    assert_in_range(json_field(first, "dot"), 0, 8);
    assert_int_equal(json_field(second, "dot") - json_field(first, "dot"),
                     3 * (json_field(second, "cycle") - json_field(first, "cycle")));
    assert_says(0, "line:100", SLOW "--from 9 --time --limit 1 --when 'cycle == %d'",
                (int)json_field(first, "cycle"));
    write_text("names.txt", "dot = $11\n");
    assert_says(0, "inc dot", SLOW "--symbols names.txt --when 'dot == 5' --limit 1");
}

static void a_generator_that_is_seldom_stepped_is_found(void **state) {
    (void)state;
    const json_t *found = shell_json("frameshave rng identify slow.nes --frames 1000 --json");
    assert_true(json_field(found, "address") == 0x340 && json_field(found, "size") == 2 &&
                json_field(found, "big_endian"));
    assert_contains(json_text_field(found, "generator"), "0xB400");
    assert_contains(fields_of(found, "users", "address use routine_address"),
                    "C500 draws C500; C503 draws C500; C506 draws C500; C509 reads C500");
    assert_says(1, "no byte of RAM behaves like a generator", "frameshave rng identify slow.nes --frames 60");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_frame_is_followed_by_lag),
        cmocka_unit_test(cycles_add_up_by_routine),
        cmocka_unit_test(steps_know_the_beam),
        cmocka_unit_test(a_generator_that_is_seldom_stepped_is_found),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
