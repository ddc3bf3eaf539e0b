// Every board, on seeded programs and on small ones whose right results are known.
#include <stdlib.h>

#include "machine/nes/mapper.h"
#include "nes/board_probe.h"
#include "nes/lockstep.h"

static uint32_t checksum_of(const Machine *machine) {
    uint32_t checksum = 0;
    for (uint32_t i = 0; i < 4; i++) {
        checksum |= (uint32_t)machine_read(machine, 0, PROBE_CHECKSUM + i) << 8 * i;
    }
    return checksum;
}

static void every_mapper_is_probed(void **state) {
    (void)state;
    size_t emulated = 0;
    for (uint16_t number = 0; number < 0x1000; number++) {
        emulated += mapper_find(number) != NULL;
    }
    assert_int_equal(emulated, probed_board_count);
}

// test_fceux_boards.c plays the same programs in FCEUX itself.
static void probes_give_what_they_gave_in_fceux(void **state) {
    (void)state;
    uint32_t failures = 0;
    for (const ProbedBoard *board = probed_boards; board < probed_boards + probed_board_count; board++) {
        Rom rom = board_probe_make(board, 0);
        Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = EMULATOR_FCEUX}, 1);
        run_frames(machine, 0, PROBE_FRAMES);
        if (checksum_of(machine) != board->fceux_checksum) {
            print_error("mapper %u gives 0x%08X\n", board->mapper, checksum_of(machine));
            failures++;
        }
        if (mapper_find(board->mapper)->irq && machine_read(machine, 0, PROBE_IRQ_COUNT) == 0) {
            fail_msg("the program for mapper %u meets no IRQ", board->mapper);
        }
        machine_close(machine);
        rom_free(&rom);
    }
    assert_int_equal(failures, 0);
}

// From quickerNES b03d589, for the mappers on which every byte of every frame was equal.
static void probes_give_what_they_gave_in_quickernes(void **state) {
    (void)state;
    static const uint32_t recorded[][2] = {
        {0, 0xCD787C02},   {1, 0x164A3EE4},   {2, 0x3B4AFDAA},   {3, 0xF885F466},   {4, 0xAE6AE8AB},
        {7, 0x62811EB7},   {11, 0xBCE55381},  {30, 0xDC82D2A7},  {32, 0x6C6126E1},  {33, 0x6AD83076},
        {34, 0x3E05F81D},  {66, 0xDAA182E5},  {70, 0xA2A275A4},  {71, 0xE68F789B},  {75, 0x6C2D83A3},
        {78, 0xFE065B58},  {79, 0xDCB86799},  {86, 0x1FDD76EA},  {87, 0x3EFBD0BD},  {88, 0x6BF2CF9F},
        {89, 0xFEDDC22B},  {93, 0x3A4033E7},  {94, 0xB108DE24},  {97, 0x294B0C04},  {113, 0xA772E923},
        {140, 0x2862FE34}, {152, 0x76B1CDBA}, {154, 0xE8A5B304}, {180, 0x8B67BD4D}, {184, 0x0E476B68},
        {206, 0x6991A991}};
    const ProbedBoard *board = probed_boards;
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        while (board->mapper != recorded[i][0]) {
            board++;
        }
        Rom rom = board_probe_make(board, 0);
        Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = EMULATOR_QUICKNES}, 1);
        run_frames(machine, 0, PROBE_FRAMES);
        assert_int_equal(checksum_of(machine), recorded[i][1]);
        machine_close(machine);
        rom_free(&rom);
    }
}

// Boards with an IRQ or with tiles that switch banks get every timing, and the others one each.
static void lanes_equal_one_lane_on_every_board(void **state) {
    (void)state;
    const char *asked = getenv("FRAMESHAVE_RANDOM_PROGRAMS");
    for (uint32_t i = 0; i < probed_board_count; i++) {
        const Mapper *mapper = mapper_find(probed_boards[i].mapper);
        const uint32_t programs = asked                                 ? (uint32_t)strtoul(asked, NULL, 10)
                                  : mapper->irq || mapper->finish_lines ? 4
                                                                        : 1;
        for (uint32_t seed = i; seed < i + programs; seed++) {
            Rom rom = board_probe_make(&probed_boards[i], seed);
            NesSetup setup = {.rom = &rom, .emulator = seed % EMULATOR_COUNT};
            setup.emulator = mapper_choose(&(Cartridge){.mapper = mapper->number}, &setup) ? setup.emulator
                                                                                           : EMULATOR_FCEUX;
            lockstep_check(&(Lockstep){.name = format_text("mapper %u, seed %u", mapper->number, seed),
                                       .setup = &setup,
                                       .lanes = 16U << seed % 3,
                                       .frames = asked ? 40 : 10,
                                       .buttons = 0xFF | INPUT_RESET | INPUT_POWER,
                                       .change = 1,
                                       .seed = seed});
            rom_free(&rom);
        }
    }
}

