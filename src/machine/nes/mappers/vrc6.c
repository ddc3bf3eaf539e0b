// Konami's VRC6, in the one mode of CHR banks that its three games use. Its sound cannot be read.
#include "machine/nes/mappers/vrc_irq.h"

enum { SWAPPED_LINES = 26 };

static void power_on(Lane *lane) {
    mapper_map_prg(lane, 0xC000, 0x2000, lane->nes->timing.quicknes ? -2 : 0);
    mapper_fill_chr(lane, CHR_PAGE);
    mapper_mirror(lane, MIRROR_VERTICAL);
}

static void write_register(Lane *lane) {
    const uint32_t address = lane->address;
    const uint32_t low =
        lane->nes->mapper->number == SWAPPED_LINES ? (address >> 1 & 1) | (address << 1 & 2) : address & 3;
    const uint32_t port = (address & 0xF000) | low;
    const uint32_t prg_port = lane->nes->timing.cycle_exact ? port & 0xF000 : port;
    if (prg_port == 0x8000 || prg_port == 0xC000) {
        mapper_map_prg(lane, prg_port, prg_port == 0x8000 ? 0x4000 : 0x2000, lane_value(lane, 0xFF));
    } else if (port == 0xB003) {
        mapper_mirror_by_code(lane, lane_value(lane, 0x0C) >> 2);
    } else if (port >= 0xD000 && port < 0xF000) {
        mapper_map_chr(lane, (port < 0xE000 ? 0 : 0x1000) + low * CHR_PAGE, CHR_PAGE, lane_value(lane, 0xFF));
    } else if (port == 0xF000) {
        vrc_irq_write_reload(lane, 0xFF, lane_value(lane, 0xFF));
    } else if (port == 0xF001) {
        vrc_irq_write_control(lane, false);
    } else if (port == 0xF002) {
        vrc_irq_acknowledge(lane);
    }
}

#define CHIP                                                                                                 \
    .bank_size = 0x2000, .fixed_banks = 1, .quicknes_ram = BOARD_RAM_ALWAYS, .power_on = power_on,           \
    .write = write_register, VRC_IRQ

const Mapper mappers_vrc6[] = {
    {"Konami VRC6a", 24, CHIP, .first_port = 0x6000, .read = mapper_read_zeros_in_fceux},
    {"Konami VRC6b", SWAPPED_LINES, CHIP, .fceux_ram = BOARD_RAM_ALWAYS},
    {0},
};
