// One latch picks all of PRG with its high bits and all of CHR with its low ones.
#include "machine/nes/mapper.h"

static void power_on(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, 0);
}

static void write_latch(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, lane_value(lane, 0xF0) >> 4);
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0x0F));
}

const Mapper mapper_gxrom = {
    .number = 66, .name = "GxROM", .bank_size = 0x8000, .power_on = power_on, .write = write_latch};
