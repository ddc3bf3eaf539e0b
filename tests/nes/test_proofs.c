// A proof must tell apart states that differ only outside memory. Each game here is won by holding A for four
// frames, which it counts in such a place, or by waiting for 40.
#include "nes/cartridge.h"

static const char *const GAME =
    "reset: ldy #0\n sty $10\n sty $11\n sty $12\n lda #$80\n sta $2000\n: jmp :-\n"
    "strobe: lda #1\n sta $4016\n lsr\n sta $4016\n rts\n"
    "nmi: inc $11\n lda $11\n cmp #40\n beq win\n jsr count\n bne leave\n"
    "win: inc $10\n"
    "leave: lda #0\n rti\n"
    "count: ";

// `count` returns with Z set to win.
static void check_proof(const char *count, const char *output, Emulator emulator) {
    Rom rom = cartridge_assemble((Board){.mapper = 2, .prg_size = 0x20000}, format_text("%s%s", GAME, count));
    write_bytes("game.nes", rom.file.data, rom.file.size);
    Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = emulator}, 1);
    int64_t frames = 0;
    do {
        run_frames(machine, PAD_A, 1);
    } while (++frames < 20 && machine_read(machine, 0, 0x10) != 1);
    assert_in_range(frames, 4, 8);
    machine_close(machine);
    rom_free(&rom);

    write_text("game.lua", "return { rom = 'game.nes', inputs = { '', 'A', 'B' }, goal = 'u8[$10] == 1', "
                           "strategy = 'exhaustive' }");
    const json_t *result = shell_json("frameshave search game.lua --threads 1 --json -o %s", output);
    assert_true(json_field(result, "shortest"));
    assert_int_equal(json_field(result, "frames"), frames);
}

static void a_cursor_in_a_register_is_in_the_key(void **state) {
    (void)state;
    check_proof("jsr strobe\n lda $4016\n lsr\n bcc :+\n iny\n: cpy #4\n rts", "register.fm2",
                EMULATOR_FCEUX);
}

// It reads the buttons that it latched a frame ago. FCEUX has no latch.
static void a_pad_latch_is_in_the_key(void **state) {
    (void)state;
    check_proof("lda $4016\n lsr\n bcc :+\n inc $12\n: jsr strobe\n lda $12\n cmp #4\n rts", "latch.bk2",
                EMULATOR_NESHAWK);
}

static void a_bank_is_in_the_key(void **state) {
    (void)state;
    check_proof("jsr strobe\n lda $4016\n lsr\n bcc :+\n lda $8000\n lsr\n adc #1\n sta $8000\n"
                ": lda $8000\n cmp #8\n rts",
                "bank.fm2", EMULATOR_FCEUX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_in_a_register_is_in_the_key),
        cmocka_unit_test(a_pad_latch_is_in_the_key),
        cmocka_unit_test(a_bank_is_in_the_key),
    };
    return RUN_TESTS(tests);
}
