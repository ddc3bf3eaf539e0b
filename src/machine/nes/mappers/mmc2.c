// Each pattern table has two banks, and flips between them when the PPU fetches tile $FD or $FE.
#include "machine/nes/mapper.h"
#include "machine/nes/screen.h"

enum { BANKS = ROW_MAPPER, LATCHES = BANKS + 4 };

static void map_table(Lane *lane, uint32_t table) {
    mapper_map_chr_now(lane, table * 0x1000, 0x1000,
                       lane_get(lane, BANKS + table * 2 + lane_get(lane, LATCHES + table)));
}

static void power_on(Lane *lane) {
    mapper_map_prg(lane, 0xA000, 0x2000, -3);
    for (uint32_t table = 0; table < 2; table++) {
        lane_put(lane, LATCHES + table, 1);
        map_table(lane, table);
    }
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    if (port == 0xA) {
        mapper_map_prg(lane, 0x8000, 0x2000, lane_value(lane, 0x0F));
    } else if (port == 0xF) {
        mapper_mirror(lane, lane_value(lane, 1) ? MIRROR_HORIZONTAL : MIRROR_VERTICAL);
    } else if (port > 0xA) {
        screen_catch_up(lane);
        lane_put(lane, BANKS + port - 0xB, lane_value(lane, 0x1F));
        map_table(lane, (port - 0xB) / 2);
    }
}

static void see_fetch(Lane *lane, uint32_t address) {
    const uint32_t table = address >> 12;
    // The first table's latch answers only to the top line of those tiles; FCEUX takes any line.
    const uint32_t place = address & (table == 0 && !lane->nes->timing.fceux ? 0xFFF : 0xFF8);
    if (table < 2 && (place == 0xFD8 || place == 0xFE8) &&
        lane_change(lane, LATCHES + table, place == 0xFE8)) {
        map_table(lane, table);
    }
}

const Mapper mapper_mmc2 = {.number = 9,
                            .name = "MMC2",
                            .bank_size = 0x2000,
                            .fixed_banks = 3,
                            .power_on = power_on,
                            .write = write_register,
                            .fetched = see_fetch};
