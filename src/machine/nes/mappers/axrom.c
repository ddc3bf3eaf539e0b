// One latch picks all of PRG and one nametable.
#include "machine/nes/mapper.h"

static void select_banks(Lane *lane, uint8_t latch) {
    mapper_map_prg(lane, 0x8000, 0x8000, latch & 0x0F);
    mapper_mirror(lane, latch & 0x10 ? MIRROR_SECOND : MIRROR_FIRST);
}

static void power_on(Lane *lane) {
    select_banks(lane, 0);
    mapper_map_ram(lane, lane->nes->timing.fceux ? CART_RAM_READ_ONLY : 0);
}

// In FCEUX the latch takes every write from $4020 up, even those for RAM.
static void write_latch(Lane *lane) {
    if (lane->address >= 0x8000 || lane->nes->timing.fceux) {
        select_banks(lane, mapper_latched_value(lane));
    }
}

const Mapper mappers_axrom[] = {
    {"AxROM", 7, .bank_size = 0x8000, .fceux_ram = BOARD_RAM_IF_DECLARED, .first_port = 0x4020,
     .conflicts_if_declared = IN_CONSOLE, .power_on = power_on, .write = write_latch},
    {0},
};
