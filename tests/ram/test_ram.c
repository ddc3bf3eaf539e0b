#include <string.h>

#include "base/random.h"
#include "expr/type.h"
#include "support/expect.h"
#include "support/support.h"

#define RAM "frameshave ram demo.nes demo.fm2 "
enum { RAM_SIZE = 2048, DEMO_FRAMES = 667 };

static int set_up(void **state) {
    return scratch_enter(state) ||
           shell("frameshave demo --files . && frameshave play demo.nes demo.fm2 --ram-out all.ram").status;
}

static const char *addresses_of(const json_t *result) {
    const json_t *list = json_object_get(result, "addresses");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(list); i++) {
        text = format_text("%s %X", text, (unsigned)json_integer_value(json_array_get(list, i)));
    }
    return text;
}

static void expect_found(const char *options, const char *addresses) {
    assert_string_equal(addresses_of(shell_json(RAM "--json %s", options)), addresses);
}

static void refuse(const char *options, const char *message) {
    assert_stderr(2, message, format_text(RAM "%s", options));
}

// Written apart from the product's own decoding.
static int64_t value_at(const Buffer *ram, ExprType type, size_t frame, size_t address) {
    int64_t value = 0;
    for (size_t i = 0; i < type.size; i++) {
        value += (int64_t)ram->data[frame * RAM_SIZE + address + i]
                 << 8 * (type.big_endian ? type.size - 1 - i : i);
    }
    const int64_t span = (int64_t)1 << 8 * type.size;
    return type.is_signed && value >= span / 2 ? value - span : value;
}

static void filters_agree_with_brute_force(void **state) {
    (void)state;
    const Buffer ram = read_bytes("all.ram");
    Random random = {1};
    for (size_t round = 0; round < 16; round++) {
        const ExprType type = {(uint8_t)(round / 4 + 1), round & 1, round & 2, 0};
        // In any order of frames.
        const size_t a = 9 + random_below(&random, DEMO_FRAMES - 20);
        const size_t b = 9 + random_below(&random, DEMO_FRAMES - 20);
        const char *expected = "";
        for (size_t at = 0; at + type.size <= RAM_SIZE; at++) {
            bool steady = true;
            for (size_t frame = b + 1; frame <= b + 5; frame++) {
                steady &= value_at(&ram, type, frame, at) >= value_at(&ram, type, frame - 1, at);
            }
            if (value_at(&ram, type, b, at) < value_at(&ram, type, a, at) && steady) {
                expected = format_text("%s %zX", expected, at);
            }
        }
        const Outcome outcome = shell(
            RAM "--json --type %s --filter '%zu:' --filter '%zu: new < old' --filter '%zu..%zu: new >= old'",
            expr_type_name(type), a, b, b + 1, b + 5);
        json_t *result = json_loads(outcome.out, 0, NULL);
        assert_string_equal(addresses_of(result), expected);
        assert_int_equal(outcome.status, expected[0] == '\0');
        json_decref(result);
    }
}

static void changes_are_counted_once_a_frame(void **state) {
    (void)state;
    const Buffer ram = read_bytes("all.ram");
    const ExprType type = {.size = 2};
    for (size_t at = 0x1D; at <= 0x20; at++) {
        // FCEUX powers on with four bytes of 00 and four of FF.
        int64_t before = (at & 4 ? 0xFF : 0) + ((at + 1) & 4 ? 0xFF00 : 0);
        size_t changes = 0;
        for (size_t frame = 0; frame < DEMO_FRAMES; before = value_at(&ram, type, frame++, at)) {
            changes += value_at(&ram, type, frame, at) != before;
        }
        expect_found(format_text("--type u16 --in %zu --filter 'end: changes == %zu'", at, changes),
                     format_text(" %zX", at));
    }
}

