// No tool of the workbench loses a file, or passes over a full disk.
#include "support/expect.h"

// Each writes to the file that is named last.
static const char *const writers[] = {
    "disasm demo.nes -o",
    "xref demo.nes 24 --cdl-out",
    "ram demo.nes --watch 24 --wch",
    "ram demo.nes --filter '0: address == 24' --wch",
    "ram demo.nes --watch 24 --plot",
    "rng identify 1 2745024 3357800067 415139642 -o",
    "patch create demo.nes pool.nes --format bps -o",
    "patch apply demo.nes none.ips -o",
    "pack code map.txt --budget 1 -o",
    "pack plan map.txt --budget 1 --picture",
};

static int set_up(void **state) {
    return scratch_enter(state) ||
           shell("frameshave demo --files . && printf PATCHEOF >none.ips && echo '#C..C' >map.txt").status;
}

static void a_replaced_file_is_kept(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        write_text("out.svg", "my own notes");
        assert_says(0, "kept as out.old.svg", "frameshave %s out.svg", writers[i]);
        assert_string_equal(read_bytes("out.old.svg").data, "my own notes");
        // The same result again leaves no copy.
        assert_int_equal(shell("rm out.old.svg && frameshave %s out.svg && ! ls out.old*", writers[i]).status,
                         0);
    }
}

static void an_input_is_not_replaced(void **state) {
    (void)state;
    write_text("in.svg", "lives = 24\n");
    assert_says(2, "would replace", "frameshave disasm demo.nes --symbols in.svg -o in.svg");
    assert_says(2, "would replace", "frameshave xref demo.nes 24 --symbols in.svg --cdl-out in.svg");
    assert_says(2, "would replace", "frameshave ram demo.nes --symbols in.svg --plot ./in.svg");
    assert_says(2, "would replace", "frameshave rng identify --log in.svg -o in.svg");
    assert_says(2, "would replace", "frameshave pack plan map.txt --budget 1 --picture map.txt");
    assert_string_equal(read_bytes("in.svg").data, "lives = 24\n");
}

static void a_full_disk_is_an_error(void **state) {
    (void)state;
    static const char *const printers[] = {
        "disasm demo.nes",
        "xref demo.nes 24",
        "trace demo.nes",
        "ram demo.nes --watch 24 --csv",
        "sweep gate.nes --call '$C13F' --set '$502=0..9' --csv",
        "password list bubble-bobble",
        "rng draw prince-of-persia 1 --count 100000",
        "rng find prince-of-persia start-up version=1.4 want='slot == 0'",
        "timer prince-of-persia",
        "patch where demo.nes",
    };
    assert_int_equal(shell("ln -s /dev/full full.svg").status, 0);
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        assert_says(2, "No space left", "frameshave %s full.svg", writers[i]);
    }
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        assert_says(2, "standard output: No space left", "frameshave %s >full.svg", printers[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replaced_file_is_kept),
        cmocka_unit_test(an_input_is_not_replaced),
        cmocka_unit_test(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
