// Sunsoft's FME-7 and 5B: $8000 picks one of sixteen registers, and $A000 writes it. Its sound cannot be
// read.
#include "machine/nes/mappers/countdown.h"

enum { SELECT = ROW_MAPPER };
enum { WINDOW_6000 = 8, MIRRORING = 12, IRQ_CONTROL, COUNT_LOW, COUNT_HIGH };
enum { RAISES = 0x01, COUNTS = 0x80, RAM_CHOSEN = 0x40, RAM_ENABLED = 0x80 };

// NesHawk raises the IRQ even if it is not enabled.
static Countdown rule(Lane *lane) {
    const Nes *nes = lane->nes;
    if (nes->timing.fceux) {
        return (Countdown){.end = THEN_STOPS_AT_ONES};
    }
    const bool silent = lane_get(lane, COUNTDOWN_RUNS) != (COUNTS | RAISES);
    return (Countdown){1, THEN_WRAPS, .silent = silent && nes->setup.emulator != EMULATOR_NESHAWK};
}

static void write_irq_control(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    const bool runs = lane_value(lane, timing->fceux ? 0xFF : timing->quicknes ? RAISES : COUNTS);
    countdown_run(lane, !runs ? 0 : timing->fceux ? 1 : lane_value(lane, COUNTS | RAISES));
    countdown_acknowledge(lane);
}

static void map_6000(Lane *lane, uint32_t value) {
    if (value & RAM_CHOSEN || (value & RAM_ENABLED && lane->nes->timing.quicknes)) {
        mapper_map_ram(lane,
                       (value & CART_RAM_BANK) | (value >= (RAM_CHOSEN | RAM_ENABLED) ? 0 : CART_RAM_OFF));
    } else {
        mapper_map_prg(lane, 0x6000, 0x2000, value & 0x3F);
    }
}

static void power_on(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    mapper_fill_prg(lane, 0xE000, 0x2000);
    mapper_fill_chr(lane, CHR_PAGE);
    mapper_mirror(lane, MIRROR_VERTICAL);
    map_6000(lane, timing->quicknes ? RAM_CHOSEN : 0);
    lane_put_word(lane, COUNTDOWN_LEFT, timing->cycle_exact ? 0 : 0xFFFF);
}

static void write_register(Lane *lane) {
    if (lane->address >> 13 == 4) {
        lane_put(lane, SELECT, lane_value(lane, 0x0F));
    }
    if (lane->address >> 13 != 5) {
        return;
    }
    const uint32_t select = lane_get(lane, SELECT);
    const uint8_t value = lane_value(lane, 0xFF);
    if (select < WINDOW_6000) {
        mapper_map_chr(lane, select * CHR_PAGE, CHR_PAGE, value);
    } else if (select == WINDOW_6000) {
        map_6000(lane, value);
    } else if (select < MIRRORING) {
        mapper_map_prg(lane, 0x6000 + (select - WINDOW_6000) * 0x2000, 0x2000, value & 0x3F);
    } else if (select == MIRRORING) {
        mapper_mirror_by_code(lane, value);
    } else if (select == IRQ_CONTROL) {
        write_irq_control(lane);
    } else {
        countdown_write(lane, select == COUNT_LOW ? 0x00FF : 0xFF00, value * 0x101U);
    }
}

static uint8_t read_disabled_ram(Lane *lane) {
    return lane->nes->setup.emulator == EMULATOR_NESHAWK ? 0xFF : mapper_open_bus(lane);
}

const Mapper mappers_fme7[] = {
    {"Sunsoft FME-7", 69, .bank_size = 0x2000, .fixed_banks = 1, .rom_at_6000 = true,
     .fceux_ram = BOARD_RAM_BY_HEADER, .quicknes_ram = BOARD_RAM_ALWAYS, .first_port = 0x6000,
     .power_on = power_on, .write = write_register, .read = read_disabled_ram, COUNTDOWN(rule)},
    {0},
};
