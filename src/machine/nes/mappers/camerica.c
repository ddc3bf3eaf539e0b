// One latch picks the 16 KiB at $8000. Fire Hawk has another at $9000, for one nametable.
#include "machine/nes/mapper.h"

static void write_latch(Lane *lane) {
    if (lane->address >> 12 == 9) {
        mapper_mirror(lane, lane_value(lane, 0x10) ? MIRROR_SECOND : MIRROR_FIRST);
    } else if (lane->address >= 0xC000 || lane->nes->timing.fceux) {
        mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, 0xFF));
    }
}

const Mapper mappers_camerica[] = {
    {"Camerica", 71, .bank_size = 0x4000, .fixed_banks = 1, .write = write_latch},
    {0},
};
