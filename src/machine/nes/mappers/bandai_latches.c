// One latch picks the 16 KiB at $8000 and all of CHR. On mapper 152 it picks one nametable too.
#include "machine/nes/mapper.h"

static void write_fixed_mirroring(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, 0xF0) >> 4);
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0x0F));
}

static void power_on_one_screen(Lane *lane) {
    mapper_mirror(lane, MIRROR_FIRST);
}

static void write_one_screen(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, 0x70) >> 4);
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0x0F));
    mapper_mirror(lane, lane_value(lane, 0x80) ? MIRROR_SECOND : MIRROR_FIRST);
}

#define LATCH .bank_size = 0x4000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_IF_DECLARED

const Mapper mappers_bandai_latches[] = {
    {"Bandai 74161", 70, .only_in = IN_QUICKNES, LATCH, .power_on = power_on_one_screen,
     .write = write_one_screen},
    {"Bandai 74161", 70, LATCH, .write = write_fixed_mirroring},
    {"Bandai 74161 with one screen", 152, LATCH, .power_on = power_on_one_screen, .write = write_one_screen},
    {0},
};
