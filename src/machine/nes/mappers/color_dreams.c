// One latch picks all of PRG with its low bits and all of CHR with its high ones.
#include "machine/nes/mapper.h"

static void write_latch(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, lane_value(lane, 0x0F));
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0xF0) >> 4);
}

const Mapper mappers_color_dreams[] = {
    {"Color Dreams", 11, .bank_size = 0x8000, .fceux_ram = BOARD_RAM_IF_DECLARED, .write = write_latch},
    {0},
};