// A picture goes line by line, and a search looks back over many lines at once.
static void drawing_changes_no_state(void **state) {
    (void)state;
    for (const ProbedBoard *board = probed_boards; board < probed_boards + probed_board_count; board++) {
        const Mapper *mapper = mapper_find(board->mapper);
        for (Emulator emulator = 0;
             emulator <= EMULATOR_FCEUX && (mapper->locate_pattern || mapper->free_video); emulator++) {
            Rom rom = board_probe_make(board, emulator);
            const NesSetup setup = {.rom = &rom, .emulator = emulator};
            Machine *plain = machine_for(&setup, 1);
            Machine *drawn = machine_for(&setup, 1);
            Error error;
            assert_ok(machine_start_drawing(drawn, &error), error);
            for (int frame = 0; frame < 12; frame++) {
                run_frames(plain, 0, 1);
                run_frames(drawn, 0, 1);
                assert_same_state(drawn, 0, plain, mapper->name);
            }
            machine_close(plain);
            machine_close(drawn);
            rom_free(&rom);
        }
    }
}

static const char *const MACROS = ".macro poke address, value\n lda #value\n sta address\n.endmacro\n"
                                  ".macro copy address, result\n lda address\n sta result\n.endmacro\n";

// `send` and `receive` move a byte over the EEPROM's lines, and `start` and `stop` frame them.
#define EEPROM_CODE                                                                                          \
    "jmp main\nline: sta $800D\n rts\n"                                                                      \
    "start: lda #$40\n jsr line\n lda #$60\n jsr line\n lda #$20\n jsr line\n lda #0\n jmp line\n"           \
    "stop: lda #0\n jsr line\n lda #$20\n jsr line\n lda #$60\n jmp line\n"                                  \
    "send: sta $10\n ldx #8\n: lda $10\n asl $10\n lsr\n and #$40\n jsr line\n ora #$20\n jsr line\n and "   \
    "#$40\n jsr line\n dex\n bne :-\n"                                                                       \
    "take: poke $800D, $C0\n poke $800D, $E0\n lda $6000\n ldy #$C0\n sty $800D\n and #$10\n cmp #$10\n "    \
    "rts\n"                                                                                                  \
    "receive: ldx #8\n: jsr take\n rol $11\n dex\n bne :-\n jsr take\n lda $11\n rts\n"                      \
    ".macro put value\n lda #value\n jsr send\n.endmacro\nmain: "

#define FLASH_CODE                                                                                           \
    ".macro command value\n poke $C000, 1\n poke $9555, $AA\n poke $C000, 0\n poke $AAAA, $55\n"             \
    ".ifnblank value\n poke $C000, 1\n poke $9555, value\n.endif\n.endmacro\n"                               \
    ".macro program bank, address, value\n command $A0\n poke $C000, bank\n poke address, "                  \
    "value\n.endmacro\n"

typedef struct {
    Board board;
    uint8_t submapper;
    uint8_t emulators;
    uint8_t results[4]; // from address 0
    const char *program;
} MemoryCase;

