// Sunsoft-3, which counts cycles, and Sunsoft-4, which can take its nametables from CHR ROM.
#include "machine/nes/mappers/countdown.h"

enum { SECOND_WRITE = ROW_MAPPER };
enum { NAMETABLE_BANKS = ROW_MAPPER, NAMETABLE_CONTROL = NAMETABLE_BANKS + 2 };
enum { NAMETABLES_IN_ROM = 0x10 };

static void power_on(Lane *lane) {
    mapper_fill_chr(lane, 0x800);
    mapper_mirror(lane, MIRROR_VERTICAL);
}

static Countdown rule_3(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    return (Countdown){fceux ? 0 : 1, THEN_STOPS_AT_ONES, .is_signed = fceux};
}

static void write_3(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    if (!(lane->address & 0x800) && !(port == 0xC && lane->nes->timing.fceux)) {
        return;
    }
    const uint8_t value = lane_value(lane, 0xFF);
    if (port < 0xC) {
        mapper_map_chr(lane, port % 4 * 0x800, 0x800, value);
    } else if (port == 0xC) {
        countdown_write(lane, lane_get(lane, SECOND_WRITE) ? 0x00FF : 0xFF00, value * 0x101U);
        lane_put(lane, SECOND_WRITE, !lane_get(lane, SECOND_WRITE));
    } else if (port == 0xD) {
        lane_put(lane, SECOND_WRITE, 0);
        countdown_run(lane, value & 0x10U);
        countdown_acknowledge(lane);
    } else if (port == 0xE) {
        mapper_mirror_by_code(lane, value);
    } else {
        mapper_map_prg(lane, 0x8000, 0x4000, value);
    }
}

// NesHawk has no one-screen modes here.
static void map_nametables(Lane *lane) {
    const uint32_t control = lane_get(lane, NAMETABLE_CONTROL);
    const uint32_t code = control & (lane->nes->setup.emulator == EMULATOR_NESHAWK ? 1 : 3);
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        const uint32_t table = code < 2 ? quarter >> code & 1 : code & 1;
        mapper_map_nametable(lane, quarter,
                             control & NAMETABLES_IN_ROM
                                 ? mapper_chr_page(lane, lane_get(lane, NAMETABLE_BANKS + table) | 0x80U)
                                 : mapper_nametable_page(table));
    }
}

static void write_4(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    if (port < 0xC) {
        mapper_map_chr(lane, port % 4 * 0x800, 0x800, lane_value(lane, 0xFF));
    } else if (port < 0xF) {
        lane_put(lane, NAMETABLE_BANKS + port % 4, lane_value(lane, 0xFF));
        map_nametables(lane);
    } else {
        mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, lane->nes->timing.fceux ? 0x07 : 0x0F));
    }
}

const Mapper mappers_sunsoft[] = {
    {"Sunsoft-3", 67, .bank_size = 0x4000, .fixed_banks = 1, .power_on = power_on, .write = write_3,
     COUNTDOWN(rule_3)},
    {"Sunsoft-4", 68, .bank_size = 0x4000, .fixed_banks = 1, .free_video = true,
     .fceux_ram = BOARD_RAM_ALWAYS, .power_on = power_on, .write = write_4},
    {0},
};
