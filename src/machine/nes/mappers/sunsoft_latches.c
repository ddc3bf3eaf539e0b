// Sunsoft-1 and Sunsoft-2, which are one latch each.
#include "machine/nes/mapper.h"

static void power_on_1(Lane *lane) {
    mapper_fill_chr(lane, 0x1000);
}

static void write_1(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    if (lane->address <= (timing->quicknes ? 0x6000 : 0x7FFF)) {
        const uint32_t latch = lane_value(lane, timing->fceux ? 0xFF : 0x77);
        mapper_map_chr(lane, 0x0000, 0x1000, timing->fceux ? latch : latch & 7);
        mapper_map_chr(lane, 0x1000, 0x1000, latch >> 4);
    }
}

static void power_on_2(Lane *lane) {
    mapper_mirror(lane, MIRROR_FIRST);
}

static void write_2_with_chr_ram(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, 0x70) >> 4);
}

static void write_2(Lane *lane) {
    write_2_with_chr_ram(lane);
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0x80) / 16U | lane_value(lane, 0x07));
    mapper_mirror(lane, lane_value(lane, 0x08) ? MIRROR_SECOND : MIRROR_FIRST);
}

#define SUNSOFT_2 .bank_size = 0x4000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_IF_DECLARED

const Mapper mappers_sunsoft_latches[] = {
    {"Sunsoft-1", 184, .bank_size = 0x8000, .fixed_banks = 1, .ram = BOARD_RAM_NEVER, .first_port = 0x6000,
     .power_on = power_on_1, .write = write_1},
    {"Sunsoft-2", 89, SUNSOFT_2, .power_on = power_on_2, .write = write_2},
    {"Sunsoft-2 with CHR RAM", 93, SUNSOFT_2, .write = write_2_with_chr_ram},
    {0},
};
