// One latch picks all of PRG with its high bits and all of CHR with its low ones.
#include "machine/nes/mapper.h"

static void write_latch(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, lane_value(lane, 0xF0) >> 4);
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0x0F));
}

static void write_low_latch(Lane *lane) {
    if (lane->address < (lane->nes->timing.quicknes ? 0x6800 : 0x8000)) {
        write_latch(lane);
    }
}

const Mapper mappers_gxrom[] = {
    {"GxROM", 66, .bank_size = 0x8000, .fceux_ram = BOARD_RAM_IF_DECLARED, .write = write_latch},
    {"Jaleco JF-11", 140, .bank_size = 0x8000, .ram = BOARD_RAM_NEVER, .first_port = 0x6000,
     .write = write_low_latch},
    {0},
};
