// Boards, pads, power-on and frame lengths, on small programs whose right results are known from the specs.
#include "nes/cartridge.h"

static const char *const NMI_COUNTER =
    "reset: lda #0\n sta $10\n sta $11\n lda #$80\n sta $2000\n: jmp :-\n"
    "nmi: inc $10\n lda #1\n sta $4016\n lsr\n sta $4016\n ldx #0\n"
    ": lda $4016\n sta $20,x\n lda $4017\n sta $40,x\n inx\n cpx #24\n bne :-\n rti";

// `peek ADDRESS, RESULT` copies a byte of the PPU's memory to RAM.
static const char *const MACROS =
    ".macro poke address, value\n lda #value\n sta address\n.endmacro\n"
    ".macro aim address\n poke $2006, >address\n poke $2006, <address\n.endmacro\n"
    ".macro peek address, result\n aim address\n lda $2007\n lda $2007\n sta result\n.endmacro\n"
    ".macro copy address, result\n lda address\n sta result\n.endmacro\n";

typedef struct {
    Board board;
    const char *program;
    uint8_t results[4]; // from address 0
} BoardCase;

static void boards_switch_their_banks(void **state) {
    (void)state;
    static const BoardCase cases[] = {
        {{7, 0x20000, 0, false},
         "poke $8000, $10\n aim $2000\n poke $2007, 0\n"
         "poke $8000, 2\n copy $A000, 0\n aim $2000\n poke $2007, 7\n peek $2C00, 1\n"
         "poke $8000, $11\n copy $8000, 2\n peek $2000, 3",
         {9, 7, 4, 0}},
        {{11, 0x20000, 0x20000, false},
         "copy $C000, 0\n poke $8000, $52\n copy $8000, 1\n peek $0000, 2\n peek $1C00, 3",
         {2, 8, 40, 47}},
        {{66, 0x20000, 0x8000, false},
         "copy $C000, 0\n poke $8000, $32\n copy $8000, 1\n peek $0000, 2\n peek $1C00, 3",
         {2, 12, 16, 23}},
        {{9, 0x20000, 0x20000, false},
         "poke $A000, 5\n copy $8000, 0\n copy $A000, 1\n poke $D000, 3\n poke $E000, 7\n"
         "peek $1FD8, 2\n peek $1000, 2\n peek $1FE8, 3\n peek $1000, 3",
         {5, 13, 12, 28}},
        {{30, 0x80000, 0, false},
         "poke $C000, $34\n copy $8000, 0\n aim $0000\n poke $2007, 9\n poke $C000, 0\n"
         "aim $0000\n poke $2007, 5\n peek $0000, 1\n poke $C000, $20\n peek $0000, 2\n copy $C000, 3",
         {40, 5, 9, 62}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Rom rom = cartridge_assemble(cases[i].board,
                                     format_text("%sreset: %s\n: jmp :-", MACROS, cases[i].program));
        // QuickNES has only one bank of CHR RAM.
        const Emulator end = cases[i].board.mapper == 30 ? EMULATOR_QUICKNES : EMULATOR_COUNT;
        for (Emulator emulator = 0; emulator < end; emulator++) {
            Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = emulator}, 1);
            run_frames(machine, 0, 1);
            assert_memory_equal(machine->batch.rows, cases[i].results, sizeof cases[i].results);
            machine_close(machine);
        }
        rom_free(&rom);
    }
}

