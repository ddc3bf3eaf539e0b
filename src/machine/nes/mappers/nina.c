// NINA-03 and its larger copy: a latch at $4100 picks all of PRG and all of CHR.
#include "machine/nes/mapper.h"

static bool is_latch(uint32_t address) {
    return (address & 0xE100) == 0x4100;
}

static void power_on_small(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, lane->nes->timing.fceux ? -1 : 0);
}

// FCEUX switches PRG only at $4100 itself, and CHR wherever there is no RAM.
static void write_small(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    if (fceux ? lane->address == 0x4100 : is_latch(lane->address)) {
        mapper_map_prg(lane, 0x8000, 0x8000, lane_value(lane, 0x08) >> 3);
    }
    if (fceux ? lane->address >> 13 != 3 : is_latch(lane->address)) {
        mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0x07));
    }
}

static void power_on_large(Lane *lane) {
    if (lane->nes->timing.quicknes) {
        mapper_mirror(lane, MIRROR_HORIZONTAL);
    }
}

static void write_large(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    if (fceux ? lane->address >= 0x8000 : !is_latch(lane->address)) {
        return;
    }
    const uint32_t latch = lane_value(lane, 0xFF);
    mapper_map_prg(lane, 0x8000, 0x8000, latch >> 3 & 7);
    mapper_map_chr(lane, 0, 0x2000, (latch >> 3 & 8) | (latch & 7));
    if (!fceux) {
        mapper_mirror(lane, latch & 0x80 ? MIRROR_VERTICAL : MIRROR_HORIZONTAL);
    }
}

const Mapper mappers_nina[] = {
    {"NINA-03", 79, .bank_size = 0x8000, .first_port = 0x4100, .power_on = power_on_small,
     .write = write_small},
    {"HES NTD-8", 113, .bank_size = 0x8000, .first_port = 0x4100, .power_on = power_on_large,
     .write = write_large},
    {0},
};
