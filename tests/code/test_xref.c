
#include "base/random.h"
#include "code/cartridges.h"
#include "workbench/code/xref.h"

static const json_t *xref(const char *arguments) {
    return shell_json("frameshave xref banked.nes --json %s", arguments);
}

static void the_code_shows_direct_indexed_and_mirrored_uses(void **state) {
    (void)state;
    build_banked();
    const json_t *result = xref("'$0502-$0506'");
    assert_string_equal(
        fields_of(result, "refs", "bank address kind way index"),
        "3 D002 write direct -; 3 D00A read direct -; 3 D007 modify indexed 2; 3 D013 read indexed FF");
    assert_string_equal(fields_of(result, "guesses", "bank address kind"), "2 9006 write");
    assert_string_equal(fields_of(xref("0x502..0x506 --kind write --reach 1"), "refs", "address"), "D002");
    assert_string_equal(fields_of(xref("17 --kind read"), "refs", "address way index"),
                        "D020 pointer -; D022 indexed 12");
    assert_string_equal(fields_of(xref("PPUCTRL"), "refs", "text"), "sta PPUCTRL");
    assert_string_equal(fields_of(xref("'$8000'"), "jumps", "kind text"), "call jsr $8000; call jsr $8000");
    assert_contains(shell("frameshave xref banked.nes '$0502'").out, "and 1 with an index above 31");
}

static void a_replay_shows_frames_banks_and_values(void **state) {
    (void)state;
    build_banked();
    const json_t *result = xref("'$0502-$0506' --frames 3 --emulator fceux");
    assert_string_equal(
        fields_of(result, "events", "frame bank address kind target value"),
        "0 3 D002 write 502 7; 0 3 D007 modify 504 0; 0 3 D00A read D06 FF; 0 3 D020 write 505 5");
    assert_string_equal(fields_of(result, "refs", "address way count"),
                        "D002 direct 1; D007 indexed 1; D00A direct 1; D020 indirect 1; D013 indexed 0");
    assert_string_equal(fields_of(xref("'$60-$61' --frames 1"), "events", "bank address value"),
                        "1 8002 11; 2 8002 22");
    assert_string_equal(fields_of(xref("'$60-$61' --frames 1 --when 'value == $22'"), "refs", "bank"), "2");
    assert_string_equal(fields_of(xref("'$8000' --frames 1"), "events", "kind target value"),
                        "call 8000 -; call 8000 -");
    assert_string_equal(fields_of(xref("'1:$8000' --frames 1"), "events", "address"), "C008");
    assert_string_equal(fields_of(xref("'2:$8000' --frames 1"), "jumps", "count"), "1");
    // An interrupt's pushes belong to no instruction.
    assert_int_equal(json_field(xref("'$1FD-$1FF' --frames 9 --from 4 --kind write"), "event_count"), 0);
    assert_int_equal(json_field(xref("'$1FD-$1FF' --frames 9 --from 4 --kind read --limit 1"), "event_count"),
                     5 * 3);
}

static void every_pass_of_a_wait_loop_counts(void **state) {
    (void)state;
    build_banked();
    const json_t *traced =
        shell_json("frameshave trace banked.nes --json --frames 4 --limit 0 --when 'address == $6F'");
    assert_true(json_field(traced, "count") > 5000);
    assert_int_equal(json_field(xref("'$6F' --frames 4"), "event_count"), json_field(traced, "count"));
}

// With --before, every pass is run.
static void skipping_waits_hides_no_step_from_a_trace(void **state) {
    (void)state;
    build_banked();
    shell("frameshave demo --files .");
    static const char *const traces[] = {
        "banked.nes --when 'address == $6F and value == 77'",
        "banked.nes --when 'u8[$6F] == 200'",
        "banked.nes --when 'opcode == $D0 and frame == 7'",
        "banked.nes --start 'frame == 5 and opcode == $D0' --when 'address == $6F' --stop 'frame == 6'",
        "demo.nes --when 'address == $2002 and value & $80'",
        "demo.nes --when 'address == $10 and a > 0'",
        "demo.nes --when 'opcode & $1F == $10 and p & 2 and frame == 8'"};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const json_t *skipping = shell_json("frameshave trace %s --json --frames 9 --limit 0", traces[i]);
        const json_t *whole = shell_json("frameshave trace %s --json --frames 9 --limit 0 -B 1", traces[i]);
        assert_true(json_field(whole, "count") > 0);
        assert_int_equal(json_field(skipping, "count"), json_field(whole, "count"));
    }
}

static void mirrors_agree_with_brute_force(void **state) {
    (void)state;
    Random random = {4};
    for (int round = 0; round < 3000; round++) {
        const uint16_t first = (uint16_t)random_below(&random, 0x4100);
        const XrefQuery query = {first, (uint16_t)(first + random_below(&random, round % 2 ? 4 : 0x900)),
                                 .reach = 0};
        const uint32_t address = random_below(&random, 0x4100);
        bool covered = false;
        for (uint32_t other = query.first; other <= query.last; other++) {
            const uint32_t period = address < 0x2000 ? 0x800 : address < 0x4000 ? 8 : 0x10000;
            covered |= other / 0x2000 == address / 0x2000 && other % period == address % period;
        }
        assert_int_equal(xref_covers(&query, address), covered);
    }
}

