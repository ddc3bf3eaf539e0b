// One latch picks all of PRG and one nametable.
#include "machine/nes/mapper.h"

static void select_banks(Lane *lane, uint8_t latch) {
    mapper_map_prg(lane, 0x8000, 0x8000, latch & 0x0F);
    mapper_mirror(lane, latch & 0x10 ? MIRROR_SECOND : MIRROR_FIRST);
}

static void power_on(Lane *lane) {
    select_banks(lane, 0);
}

static void write_latch(Lane *lane) {
    select_banks(lane, mapper_latched_value(lane));
}

const Mapper mapper_axrom = {
    .number = 7, .name = "AxROM", .bank_size = 0x8000, .power_on = power_on, .write = write_latch};