// $1E is the low byte of a clock, so it passes 127, -128, 255 and 0.
static void signs_and_wrapping(void **state) {
    (void)state;
    const Buffer ram = read_bytes("all.ram");
    const size_t top = 100 + 127 - ram.data[100 * RAM_SIZE + 0x1E];
    expect_found(
        format_text("--in 30 --type s8 --filter '%zu: new == 127' --filter '%zu: new == -128 and delta == 1'",
                    top, top + 1),
        " 1E");
    expect_found(
        format_text("--in 30 --filter '%zu: new == 255' --filter '%zu: new - old == -255 and delta == 1'",
                    top + 128, top + 129),
        " 1E");
    assert_int_equal(shell(RAM "--in 30 --filter '100:' --filter '101: delta == -1'").status, 1);
    expect_found("--type u16 --aligned --filter '10..600: delta == 1'", " 1E");
}

static void a_saved_search_narrows_and_undoes(void **state) {
    (void)state;
    shell_json(RAM "--json --saved s.json --filter '50: new == 0' --filter '100: new == 1'");
    const Outcome none = shell(RAM "--saved s.json --filter 'end: new == 99'");
    assert_int_equal(none.status, 1);
    assert_contains(none.err, "no address passes filter 3; take the last filter back with --undo");
    assert_int_equal(shell(RAM "--saved s.json").status, 1);
    expect_found("--saved s.json --undo --filter '400: new == 3'", " 18");
    assert_int_equal(shell(RAM "--saved s.json --type u16").status, 1);
    expect_found("--saved s.json --type s8", " 18");

    const Buffer before = read_bytes("s.json");
    refuse("--saved s.json --undo --filter '1: neww'", "did you mean 'new'?");
    assert_string_equal(read_bytes("s.json").data, before.data);
    assert_contains(shell("frameshave ram demo.nes --saved s.json").err, "other inputs");
    write_text("edited.json", "{\"frameshave_ram_search\": 1,\n}");
    refuse("--saved edited.json", "line 2: the saved search is damaged");
    refuse("--filter '10-20: new == 1'", "written FIRST..LAST");
    refuse("--watch 1 --wch-for fceux", "--wch-for needs --wch");
    write_text("notes.json", "{}");
    refuse("--saved notes.json --filter '1:'", "not a saved RAM search");
}

static void version_1_of_a_saved_search_opens(void **state) {
    (void)state;
    write_text("v1.json",
               "{\"frameshave_ram_search\": 1, \"type\": \"u16\", \"aligned\": true, \"in\": [\"$10-$2F\"],"
               "\"filters\": [\"10..600: delta == 1\"], \"frames\": 601, \"played\": 1}");
    expect_found("--saved v1.json", " 1E");
    write_text("v2.json", "{\"frameshave_ram_search\": 2}");
    refuse("--saved v2.json", "newer");
}

static void watches_come_as_table_csv_and_plot(void **state) {
    (void)state;
    assert_string_equal(
        shell(RAM "--symbols demo.labels --watch gems --watch 'm=$1A' --changes --from 9").out,
        "frame  gems  m\n    9     0  0\n   79     1  0\n  345     2  0\n  394     3  0\n  666     3  2\n");
    assert_string_equal(
        shell(RAM "--watch '-min(u8[16], frame)' --watch 'u8[17]' --from 200 --to 200 --csv --hex").out,
        "frame,\"'-min(u8[16], frame)\",u8[17]\n200,-$6A,$B0\n");
    const json_t *watches = json_object_get(shell_json(RAM "--json --watch 'u32[4]' --to 0"), "watches");
    assert_int_equal(
        json_integer_value(json_array_get(json_object_get(json_array_get(watches, 0), "values"), 0)),
        UINT32_MAX);
    assert_int_equal(shell(RAM "--watch 'u8[24] < 2' --plot p.svg").status, 0);
    const char *svg = (const char *)read_bytes("p.svg").data;
    assert_contains(svg, "u8[24] &#60; 2");
    assert_contains(svg, "M90 30.0H586.6V120.0H1050"); // it falls at frame 345 of 667
}

