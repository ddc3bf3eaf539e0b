// No switching at all.
#include "machine/nes/mapper.h"

const Mapper mapper_nrom = {
    .number = 0, .name = "NROM", .bank_size = 0x8000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS};
