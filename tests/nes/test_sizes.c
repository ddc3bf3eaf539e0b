// The largest cartridge that the core takes.
#include <stdlib.h>

#include "base/memory.h"
#include "nes/cartridge.h"

enum { MOST_PRG = 2 << 20, MOST_CHR = 256 << 10, MOST_RAM = 32 << 10 };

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_much_rom_is_refused),
        cmocka_unit_test(ram_is_cut_to_what_a_board_can_address),
    };
    return RUN_TESTS(tests);
}
