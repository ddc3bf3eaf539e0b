// One latch picks all of CHR.
#include "machine/nes/mapper.h"

static void write_latch(Lane *lane) {
    mapper_map_chr(lane, 0, 0x2000, mapper_latched_value(lane));
}

const Mapper mapper_cnrom = {.number = 3,
                             .name = "CNROM",
                             .bank_size = 0x8000,
                             .fixed_banks = 1,
                             .fceux_ram = BOARD_RAM_ALWAYS,
                             .write = write_latch};
