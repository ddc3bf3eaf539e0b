// One latch picks the 16 KiB at $8000.
#include "machine/nes/mapper.h"

static void write_latch(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, mapper_latched_value(lane));
}

const Mapper mapper_uxrom = {.number = 2,
                             .name = "UxROM",
                             .bank_size = 0x4000,
                             .fixed_banks = 1,
                             .quicknes_ram = BOARD_RAM_ALWAYS,
                             .write = write_latch};
