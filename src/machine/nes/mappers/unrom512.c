// One latch picks the 16 KiB at $8000, 8 KiB of CHR RAM and, on some boards, one nametable.
// Boards with the battery bit save by writing to their own flash; those writes are ignored.
#include "machine/nes/mapper.h"

// The header says "one screen, switchable" with the four-screen bit and horizontal mirroring.
static bool switches_nametables(const Lane *lane) {
    return (lane->nes->setup.rom->file.data[6] & 0x09) == 0x08;
}

static void power_on(Lane *lane) {
    if (switches_nametables(lane)) {
        lane_put(lane, ROW_MIRRORING, MIRROR_FIRST);
    }
}

static void write_latch(Lane *lane) {
    if (lane->nes->setup.rom->battery && lane->address < 0xC000) {
        return;
    }
    const uint8_t latch = mapper_latched_value(lane);
    mapper_map_prg(lane, 0x8000, 0x4000, latch & 0x1F);
    mapper_map_chr(lane, 0, 0x2000, latch >> 5 & 3U);
    if (switches_nametables(lane)) {
        mapper_mirror(lane, latch & 0x80 ? MIRROR_SECOND : MIRROR_FIRST);
    }
}

const Mapper mapper_unrom512 = {.number = 30,
                                .name = "UNROM 512",
                                .bank_size = 0x4000,
                                .fixed_banks = 1,
                                .least_chr_ram = 0x8000,
                                .power_on = power_on,
                                .write = write_latch};