static void what_is_found_becomes_a_watch_list(void **state) {
    (void)state;
    shell_json(RAM "--json --symbols demo.labels --filter '50: new == 0' --filter '100: new == 1' --filter "
                   "'400: new == 3' --wch f.wch");
    assert_string_equal(read_bytes("f.wch").data, "\n1\n00000\t0018\tb\tu\t0\tgems\n");
    assert_string_equal(shell(RAM "--symbols f.wch --from 666 --csv").out, "frame,gems\n666,3\n");
    refuse("--symbols f.wch --wch f.wch", "would replace");
}

static void cartridge_ram_is_searched_once_it_is_used(void **state) {
    (void)state;
    assert_int_equal(json_array_size(json_object_get(shell_json(RAM "--json --filter 9:"), "addresses")),
                     RAM_SIZE);
    // At $C000: INC $6001; JMP $C003.
    uint8_t rom[16 + 0x4000] = {
        'N', 'E', 'S', 0x1A, 1, 0, 2, [16] = 0xEE, 0x01, 0x60, 0x4C, 0x03, 0xC0, [16 + 0x3FFD] = 0xC0};
    write_bytes("battery.nes", rom, sizeof rom);
    assert_string_equal(
        addresses_of(shell_json("frameshave ram battery.nes --json --filter '3: changes == 1'")), " 6001");
    assert_int_equal(shell("frameshave ram battery.nes --in ram --filter '3: changes == 1'").status, 1);
}

static void a_libretro_core_is_searched_alike(void **state) {
    (void)state;
    assert_string_equal(
        addresses_of(shell_json("frameshave ram demo.nes --core nestopia --json --type u16 --aligned "
                                "--filter '20..40: delta == 1' --filter '40: new < 40 and address > 15'")),
        " 1E");
}

static void mistakes_are_named(void **state) {
    (void)state;
    refuse("--filter 'new == 3'", "'FRAME: TEST'");
    refuse("--filter '5: new > old'", "no filter before it");
    refuse("--filter '9..5: 1'", "end before they begin");
    refuse("--filter '99999999: 1'", "out of range");
    refuse("--filter 5: --type u12", "--type: 'u12' is not a type");
    refuse("--filter 5: --in '$3000'", "no RAM to search");
    refuse("--filter 5: --in sram", "or name an area, 'RAM' ($0000-$07FF)");
    refuse("--filter 5: --csv", "one at a time");
    refuse("--undo", "no --saved search");
    refuse("--watch 1 --plot p.png", ".svg");
    refuse("", "--filter to search");
}

// At power-on, RAM holds four bytes of $00 and four of $FF in turn.
static void a_u32_is_never_negative(void **state) {
    (void)state;
    expect_found("--type u32 --aligned --in '$700-$70F' --filter '0: new > 100'", " 704 70C");
    expect_found("--type u32 --aligned --in '$700-$70F' --filter '0: new < 3000000000'", " 700 708");
    expect_found("--type s32 --aligned --in '$700-$70F' --filter '0: new < 0'", " 704 70C");
    assert_says(0, "0,4294967294,5", RAM "--to 0 --csv --watch 'u32[4] - 1' --watch 'u32[4] %% 10'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_agree_with_brute_force),
        cmocka_unit_test(changes_are_counted_once_a_frame),
        cmocka_unit_test(signs_and_wrapping),
        cmocka_unit_test(a_saved_search_narrows_and_undoes),
        cmocka_unit_test(version_1_of_a_saved_search_opens),
        cmocka_unit_test(watches_come_as_table_csv_and_plot),
        cmocka_unit_test(what_is_found_becomes_a_watch_list),
        cmocka_unit_test(cartridge_ram_is_searched_once_it_is_used),
        cmocka_unit_test(a_libretro_core_is_searched_alike),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_u32_is_never_negative),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
