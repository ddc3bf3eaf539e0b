// No switching at all.
#include "machine/nes/mapper.h"

const Mapper mappers_nrom[] = {
    {"NROM", 0, .bank_size = 0x8000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS},
    {0},
};