static void fceux_sees_the_same_writes(void **state) {
    (void)state;
    write_text("writes.lua",
               "local out = io.open('writes', 'w')\n"
               "memory.registerwrite(0x11, function(address, size, value)\n"
               "  local frame = emu.framecount() - 1\n"
               "  if frame >= 10 and frame < 300 then out:write(string.format('%X %X; ', frame, value)) end\n"
               "end)\n"
               "emu.speedmode('nothrottle')\n"
               "while emu.framecount() < 300 do emu.frameadvance() end\n"
               "out:close(); emu.exit()\n");
    shell("frameshave demo --files . && mkdir .fceux && printf 'SDL.VideoDriver = 1\\nSDL.OpenGL = "
          "0\\nSDL.Sound = 0\\n' >.fceux/fceux.cfg && "
          "HOME=$PWD XDG_RUNTIME_DIR=$PWD QT_QPA_PLATFORM=offscreen SDL_VIDEODRIVER=dummy "
          "SDL_AUDIODRIVER=dummy "
          "timeout 60 fceux --playmov demo.fm2 --loadlua writes.lua demo.nes");
    const json_t *result =
        shell_json("frameshave xref demo.nes '$11' demo.fm2 --kind write --from 10 --frames 300 --json");
    assert_true(json_field(result, "event_count") > 200);
    assert_string_equal(format_text("%s; ", fields_of(result, "events", "frame value")),
                        read_bytes("writes").data);
}

static void a_trace_shows_registers_and_accesses(void **state) {
    (void)state;
    build_banked();
    assert_string_equal(
        shell("frameshave trace banked.nes --emulator fceux --start 'pc == $D000' --stop "
              "'opcode == $FE' --when 'a == 7' ")
            .out,
        "      0   3:$D002  sta $0502                A:07 X:02 Y:04 P:24 S:FD  $0502 <- $07\n"
        "      0   3:$D005  ldx #$04                 A:07 X:02 Y:04 P:24 S:FD\n"
        "      0   3:$D007  inc $0500,x              A:07 X:04 Y:04 P:24 S:FD  $0504 <- $00\n");
    const json_t *around =
        shell_json("frameshave trace banked.nes --json --when 'bank < 3 and write' -B 2 -A 1 --limit 2");
    assert_string_equal(
        fields_of(around, "steps", "bank text"),
        "3 jsr $8000; 1 lda #$11; 1 sta $60; 1 rts; 3 jsr $8000; 2 lda #$22; 2 sta $61; 2 rts");
}

static void conditions_see_memory_as_the_instruction_left_it(void **state) {
    (void)state;
    build_banked();
    write_text("game.nes.ram.nl", "$0020#clock#\n");
    static const char *const conditions[] = {"clock == 3", "u8[$20 + x - x * (pc > 0)] == 3",
                                             "sum(i = 0, 11, u8[$20 + i]) == 3 + 4 * 255"};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        const json_t *result = shell_json("frameshave trace banked.nes --json --emulator fceux --symbols "
                                          "game.nes.ram.nl --limit 1 --when '%s'",
                                          conditions[i]);
        assert_string_equal(fields_of(result, "steps", "frame text value"), "4 inc clock 3");
    }
    const Outcome never = shell("frameshave trace banked.nes --frames 5 --when 'pc == 5' --json");
    assert_int_equal(never.status, 1);
    assert_string_equal(never.out, "{\"steps\": [], \"count\": 0, \"limited\": false}\n");
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"xref banked.nes run.fm2 0x10", "the address comes before the movie"},
        {"xref banked.nes 0x10000", "beyond $FFFF"},
        {"xref banked.nes 5 --kind poke", "not one of"},
        {"xref banked.nes 5 --when 1", "need a movie"},
        {"xref banked.nes lives", "lives"},
        {"trace banked.nes --when 'pc =='", "--when"},
        {"trace banked.nes --frames 5 --from 5", "--from"},
        {"trace banked.nes -B 100001", "--before"},
    };
    build_banked();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = shell("frameshave %s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
}

static void a_trace_sees_every_access_that_xref_lists(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    static const char *const cases[][2] = {{"'$1FC' --kind write", "address == $1FC and write"},
                                           {"'$1FD' --kind write", "address == $1FD and write"},
                                           {"'$1FD' --kind read", "address == $1FD and not write"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *listed = shell_json("frameshave xref demo.nes %s --frames 20 --json", cases[i][0]);
        const json_t *traced =
            shell_json("frameshave trace demo.nes --frames 20 --json --when '%s'", cases[i][1]);
        assert_true(json_field(listed, "event_count") > 0);
        assert_string_equal(fields_of(traced, "steps", "frame pc address value"),
                            fields_of(listed, "events", "frame address target value"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_code_shows_direct_indexed_and_mirrored_uses),
        cmocka_unit_test(a_replay_shows_frames_banks_and_values),
        cmocka_unit_test(every_pass_of_a_wait_loop_counts),
        cmocka_unit_test(skipping_waits_hides_no_step_from_a_trace),
        cmocka_unit_test(mirrors_agree_with_brute_force),
        cmocka_unit_test(fceux_sees_the_same_writes),
        cmocka_unit_test(a_trace_shows_registers_and_accesses),
        cmocka_unit_test(conditions_see_memory_as_the_instruction_left_it),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(a_trace_sees_every_access_that_xref_lists),
    };
    return RUN_TESTS(tests);
}
