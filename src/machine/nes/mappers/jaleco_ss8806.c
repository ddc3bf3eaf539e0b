// Bank registers that are written four bits at a time, and a counter of cycles. Its speech chip cannot be
// read.
#include "machine/nes/mappers/countdown.h"

// A pair of ports is one register: three banks of PRG, one unused, then eight of CHR.
enum { BANKS = ROW_MAPPER, FIRST_CHR = 4 };

// FCEUX always counts with all 16 bits.
static Countdown rule(Lane *lane) {
    if (lane->nes->timing.fceux) {
        return (Countdown){0, THEN_STOPS_AT_ZERO, .idles_at_zero = true};
    }
    const uint32_t control = lane_get(lane, COUNTDOWN_RUNS);
    return (Countdown){1, lane->nes->timing.hardware ? THEN_WRAPS : THEN_RELOADS,
                       .frozen = control & 8   ? 0xFFF0
                                 : control & 4 ? 0xFF00
                                 : control & 2 ? 0xF000
                                               : 0};
}

static void power_on(Lane *lane) {
    mapper_fill_chr(lane, CHR_PAGE);
    mapper_mirror(lane, MIRROR_HORIZONTAL);
    if (lane->nes->timing.fceux) {
        lane_put_word(lane, BANKS + 1, 0xFE01);
    } else {
        mapper_fill_prg(lane, 0xE000, 0x2000);
        lane_put_word(lane, COUNTDOWN_LEFT, 0xFFFF);
        lane_put_word(lane, COUNTDOWN_RELOAD, 0xFFFF);
    }
}

static void write_bank(Lane *lane) {
    const uint32_t address = lane->address;
    const uint32_t index = (address >> 11 & (lane->nes->timing.fceux ? 0x0F : 0x0E)) | (address >> 1 & 1);
    const uint8_t bank = mapper_write_nibble(lane, BANKS + index, address & 1);
    if (index >= FIRST_CHR) {
        mapper_map_chr(lane, (index - FIRST_CHR) * CHR_PAGE, CHR_PAGE, bank);
    } else if (index < 3) {
        mapper_map_prg(lane, 0x8000 + index * 0x2000, 0x2000, bank);
    }
}

static void write_register(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    const uint32_t port = lane->address & 0xF003;
    if (port < 0xE000) {
        write_bank(lane);
    } else if (port < 0xF000) {
        countdown_write_reload(lane, 0x0FU << port % 4 * 4, lane_value(lane, 0x0F) * 0x1111U);
    } else if (port == 0xF000) {
        countdown_reload(lane);
    } else if (port == 0xF001) {
        countdown_run(lane, lane_value(lane, 1) ? lane_value(lane, 0x0F) : 0);
    } else if (port == 0xF002) {
        static const Mirroring mirrorings[] = {MIRROR_HORIZONTAL, MIRROR_VERTICAL, MIRROR_FIRST,
                                               MIRROR_SECOND};
        const uint32_t code = lane_value(lane, 3);
        mapper_mirror(lane, mirrorings[fceux && code == 3 ? 2 : code]);
    }
    if (port == 0xF001 || (port == 0xF000 && !fceux)) {
        countdown_acknowledge(lane);
    }
}

const Mapper mappers_jaleco_ss8806[] = {
    {"Jaleco SS8806", 18, .bank_size = 0x2000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS,
     .power_on = power_on, .write = write_register, COUNTDOWN(rule)},
    {0},
};
