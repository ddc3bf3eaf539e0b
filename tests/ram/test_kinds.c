// Numbers that are not plain bytes of RAM, and the jobs of `ram` besides a search.
#include "ram/cartridge.h"
#include "support/expect.h"
#include "support/support.h"

#define NOTES "frameshave ram notes.nes "

static int set_up(void **state) {
    const int failed = scratch_enter(state) || shell("frameshave demo --files .").status;
    build_notes();
    return failed;
}

static const char *field(const char *name, const char *line) {
    return json_as_cell(json_object_get(shell_json("%s --json", line), name));
}

static int clock_at(int frame) {
    return (int)json_integer_value(json_array_get(
        json_object_get(
            shell_json("frameshave play notes.nes --frames %d --watch 'u8[$10]' --json", frame + 1), "watch"),
        0));
}

static void decimal_numbers_are_found_and_read(void **state) {
    (void)state;
    const int score = 7 * clock_at(180);
    const char *filters = format_text("--filter '20..170: delta == 7' --filter '180: new == %d'", score);
    assert_string_equal(field("addresses", format_text(NOTES "--type bcd2be %s", filters)), "32");
    assert_string_equal(field("addresses", format_text(NOTES "--type DIGITS4le %s --saved d.json", filters)),
                        "40,48");
    assert_string_equal(field("values", NOTES "--saved d.json"), format_text("%d,%d", score, score));
    assert_string_equal(
        field("watch", "frameshave play notes.nes --frames 181 --watch 'bcd2be[$20]' --watch 'digits4[$28]' "
                       "--watch 'bcd1[$C000]'"),
        format_text("%d,%d,2", score, score));
    assert_stderr(2, "bcd1 to bcd4", NOTES "--type bcd5 --filter 0:true");
}

static void a_value_is_followed_between_slots(void **state) {
    (void)state;
    const int first = 20 - clock_at(20);
    const char *filters =
        format_text("--filter '%d: new == 191' --filter '%d: delta == -16' --filter '%d: delta == -8'",
                    first + 9, first + 25, first + 33);
    assert_int_equal(shell(NOTES "%s", filters).status, 1);
    const json_t *found = shell_json(NOTES "%s --slots 4 --stride 16 --json", filters);
    assert_int_equal(json_array_size(json_object_get(found, "slots")), 1);
    assert_string_equal(json_as_cell(json_array_get(json_object_get(found, "slots"), 0)), "786,818,770");
    assert_says(0, "175 in $0332", NOTES "%s --slots 4 --stride 16", filters);
    assert_int_equal(shell(NOTES "%s --slots 3 --stride 16", filters).status, 1);
    assert_stderr(2, "one frame", NOTES "--slots 4 --filter '1..2: true'");
}

static void video_memory_is_searched_only_when_named(void **state) {
    (void)state;
    const char *filter = "--filter '10..40: new == u8[$10]'";
    assert_string_equal(field("addresses", format_text(NOTES "%s", filter)), "16");
    assert_string_equal(
        field("addresses", format_text(NOTES "%s --in oam --in palette --in nametables", filter)),
        format_text("%d,%d,%d", 0x12042, 0x13F01, 0x14005));
    assert_string_equal(
        field("watch", "frameshave play notes.nes --frames 30 --watch 'u8[$14005] == u8[$10]'"), "1");
    assert_says(2, "not video memory", NOTES "%s --in oam --wch a.wch", filter);
}

static void rare_changes_agree_with_the_ram_of_every_frame(void **state) {
    (void)state;
    enum { FROM = 10, MOST = 3, SIZE = 2048 };
    shell("frameshave play demo.nes demo.fm2 --ram-out all.ram");
    const Buffer ram = read_bytes("all.ram");
    const json_t *bytes = json_object_get(
        shell_json("frameshave ram demo.nes demo.fm2 --rare %d --from %d --json", MOST, FROM), "bytes");
    size_t expected = 0;
    for (size_t address = 0; address < SIZE; address++) {
        size_t changes = 0;
        for (size_t at = (size_t)(FROM + 1) * SIZE + address; at < ram.size; at += SIZE) {
            changes += ram.data[at] != ram.data[at - SIZE];
        }
        expected += changes > 0 && changes <= MOST;
    }
    assert_int_equal(json_array_size(bytes), expected);
    assert_says(0, "$0018  gems  0, 1 at 79, 2 at 345, 3 at 394\n",
                "frameshave ram demo.nes demo.fm2 --rare 3 --symbols demo.labels");
}

static void memory_and_banks_are_dumped(void **state) {
    (void)state;
    assert_string_equal(field("bytes", "frameshave ram demo.nes demo.fm2 --dump '$18' --frame 100"), "1");
    assert_says(0, "$D000  86 80 8C 84 24 8E 95 84  91                       ....$....\n",
                NOTES "--dump '0:$D000-$D008'");
    assert_stderr(2, "the bank", NOTES "--dump '1:$D000'");
    assert_stderr(2, "--frame needs --dump", NOTES "--frame 3");
    assert_stderr(2, "one at a time", NOTES "--dump 0 --rare 3");
}

static void the_rom_is_searched(void **state) {
    (void)state;
    assert_string_equal(shell(NOTES "--find '8? 84 ?? 8e'").out, " 0:$D002  file offset 0x1012\n");
    assert_string_equal(shell(NOTES "--find 123456").out, "CHR $1FFD  file offset 0x600D\n");
    assert_int_equal(shell(NOTES "--find '12 34 56 00'").status, 1);
    assert_string_equal(shell(NOTES "--find-text 'Game over'").out,
                        " 0:$D000  file offset 0x1010, where A is $80\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimal_numbers_are_found_and_read),
        cmocka_unit_test(a_value_is_followed_between_slots),
        cmocka_unit_test(video_memory_is_searched_only_when_named),
        cmocka_unit_test(rare_changes_agree_with_the_ram_of_every_frame),
        cmocka_unit_test(memory_and_banks_are_dumped),
        cmocka_unit_test(the_rom_is_searched),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
