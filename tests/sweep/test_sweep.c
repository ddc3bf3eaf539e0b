#include <string.h>

#include "support/expect.h"
#include "support/support.h"

#define GATE "frameshave sweep gate.nes --symbols gate.labels --call check_password "
#define OWN "frameshave sweep own.nes "

static int set_up(void **state) {
    static const uint8_t rom[16 + 0x4000] = {'N',
                                             'E',
                                             'S',
                                             0x1A,
                                             1,
                                             [16] = 0xE6,
                                             0x12,
                                             0x4C,
                                             0x02,
                                             0xC0, // $C000: INC $12; JMP *
                                             [16 + 0x10] = 0x18,
                                             0x65,
                                             0x10,
                                             0xE6,
                                             0x10,
                                             0x60, // $C010: CLC; ADC $10; INC $10; RTS
                                             [16 + 0x20] = 0xC9,
                                             0x05,
                                             0x90,
                                             0xFE,
                                             0xF0,
                                             0x01,
                                             0x60,
                                             0x02, // $C020: loops if A < 5, jams if A = 5
                                             [16 + 0x30] = 0xCA,
                                             0xD0,
                                             0xFD,
                                             0x60, // $C030: DEX; BNE *-1; RTS
                                             [16 + 0x3FFD] = 0xC0};
    const int failed = scratch_enter(state);
    write_bytes("own.nes", rom, sizeof rom);
    return failed || shell("frameshave demo --files .").status;
}

static void refuse(const char *options, const char *message) {
    assert_stderr(2, message, format_text(OWN "%s", options));
}

static void it_finds_the_published_passwords_on_any_lanes(void **state) {
    (void)state;
    static const char *const ways[] = {"--lanes 1 --threads 1", "--lanes 16 --threads 3", "--lanes 32",
                                       "--lanes 64"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const Outcome outcome =
            shell(GATE "--set '$0502-$0506=0..9' --keep carry --alphabet BAIFJCGEDH %s > list%zu && "
                       "cmp list0 list%zu && LC_ALL=C sort list0 | sha256sum",
                  ways[i], i, i);
        assert_contains(outcome.out, "68acc7687f7b04df04ebfd49a7f292398420dc41db8c7db118854c59efbbc8ef");
        assert_contains(outcome.err, "kept 2868 of 100000");
    }
    assert_contains(
        shell(GATE "--set 'password..password+4=0..9' --keep 'carry and level == 77' --alphabet BAIFJCGEDH "
                   "--show super --show extra --csv")
            .out,
        "\nJIAIJ,0,3\n");
}

static void the_cartridge_accepts_what_the_sweep_lists(void **state) {
    (void)state;
    // BBAAB: Right, Right, Up, Right, Up, Start.
    shell("{ head -n $(grep -c -v '^|' demo.fm2) demo.fm2 | grep -v -i checksum; for pad in $(seq 9 | sed "
          "'s/.*/......../') "
          "R....... R....... ...U.... R....... ...U.... ....T...; do echo \"|0|$pad|||\"; echo "
          "'|0|........|||'; done; } > typed.fm2");
    assert_string_equal(
        shell("frameshave ram gate.nes typed.fm2 --symbols gate.labels --watch level --from 29 --csv").out,
        "frame,level\n29,1\n");
    assert_string_equal(shell(GATE "typed.fm2 --set '$0506=0..9' --keep carry --show level").out,
                        "$0506=0  level=1\n");
}

static void registers_and_memory_go_in_and_out(void **state) {
    (void)state;
    const json_t *result = shell_json(
        OWN
        "--json --call '$C010' --set a=0..255 --set '$10=-128..127' --keep 'carry and zero == 0' --list 1");
    // The carry needs A + $10 > 255, and INC clears the zero flag unless $10 was 255.
    assert_int_equal(json_field(result, "kept"), 255 * 256 / 2 - 255);
    assert_int_equal(json_array_size(json_object_get(result, "results")), 1);
    assert_string_equal(
        shell(OWN "--call '$C010' --set A=1,7..8 --set 'u16be[$0F]=$0102' --keep 'A ~= 9' --show A "
                  "--show 'start(u8[16])' --show 'u16[15]' --csv")
            .out,
        "A,u16be[$0F],A,start(u8[16]),u16[15]\n1,258,3,2,769\n8,258,10,2,769\n");
}

static void it_starts_from_power_on_or_a_frame(void **state) {
    (void)state;
    const json_t *cold = shell_json(OWN "--json --call '$C010' --emulator fceux --keep 'u8[$12] == 0'");
    const json_t *warm =
        shell_json(OWN "--json --call '$C010' --emulator fceux --keep 'u8[$12] == 1' --frame 3");
    assert_true(json_field(cold, "tried") == 1 && json_field(warm, "kept") == 1);
}