// The call runs on the open bus: first LSR $56,X, and then whatever that left there. A write leaves $60, RTS,
// only on the console. Elsewhere the $C0 that was read stays, and CPY # runs on up to an RTS in cartridge
// RAM.
static void the_open_bus_holds_its_last_byte(void **state) {
    (void)state;
    Rom rom = cartridge_assemble(
        (Board){0, 0x8000, 0x2000, false},
        format_text("%sreset: ldy #$10\n lda $50F8,y\n sta 0\n poke $2002, $A5\n lda $3FF0,y\n sta 1\n"
                    "poke $6000, $60\n poke $56, $C0\n ldx #0\n ldy #$C0\n jsr $5600\n php\n pla\n and #2\n "
                    "sta 2\n: jmp :-",
                    MACROS));
    for (Emulator emulator = 0; emulator < EMULATOR_QUICKNES; emulator++) {
        Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = emulator}, 1);
        run_frames(machine, 0, 1);
        const uint8_t expected[] = {0x50, emulator == EMULATOR_FCEUX ? 0x3F : 0xA5,
                                    emulator == EMULATOR_CONSOLE ? 0 : 2};
        assert_memory_equal(machine->batch.rows, expected, sizeof expected);
        machine_close(machine);
    }
    rom_free(&rom);
}

static size_t frames_before_vblank(Machine *machine, Input first) {
    const uint8_t before = machine_read(machine, 0, 0x10);
    size_t frames = 0;
    for (run_frames(machine, first, 1); machine_read(machine, 0, 0x10) == before && frames < 9; frames++) {
        run_frames(machine, 0, 1);
    }
    return frames;
}

static void each_emulator_has_its_own_start(void **state) {
    (void)state;
    static const struct {
        Emulator emulator;
        size_t first_vblank;
        uint8_t ram[4]; // at $0C
    } targets[] = {{EMULATOR_FCEUX, 2, {0xFF, 0xFF, 0xFF, 0xFF}},
                   {EMULATOR_NESHAWK, 1, {0xFF, 0xFF, 0xFF, 0xFF}},
                   {EMULATOR_QUICKNES, 0, {0xFF, 0xFF, 0xFF, 0xBF}}};
    Rom rom = cartridge_assemble((Board){0, 0x8000, 0x2000, false},
                                 "reset: bit $2002\n bpl reset\n inc $10\n: jmp :-");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = targets[i].emulator}, 1);
        assert_memory_equal(machine->batch.rows + 0x0C, targets[i].ram, sizeof targets[i].ram);
        assert_int_equal(frames_before_vblank(machine, 0), targets[i].first_vblank);
        // A reset keeps RAM, and NesHawk acts on it a frame late.
        const uint8_t count = machine_read(machine, 0, 0x10);
        assert_int_equal(frames_before_vblank(machine, INPUT_RESET),
                         targets[i].first_vblank + (targets[i].emulator == EMULATOR_NESHAWK));
        assert_int_equal(machine_read(machine, 0, 0x10), (uint8_t)(count + 1));
        machine_close(machine);
    }
    rom_free(&rom);
}

static uint32_t bits_read(const Machine *machine, uint32_t address, Emulator emulator) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < 24; i++) {
        assert_int_equal(machine_read(machine, 0, address + i) & 0xFE,
                         emulator == EMULATOR_QUICKNES ? 0 : 0x40);
        bits |= (machine_read(machine, 0, address + i) & 1U) << i;
    }
    return bits;
}

static void pads_send_their_buttons_in_order(void **state) {
    (void)state;
    Rom rom = cartridge_assemble((Board){0, 0x8000, 0x2000, false}, NMI_COUNTER);
    for (Emulator emulator = 0; emulator < EMULATOR_COUNT; emulator++) {
        for (int four_score = 0; four_score < 2; four_score++) {
            Machine *machine =
                machine_for(&(NesSetup){.rom = &rom, .emulator = emulator, .four_score = four_score}, 1);
            run_frames(machine, 0x12345678, 4);
            assert_int_equal(bits_read(machine, 0x20, emulator), four_score ? 0x085678 : 0xFFFF78);
            assert_int_equal(bits_read(machine, 0x40, emulator), four_score ? 0x041234 : 0xFFFF34);
            assert_int_equal(nes_machine_latches(machine, 0), 1);
            machine_close(machine);
        }
    }
    rom_free(&rom);
}

static void note_cycle(void *context, const NesInstruction *instruction) {
    *(uint64_t *)context = instruction->cycle;
}

