// One latch picks the upper half of CHR RAM.
#include "machine/nes/mapper.h"

static void power_on(Lane *lane) {
    mapper_fill_chr(lane, 0x1000);
}

static void write_latch(Lane *lane) {
    mapper_map_chr(lane, 0x1000, 0x1000, mapper_latched_value(lane) & 3U);
}

const Mapper mappers_cprom[] = {
    {"CPROM", 13, .bank_size = 0x8000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_IF_DECLARED,
     .least_chr_ram = 0x4000, .conflicts = IN_CYCLE_EXACT, .power_on = power_on, .write = write_latch},
    {0},
};