static void calls_that_do_not_return_are_counted(void **state) {
    (void)state;
    const json_t *result = shell_json(OWN "--json --call '$C020' --set A=0..99");
    assert_true(json_field(result, "stopped") == 6 && json_field(result, "kept") == 94);
    // X rounds take 5X - 1 cycles, and the RTS 6.
    assert_int_equal(json_field(shell_json(OWN "--json --call '$C030' --set X=1..200 --cycles 505"), "kept"),
                     100);
    const Outcome none = shell(OWN "--call '$C000' --set A=0..3");
    assert_int_equal(none.status, 1);
    assert_contains(none.err, "4 calls did not return");
}

static void mistakes_are_named(void **state) {
    (void)state;
    refuse("--set 1=1", "--call");
    refuse("--call C010", "begins with $");
    refuse("--call '$4000'", "no ROM or RAM");
    refuse("--call '$C010' --set =0..9", "single quotes");
    refuse("--call '$C010' --set '$8000=1'", "not in this game's RAM");
    refuse("--call '$C010' --set 16=0..256", "out of range");
    refuse("--call '$C010' --set 16=0-9", "LOW..HIGH");
    refuse("--call '$C010' --set 16=9..0", "ends before it begins");
    refuse("--call '$C010' --set 16=1 --set 'u16[15]=1'", "already set");
    refuse("--call '$C010' --set 0-5=0..255", "more than 2^40");
    refuse("--call '$C010' --set 0-99=1", "at most 64");
    refuse("--call '$C010' --set 0=0..9 --alphabet AB", "2 letters");
    refuse("--call 0xC000 --set 0=0..2 --alphabet \xC3\xA9z", "only ASCII");
    refuse("--call '$C010' --keep 'A = 1'", "--keep: ");
}

static void a_u32_is_never_negative(void **state) {
    (void)state;
    assert_string_equal(shell(OWN "--call '$C030' --set 'u32[$20]=5,$80000000' --keep 'u32[$20] > 9' "
                                  "--show 'u32[$20]' --csv | tail -n +2")
                            .out,
                        "2147483648,2147483648\n");
}

static void fixed_letters_are_part_of_the_word(void **state) {
    (void)state;
    const char *whole =
        shell(GATE "--set '$0502-$0506=0..9' --keep carry --alphabet BAIFJCGEDH | grep '^F.[BAI].J'").out;
    assert_true(strlen(whole) > 5);
    assert_string_equal(
        shell(GATE "--set '$0506=4' --set '$0503=0..9' --set '$0504=0..2' --set X=1 --set '$0505=0..9' "
                   "--set '$0502=3' --set '$0700=1' --keep carry --alphabet BAIFJCGEDH")
            .out,
        whole);
    assert_string_equal(
        shell(OWN "--call '$C030' --set '$22=$41..$42' --set '$21=$42' --set '$20=$41..$42' --alphabet AB")
            .out,
        "ABA\nABB\nBBA\nBBB\n");
}

static void a_call_can_stop_at_an_address(void **state) {
    (void)state;
    // A of 5 comes to $C027 and a greater one to $C026. The others never leave the loop at $C022.
    assert_string_equal(shell(OWN "--call '$C020' --set A=5..7 --stop '0:$C027'").out, "A=5\n");
    assert_string_equal(
        shell(OWN "--call '$C020' --set A=4..6 --stop '$C027' --stop '$C026' --show pc --show carry --csv")
            .out,
        "A,pc,carry\n5,49191,1\n6,49190,1\n");
    refuse("--call '$C020' --stop '$0300'", "only in ROM");
}

static void a_routine_is_called_in_its_bank(void **state) {
    (void)state;
    assert_int_equal(
        shell("cp " SOURCE_DIR "/tests/code/banked.s . && cl65 -t none -o banked.nes banked.s").status, 0);
    assert_says(0, "A=17\n", "frameshave sweep banked.nes --call ' 1:$8000' --show A");
    assert_says(0, "A=34\n", "frameshave sweep banked.nes --call '2:$8000' --show A");
    assert_says(2, "the bank", "frameshave sweep banked.nes --call '4:$8000'");
    assert_says(2, "fixed bank, 3", "frameshave sweep banked.nes --call '1:$C000'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_published_passwords_on_any_lanes),
        cmocka_unit_test(the_cartridge_accepts_what_the_sweep_lists),
        cmocka_unit_test(registers_and_memory_go_in_and_out),
        cmocka_unit_test(it_starts_from_power_on_or_a_frame),
        cmocka_unit_test(calls_that_do_not_return_are_counted),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_u32_is_never_negative),
        cmocka_unit_test(fixed_letters_are_part_of_the_word),
        cmocka_unit_test(a_call_can_stop_at_an_address),
        cmocka_unit_test(a_routine_is_called_in_its_bank),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
