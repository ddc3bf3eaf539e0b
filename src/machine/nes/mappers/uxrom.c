// One latch picks 16 KiB of PRG, and the other half is fixed.
#include "machine/nes/mapper.h"

static void write_uxrom(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, mapper_latched_value(lane));
}

static void write_un1rom(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, mapper_latched_value(lane) >> 2);
}

static void power_on_reversed(Lane *lane) {
    mapper_map_prg(lane, 0xC000, 0x4000, 0);
}

static void write_reversed(Lane *lane) {
    mapper_map_prg(lane, 0xC000, 0x4000, mapper_latched_value(lane));
}

const Mapper mappers_uxrom[] = {
    {"UxROM", 2, .bank_size = 0x4000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_IF_DECLARED,
     .quicknes_ram = BOARD_RAM_ALWAYS, .conflicts_if_declared = IN_CONSOLE | IN_FCEUX, .write = write_uxrom},
    {"UN1ROM", 94, .bank_size = 0x4000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_IF_DECLARED,
     .write = write_un1rom},
    {"UNROM with its first bank fixed", 180, .bank_size = 0x4000, .fceux_ram = BOARD_RAM_IF_DECLARED,
     .power_on = power_on_reversed, .write = write_reversed},
    {0},
};
