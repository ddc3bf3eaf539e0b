// Konami's VRC1: three banks of PRG, and two of CHR whose top bits are in the mirroring register.
#include "machine/nes/mapper.h"

enum { CHR_BANKS = ROW_MAPPER, CONTROL = CHR_BANKS + 2 };

static void map_chr(Lane *lane) {
    for (uint32_t table = 0; table < 2; table++) {
        const uint32_t top = lane_get(lane, CONTROL) >> (table + 1) & 1U;
        mapper_map_chr(lane, table * 0x1000, 0x1000, top << 4 | lane_get(lane, CHR_BANKS + table));
    }
}

static void power_on(Lane *lane) {
    mapper_fill_prg(lane, 0xE000, 0x2000);
    map_chr(lane);
    mapper_mirror(lane, MIRROR_VERTICAL);
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    const uint8_t value = lane_value(lane, 0x0F);
    if (port == 0x9) {
        mapper_mirror_by_code(lane, value & 1U);
    }
    if (port == 0x9 || port >= 0xE) {
        lane_put(lane, port == 0x9 ? CONTROL : CHR_BANKS + port % 2, value);
        map_chr(lane);
    } else if (port % 2 == 0) {
        mapper_map_prg(lane, port << 12, 0x2000, value);
    }
}

const Mapper mappers_vrc1[] = {
    {"Konami VRC1", 75, .bank_size = 0x2000, .fixed_banks = 1, .power_on = power_on, .write = write_register},
    {0},
};
