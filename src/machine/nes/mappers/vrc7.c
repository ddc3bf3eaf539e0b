// Konami's VRC7. Its two boards tell a pair of registers apart by different address lines. Its sound cannot
// be read.
#include "machine/nes/mappers/vrc_irq.h"

static void write_control(Lane *lane, uint32_t value) {
    mapper_mirror_by_code(lane, value);
    if (lane->nes->timing.quicknes) {
        mapper_map_ram(lane, (value & 0x80 ? 0 : CART_RAM_OFF) | (value & 0x40 ? CART_RAM_READ_ONLY : 0));
    }
}

static void power_on(Lane *lane) {
    mapper_fill_prg(lane, 0xE000, 0x2000);
    mapper_fill_chr(lane, CHR_PAGE);
    write_control(lane, 0);
}

static void write_register(Lane *lane) {
    enum { FIRST_CHR = 4, CONTROL = 12, IRQ_RELOAD, IRQ_CONTROL, IRQ_ACKNOWLEDGE };
    const uint32_t port = (lane->address >> 11 & 0x0EU) | (lane->address & 0x18 ? 1 : 0);
    if (port < 3) {
        mapper_map_prg(lane, 0x8000 + port * 0x2000, 0x2000, lane_value(lane, 0xFF));
    } else if (port >= FIRST_CHR && port < CONTROL) {
        mapper_map_chr(lane, (port - FIRST_CHR) * CHR_PAGE, CHR_PAGE, lane_value(lane, 0xFF));
    } else if (port == CONTROL) {
        write_control(lane, lane_value(lane, 0xFF));
    } else if (port == IRQ_RELOAD) {
        vrc_irq_write_reload(lane, 0xFF, lane_value(lane, 0xFF));
    } else if (port == IRQ_CONTROL) {
        vrc_irq_write_control(lane, false);
    } else if (port == IRQ_ACKNOWLEDGE) {
        vrc_irq_acknowledge(lane);
    }
}

// NesHawk delays the IRQ as on the VRC4.
const Mapper mappers_vrc7[] = {
    {"Konami VRC7", 85, .bank_size = 0x2000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS,
     .quicknes_ram = BOARD_RAM_ALWAYS, .power_on = power_on, .write = write_register, VRC_IRQ,
     .irq_delay = 2},
    {0},
};