// With rendering off a frame is 341 dots by 262 or 312 lines, at 3 or 3.2 dots a cycle.
static void frames_last_as_long_as_their_region_says(void **state) {
    (void)state;
    static const uint64_t cycles_in_30_frames[] = {[REGION_NTSC] = 893420, [REGION_PAL] = 997425};
    Rom rom = cartridge_assemble((Board){0, 0x8000, 0x2000, false}, NMI_COUNTER);
    for (Region region = REGION_NTSC; region <= REGION_PAL; region++) {
        Machine *machine = machine_for(&(NesSetup){.rom = &rom, .region = region}, 1);
        uint64_t cycle = 0;
        run_frames(machine, 0, 1);
        nes_machine_observe(machine, &(NesObserver){.instruction = note_cycle, .context = &cycle});
        run_frames(machine, 0, 30);
        assert_in_range(cycle, cycles_in_30_frames[region] - 6, cycles_in_30_frames[region]);
        assert_int_equal(machine_read(machine, 0, 0x10), 30);
        machine_close(machine);
    }
    rom_free(&rom);
}

static void a_jam_stops_its_lane_alone_until_a_reset(void **state) {
    (void)state;
    Rom rom =
        cartridge_assemble((Board){0, 0x8000, 0x2000, false},
                           "reset: lda #1\n sta $4016\n lsr\n sta $4016\n lda $4016\n lsr\n bcc reset\n jam");
    Machine *machine = machine_for(&(NesSetup){.rom = &rom}, 16);
    Input inputs[16] = {[3] = PAD_A};
    assert_int_equal(machine_step(machine, inputs, 0xFFFF).crashed, 1 << 3);
    inputs[3] = 0;
    assert_int_equal(machine_step(machine, inputs, 0xFFFF).polled, 0xFFFF & ~(1 << 3));
    inputs[3] = INPUT_RESET;
    assert_int_equal(machine_step(machine, inputs, 0xFFFF).crashed, 0);
    machine_close(machine);
    rom_free(&rom);
}

// The routine takes 5 cycles for each count in X, and 5 more.
static void a_call_must_return_within_its_limit(void **state) {
    (void)state;
    Rom rom = cartridge_assemble((Board){0, 0x8000, 0x2000, false},
                                 "count: dex\n bne count\n rts\nreset: jmp reset");
    Machine *machine = machine_for(&(NesSetup){.rom = &rom}, 16);
    for (uint32_t lane = 0; lane < 16; lane++) {
        batch_row(&machine->batch, nes_machine_register_row(REGISTER_X))[lane] = (uint8_t)(lane + 1);
    }
    batch_touch(&machine->batch, nes_machine_register_row(REGISTER_X));
    assert_int_equal(nes_machine_call(machine, 0xE000, 0xFFFF, 55), 0x03FF);
    assert_int_equal(nes_machine_call(machine, 0xE004, 0xFFFF, 100000), 0);
    machine_close(machine);
    rom_free(&rom);
}

static void an_unknown_board_is_refused_by_name(void **state) {
    (void)state;
    static const uint8_t contents[0x8000];
    Rom rom = cartridge_make((Board){96, sizeof contents, 0, false}, contents);
    Error error;
    assert_null(nes_machine_open(&(NesSetup){.rom = &rom}, 1, &error));
    assert_contains(error.text, "made.nes: mapper 96");
    rom_free(&rom);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boards_switch_their_banks),
        cmocka_unit_test(the_open_bus_holds_its_last_byte),
        cmocka_unit_test(each_emulator_has_its_own_start),
        cmocka_unit_test(pads_send_their_buttons_in_order),
        cmocka_unit_test(frames_last_as_long_as_their_region_says),
        cmocka_unit_test(a_jam_stops_its_lane_alone_until_a_reset),
        cmocka_unit_test(a_call_must_return_within_its_limit),
        cmocka_unit_test(an_unknown_board_is_refused_by_name),
    };
    return RUN_TESTS(tests);
}
