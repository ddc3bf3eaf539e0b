// Irem's G-101, and its H3001, which counts cycles.
#include "machine/nes/mappers/countdown.h"

enum { FIRST_BANK = ROW_MAPPER, SWAPS_PRG };

static void power_on_g101(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    if (!timing->cycle_exact) {
        lane_put(lane, FIRST_BANK, timing->quicknes ? 0xFE : 0);
        mapper_map_prg(lane, 0x8000, 0x2000, lane_get(lane, FIRST_BANK));
        mapper_map_prg(lane, 0xA000, 0x2000, timing->quicknes ? -1 : 0);
    }
    mapper_fill_chr(lane, CHR_PAGE);
    mapper_mirror(lane, MIRROR_VERTICAL);
}

// QuickNES puts a new mode into effect only for the next bank that is written.
static void write_g101(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    const bool quicknes = lane->nes->timing.quicknes;
    if (port == 0x8) {
        lane_put(lane, FIRST_BANK, lane_value(lane, 0xFF));
    } else if (port == 0x9) {
        lane_put(lane, SWAPS_PRG, lane_value(lane, 2));
        mapper_mirror_by_code(lane, lane_value(lane, 1));
    } else if (port == 0xA) {
        mapper_map_prg(lane, 0xA000, 0x2000, lane_value(lane, 0xFF));
    } else if (port == 0xB) {
        mapper_map_chr(lane, lane->address % 8U * CHR_PAGE, CHR_PAGE, lane_value(lane, 0xFF));
    }
    if (port == 0x8 || (port == 0x9 && !quicknes)) {
        const uint32_t swap = lane_get(lane, SWAPS_PRG) ? 0x4000 : 0;
        mapper_map_prg(lane, 0x8000 ^ swap, 0x2000, lane_get(lane, FIRST_BANK));
        if (!quicknes) {
            mapper_map_prg(lane, 0xC000 ^ swap, 0x2000, -2);
        }
    }
}

static Countdown rule_h3001(Lane *lane) {
    return lane->nes->timing.fceux ? (Countdown){5, THEN_STOPS_AT_ONES, .is_signed = true}
                                   : (Countdown){0, THEN_STAYS_AT_ZERO, .idles_at_zero = true};
}

static void power_on_h3001(Lane *lane) {
    mapper_fill_chr(lane, CHR_PAGE);
    if (lane->nes->timing.fceux) {
        mapper_fill_prg(lane, 0xC000, 0x2000);
        mapper_mirror(lane, MIRROR_HORIZONTAL);
    }
}

static void write_h3001(Lane *lane) {
    const uint32_t port = lane->address;
    const uint8_t value = lane_value(lane, 0xFF);
    if (port == 0x8000 || port == 0xA000 || port == 0xC000) {
        mapper_map_prg(lane, port, 0x2000, value);
    } else if (port - 0xB000 < 8) {
        mapper_map_chr(lane, port % 8 * CHR_PAGE, CHR_PAGE, value);
    } else if (port == 0x9001) {
        mapper_mirror_by_code(lane, value >> 7);
    } else if (port == 0x9003) {
        countdown_run(lane, value & 0x80U);
        countdown_acknowledge(lane);
    } else if (port == 0x9004) {
        countdown_reload(lane);
        if (!lane->nes->timing.fceux) {
            countdown_acknowledge(lane);
        }
    } else if (port == 0x9005 || port == 0x9006) {
        countdown_write_reload(lane, port == 0x9005 ? 0xFF00 : 0x00FF, value * 0x101U);
    }
}

const Mapper mappers_irem[] = {
    {"Irem G-101", 32, .bank_size = 0x2000, .fixed_banks = 2, .fceux_ram = BOARD_RAM_ALWAYS,
     .quicknes_ram = BOARD_RAM_ALWAYS, .power_on = power_on_g101, .write = write_g101},
    {"Irem H3001", 65, .bank_size = 0x2000, .fixed_banks = 2, .power_on = power_on_h3001,
     .write = write_h3001, COUNTDOWN(rule_h3001)},
    {0},
};
