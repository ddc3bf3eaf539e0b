// Konami's VRC2 and VRC4. Each board wires other address lines to the chip's two. One mapper number stands
// for several boards, so all their lines are taken together.
#include "machine/nes/mappers/vrc_irq.h"

enum { CHR_BANKS = ROW_MAPPER, CHR_TOPS = CHR_BANKS + 8, FIRST_BANK = CHR_TOPS + 8, SWAPS_PRG, STORED_BIT };
enum { VRC2A = 22, VRC2_SUBMAPPER = 3 };

// FCEUX and QuickNES give every board the VRC4's registers.
static bool is_vrc2(const Nes *nes) {
    return nes->timing.cycle_exact &&
           (nes->mapper->number == VRC2A || nes->cartridge.submapper == VRC2_SUBMAPPER);
}

static uint32_t port_of(const Lane *lane) {
    const uint32_t number = lane->nes->mapper->number;
    const uint32_t low = number == 21 ? 0x42 : number == VRC2A ? 0x02 : number == 23 ? 0x15 : 0x0A;
    const uint32_t high = number == 21 ? 0x84 : number == VRC2A ? 0x01 : number == 23 ? 0x2A : 0x05;
    return (lane->address & 0xF000U) | (lane->address & high ? 2 : 0) | (lane->address & low ? 1 : 0);
}

static void power_on(Lane *lane) {
    if (!lane->nes->timing.cycle_exact) {
        mapper_fill_prg(lane, 0xC000, 0x2000);
    }
    if (lane->nes->setup.rom->chr) {
        mapper_fill_chr(lane, CHR_PAGE);
    }
    mapper_mirror(lane, MIRROR_VERTICAL);
}

// The ninth bit is only in FCEUX and on the console. The VRC2a drops the lowest.
static void write_chr(Lane *lane, uint32_t port) {
    const Nes *nes = lane->nes;
    const uint32_t window = ((port >> 12) - 0xB) * 2 + port / 2 % 2;
    const uint32_t low = mapper_write_nibble(lane, CHR_BANKS + window, port % 2);
    if (port % 2 && (nes->timing.fceux || nes->timing.hardware)) {
        lane_put(lane, CHR_TOPS + window, lane_value(lane, 0x10) >> 4);
    }
    const uint32_t bank = lane_get(lane, CHR_TOPS + window) * 0x100U | low;
    if (nes->setup.rom->chr) {
        mapper_map_chr(lane, window * CHR_PAGE, CHR_PAGE, nes->mapper->number == VRC2A ? bank / 2 : bank);
    }
}

static void write_irq(Lane *lane, uint32_t port) {
    if (port < 2) {
        vrc_irq_write_reload(lane, port ? 0xF0 : 0x0F, lane_value(lane, 0x0F) * 0x11U);
    } else if (port == 2) {
        vrc_irq_write_control(lane, true);
    } else {
        vrc_irq_acknowledge(lane);
    }
}

static void write_first_bank(Lane *lane, uint32_t row, uint32_t value) {
    lane_put(lane, row, value);
    const uint32_t swap = lane_get(lane, SWAPS_PRG) ? 0x4000 : 0;
    mapper_map_prg(lane, 0x8000 ^ swap, 0x2000, lane_get(lane, FIRST_BANK));
    mapper_map_prg(lane, 0xC000 ^ swap, 0x2000, -2);
}

static void write_register(Lane *lane) {
    const Nes *nes = lane->nes;
    const uint32_t port = port_of(lane);
    if (port < 0x8000) {
        lane_put(lane, STORED_BIT, port < 0x7000 ? lane_value(lane, 1) : lane_get(lane, STORED_BIT));
    } else if (port < 0x9000) {
        write_first_bank(lane, FIRST_BANK, lane_value(lane, 0x1F));
    } else if (port < 0x9002 || (port < 0xA000 && is_vrc2(nes))) {
        if (!nes->timing.fceux || lane_value(lane, 0xFF) != 0xFF) { // FCEUX ignores that one value
            mapper_mirror_by_code(lane, lane_value(lane, is_vrc2(nes) ? 1 : 3));
        }
    } else if (port < 0xA000) {
        write_first_bank(lane, SWAPS_PRG, lane_value(lane, 2));
    } else if (port < 0xB000) {
        mapper_map_prg(lane, 0xA000, 0x2000, lane_value(lane, 0x1F));
    } else if (port < 0xF000) {
        write_chr(lane, port);
    } else if (nes->mapper->irq && !is_vrc2(nes)) {
        write_irq(lane, port % 4);
    }
}

// A VRC2 with no RAM keeps one bit at $6000, which games test.
static uint8_t read_stored_bit(Lane *lane) {
    return is_vrc2(lane->nes) && lane->address < 0x7000 ? lane_value(lane, 0xFE) | lane_get(lane, STORED_BIT)
                                                        : mapper_open_bus(lane);
}

#define CHIP                                                                                                 \
    .bank_size = 0x2000, .fixed_banks = 2, .first_port = 0x6000, .power_on = power_on,                       \
    .write = write_register, .read = read_stored_bit
// NesHawk's prescaler starts a cycle late, and its IRQ line follows a cycle after that.
#define VRC4 CHIP, .fceux_ram = BOARD_RAM_ALWAYS, .quicknes_ram = BOARD_RAM_ALWAYS, VRC_IRQ, .irq_delay = 2

const Mapper mappers_vrc4[] = {
    {"Konami VRC4a or c", 21, VRC4},        {"Konami VRC2a", VRC2A, .only_in = IN_QUICKNES, CHIP, VRC_IRQ},
    {"Konami VRC2a", VRC2A, CHIP},          {"Konami VRC2b, VRC4e or f", 23, VRC4},
    {"Konami VRC2c, VRC4b or d", 25, VRC4}, {0},
};
