// The largest cartridge that the core takes.
#include <stdlib.h>

#include "base/memory.h"
#include "nes/cartridge.h"

enum { MOST_PRG = 2 << 20, MOST_CHR = 1 << 20, MOST_RAM = 32 << 10 };

// The size of a state, or 0 if the cartridge is refused.
static uint32_t state_size(uint32_t prg_size, uint32_t chr_size, uint32_t ram_size, Error *error) {
    uint8_t *contents = memory_new(prg_size + chr_size, 1, error);
    assert_ok(contents, *error);
    Rom rom = cartridge_make((Board){.mapper = 4, .prg_size = prg_size, .chr_size = chr_size}, contents);
    rom.prg_ram_size = ram_size;
    Machine *machine = nes_machine_open(&(NesSetup){.rom = &rom, .emulator = EMULATOR_CONSOLE}, 1, error);
    const uint32_t size = machine ? machine->batch.size : 0;
    machine_close(machine);
    rom_free(&rom);
    free(contents);
    return size;
}

static void too_much_rom_is_refused(void **state) {
    (void)state;
    Error error;
    assert_ok(state_size(MOST_PRG, MOST_CHR, 0, &error), error);
    assert_int_equal(state_size(MOST_PRG + (16 << 10), MOST_CHR, 0, &error), 0);
    assert_contains(error.text, "PRG");
    assert_int_equal(state_size(MOST_PRG, MOST_CHR + (8 << 10), 0, &error), 0);
    assert_contains(error.text, "CHR");
}

static void ram_is_cut_to_what_a_board_can_address(void **state) {
    (void)state;
    Error error;
    const uint32_t without = state_size(32 << 10, 8 << 10, 0, &error);
    assert_int_equal(state_size(32 << 10, 8 << 10, MOST_RAM, &error), without + MOST_RAM);
    assert_int_equal(state_size(32 << 10, 8 << 10, 2 * MOST_RAM, &error), without + MOST_RAM);
}

// Only MMC1 switches RAM banks. Here it writes under all 32 values of that register, and then reads under
// each.
static void mmc1_reaches_no_more_ram_than_that(void **state) {
    (void)state;
    Rom rom = cartridge_assemble((Board){.mapper = 1, .prg_size = 32 << 10},
                                 "reset: ldx #31\n: jsr pick\n stx $6000\n dex\n bpl :-\n"
                                 " ldx #31\n: jsr pick\n lda $6000\n sta $300,x\n dex\n bpl :-\n: jmp :-\n"
                                 "pick: txa\n .repeat 5\n sta $A000\n lsr\n .endrepeat\n rts\n");
    static const Emulator emulators[] = {EMULATOR_CONSOLE, EMULATOR_FCEUX};
    for (size_t i = 0; i < COUNT_OF(emulators); i++) {
        for (rom.prg_ram_size = MOST_RAM; rom.prg_ram_size <= 4 * MOST_RAM; rom.prg_ram_size *= 2) {
            Machine *machine = machine_for(&(NesSetup){.rom = &rom, .emulator = emulators[i]}, 1);
            run_frames(machine, 0, 4);
            for (uint32_t value = 0; value < 32; value++) {
                assert_int_equal(batch_row(&machine->batch, 0x300 + value)[0], value & 0x0C);
            }
            machine_close(machine);
        }
    }
    rom_free(&rom);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_much_rom_is_refused),
        cmocka_unit_test(ram_is_cut_to_what_a_board_can_address),
        cmocka_unit_test(mmc1_reaches_no_more_ram_than_that),
    };
    return RUN_TESTS(tests);
}
