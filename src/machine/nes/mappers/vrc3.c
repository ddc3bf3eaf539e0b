// Konami's VRC3: one bank of PRG, and a counter that counts cycles upward with 8 or 16 bits.
#include "machine/nes/mappers/countdown.h"

enum { CONTROL = ROW_MAPPER };
enum { ENABLED_AFTER_ACKNOWLEDGE = 1, ENABLED = 2, EIGHT_BITS = 4 };

static Countdown rule(Lane *lane) {
    return (Countdown){1, THEN_RELOADS, .frozen = lane_get(lane, COUNTDOWN_RUNS) & EIGHT_BITS ? 0xFF00 : 0};
}

static void power_on(Lane *lane) {
    lane_put_word(lane, COUNTDOWN_LEFT, 0xFFFF);
    lane_put_word(lane, COUNTDOWN_RELOAD, 0xFFFF);
}

static void enable(Lane *lane, bool enabled) {
    countdown_run(lane, enabled ? ENABLED | (lane_get(lane, CONTROL) & EIGHT_BITS) : 0);
    countdown_acknowledge(lane);
}

// With 8 bits, FCEUX sets the bits of the reload value in the counter, and clears none.
static void write_control(Lane *lane) {
    const uint32_t control = lane_value(lane, 7);
    const uint32_t reload = (uint32_t)lane_get_word(lane, COUNTDOWN_RELOAD);
    if (control & ENABLED && control & EIGHT_BITS) {
        countdown_write(lane, (lane->nes->timing.fceux ? ~reload : 0xFF) & 0xFF, reload);
    } else if (control & ENABLED) {
        countdown_reload(lane);
    }
    lane_put(lane, CONTROL, control);
    enable(lane, control & ENABLED);
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    if (port < 0xC) {
        countdown_write_reload(lane, 0x0FU << port % 4 * 4, ~(lane_value(lane, 0x0F) * 0x1111U));
    } else if (port == 0xC) {
        write_control(lane);
    } else if (port == 0xD) {
        enable(lane, lane_get(lane, CONTROL) & ENABLED_AFTER_ACKNOWLEDGE);
    } else if (port == 0xF) {
        mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, 0x0F));
    }
}

const Mapper mappers_vrc3[] = {
    {"Konami VRC3", 73, .only_in = IN_CYCLE_EXACT | IN_FCEUX, .bank_size = 0x4000, .fixed_banks = 1,
     .fceux_ram = BOARD_RAM_ALWAYS, .power_on = power_on, .write = write_register, COUNTDOWN(rule)},
    {0},
};