static void boards_keep_and_protect_their_memory(void **state) {
    (void)state;
    static const MemoryCase cases[] = {
        {{16, 0x20000, 0x20000, true},
         5,
         IN_CYCLE_EXACT | IN_FCEUX,
         {0x5A, 0xC3, 0, 0},
         EEPROM_CODE "jsr start\n put $A0\n put 7\n put $5A\n put $C3\n jsr stop\n jsr start\n put $A0\n put "
                     "7\n jsr start\n put $A1\n"
                     "jsr receive\n sta 0\n jsr receive\n sta 1\n jsr receive\n sta 2\n sta 3"},
        {{159, 0x20000, 0x20000, true},
         0,
         IN_CYCLE_EXACT | IN_FCEUX,
         {0x5A, 0xC3, 0, 0},
         EEPROM_CODE "jsr start\n put 18\n put $5A\n put $C3\n jsr stop\n jsr start\n put 19\n"
                     "jsr receive\n sta 0\n jsr receive\n sta 1\n jsr receive\n sta 2\n sta 3"},
        // Programming only clears bits, and an erase reaches one sector. Page 10 holds 10s.
        {{30, 0x80000, 0, true},
         0,
         IN_CYCLE_EXACT,
         {0x02, 0x77, 10, 0xFF},
         FLASH_CODE
         "program 5, $8001, $03\n copy $8001, 0\n command $80\n command\n poke $C000, 5\n poke $9000, $30\n"
         "program 5, $9002, $77\n poke $C000, 0\n poke $C000, 5\n copy $9002, 1\n copy $8FFF, 2\n copy "
         "$9003, 3"},
        // The MMC6 opens each half of its RAM by itself.
        {{4, 0x20000, 0x20000, true},
         1,
         IN_CYCLE_EXACT,
         {5, 0, 6, 0},
         "poke $8000, $20\n poke $A001, $F0\n poke $7000, 5\n poke $7200, 6\n poke $A001, $20\n poke $7000, "
         "7\n"
         "copy $7400, 0\n copy $7200, 1\n poke $A001, $80\n copy $7E00, 2\n copy $7000, 3"},
        // The MMC5's RAM at $8000, where code can run; its multiplier; its own RAM.
        {{5, 0x20000, 0x20000, false},
         0,
         IN_CYCLE_EXACT | IN_FCEUX,
         {9, 0x78, 0x05, 5},
         "poke $5102, 2\n poke $5103, 1\n poke $5113, 3\n poke $6000, $E8\n poke $6001, $60\n poke $5114, 3\n"
         "ldx #8\n jsr $8000\n stx 0\n poke $5205, 200\n poke $5206, 7\n copy $5205, 1\n copy $5206, 2\n"
         "poke $5104, 2\n poke $5D00, 4\n inc $5D00\n copy $5D00, 3"},
        {{19, 0x20000, 0x20000, false},
         0,
         IN_CYCLE_EXACT,
         {1, 2, 0, 4},
         "poke $F800, $FF\n poke $4800, 1\n poke $4800, 2\n poke $F800, $FF\n copy $4800, 0\n copy $4800, 1\n"
         "poke $F800, $41\n poke $6000, 3\n poke $6800, 4\n copy $6000, 2\n copy $6800, 3"},
        {{82, 0x20000, 0x20000, true},
         0,
         IN_CYCLE_EXACT,
         {0x60, 0, 2, 0x68},
         "poke $6000, 1\n copy $6000, 0\n poke $7EF7, $CA\n copy $6000, 1\n poke $6000, 2\n copy $6000, 2\n "
         "copy $6800, 3"},
        {{23, 0x20000, 0x20000, false},
         3,
         IN_CYCLE_EXACT,
         {0x61, 0x60, 0x70, 1},
         "poke $6000, $FF\n copy $6100, 0\n poke $6000, $FE\n copy $6100, 1\n copy $7000, 2\n copy $A000, 3"},
    };
    for (const MemoryCase *test = cases; test < cases + COUNT_OF(cases); test++) {
        Rom rom = cartridge_assemble(test->board,
                                     format_text("%sreset: poke 3, 0\n%s\n: jmp :-", MACROS, test->program));
        rom.submapper = test->submapper;
        rom.prg_ram_size = test->submapper ? 0 : rom.prg_ram_size;
        for (Emulator emulator = 0; emulator < EMULATOR_COUNT; emulator++) {
            if (test->emulators >> emulator & 1) {
                Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = emulator}, 1);
                run_frames(machine, 0, 2);
                assert_memory_equal(machine->batch.rows, test->results, sizeof test->results);
                machine_close(machine);
            }
        }
        rom_free(&rom);
    }
}

static void flash_past_its_limit_is_a_crash(void **state) {
    (void)state;
    for (int pages = 4; pages <= 5; pages++) {
        Rom rom = cartridge_assemble(
            (Board){30, 0x80000, 0, true},
            format_text("%s" FLASH_CODE "reset:\n.repeat %d, n\n program n, $8000, 0\n.endrepeat\n: jmp :-",
                        MACROS, pages));
        Machine *machine = machine_for(&(NesSetup){.rom = &rom}, 1);
        assert_int_equal(machine_step(machine, &(Input){0}, 1).crashed, pages == 5);
        machine_close(machine);
        rom_free(&rom);
    }
}

static void a_known_dump_overrules_its_header_but_not_the_user(void **state) {
    (void)state;
    const uint32_t armadillo = 0x78B657AC;
    Rom rom = {.mapper = 4, .prg_ram_size = 0x2000, .crc = armadillo};
    assert_int_equal(cartridge_identify(&rom, EMULATOR_FCEUX).mapper, 118);
    assert_int_equal(cartridge_identify(&rom, EMULATOR_QUICKNES).mapper, 4);
    rom.mapper_given = true;
    assert_int_equal(cartridge_identify(&rom, EMULATOR_FCEUX).mapper, 4);

    rom = cartridge_assemble((Board){4, 0x20000, 0x20000, false},
                             "reset: lda #1\n sta $6000\n lda $6000\n sta 0\n: jmp :-");
    for (int known = 0; known < 2; known++) {
        rom.crc = known ? 0x93991433 : rom.crc; // Low G Man
        Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = EMULATOR_FCEUX}, 1);
        run_frames(machine, 0, 1);
        assert_int_equal(machine_read(machine, 0, 0), known ? 0x60 : 1);
        machine_close(machine);
    }
    rom_free(&rom);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mapper_is_probed),
        cmocka_unit_test(probes_give_what_they_gave_in_fceux),
        cmocka_unit_test(probes_give_what_they_gave_in_quickernes),
        cmocka_unit_test(lanes_equal_one_lane_on_every_board),
        cmocka_unit_test(drawing_changes_no_state),
        cmocka_unit_test(boards_keep_and_protect_their_memory),
        cmocka_unit_test(flash_past_its_limit_is_a_crash),
        cmocka_unit_test(a_known_dump_overrules_its_header_but_not_the_user),
    };
    return RUN_TESTS(tests);
}
