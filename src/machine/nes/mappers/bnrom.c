// One latch picks all of PRG. NINA-001 shares the number, and has its registers in the last bytes of its RAM.
#include "machine/nes/mapper.h"

static void write_latch(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, mapper_latched_value(lane));
}

static void power_on_either(Lane *lane) {
    mapper_map_ram(lane, CART_RAM_READ_ONLY);
}

static void write_either(Lane *lane) {
    const uint32_t address = lane->address;
    if (address >= 0x8000 || address == 0x7FFD) {
        write_latch(lane);
    } else if (address > 0x7FFD) {
        mapper_map_chr(lane, address % 2 * 0x1000, 0x1000, lane_value(lane, 0xFF));
    } else {
        mapper_write_ram(lane);
    }
}

const Mapper mappers_bnrom[] = {
    {"BNROM", 34, .only_in = IN_QUICKNES, .bank_size = 0x8000, .write = write_latch},
    {"BNROM", 34, .only_in = IN_CYCLE_EXACT, .only_submapper = 2, .bank_size = 0x8000,
     .conflicts = IN_CYCLE_EXACT, .write = write_latch},
    {"BNROM or NINA-001", 34, .bank_size = 0x8000, .fceux_ram = BOARD_RAM_ALWAYS, .first_port = 0x6000,
     .power_on = power_on_either, .write = write_either},
    {0},
};
