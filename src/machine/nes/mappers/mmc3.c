// Eight bank registers and a scanline counter, and the boards that wire those banks in other ways.
#include "machine/nes/mappers/mmc3_irq.h"

enum { BANKS = ROW_MAPPER, SELECT = BANKS + 8, OUTER, MMC6_ENABLED, MMC6_PROTECTION };
enum { ENABLE_MMC6_RAM = 0x20, SWAP_PRG = 0x40, SWAP_CHR = 0x80 };
enum { MMC3 = 4, THREE_GAMES = 37, TWO_GAMES = 47, NAMCO_3446 = 76, TXSROM = 118, TQROM = 119 };
enum { MMC6_SUBMAPPER = 1, MMC6_RAM_SIZE = 0x400 };

// On a multicart, OUTER holds the game's first bank of PRG. One game of the three has twice as many as the
// others.
static void map_prg(Lane *lane, uint32_t address, int32_t bank) {
    const uint32_t number = lane->nes->mapper->number;
    if (number == THREE_GAMES || number == TWO_GAMES) {
        const int32_t outer = lane_get(lane, OUTER);
        bank = outer | (bank & (number == TWO_GAMES || outer == 0x10 ? 0x0F : 0x07));
    }
    mapper_map_prg(lane, address, 0x2000, bank);
}

static void map_rewired_chr(Lane *lane, uint32_t address, uint32_t bank) {
    const Nes *nes = lane->nes;
    switch (nes->mapper->number) {
    case TXSROM:
        mapper_map_chr(lane, address, CHR_PAGE, bank & 0x7F);
        if (address < 0x1000) {
            mapper_map_nametable(lane, address / CHR_PAGE, mapper_nametable_page(bank >> 7));
        }
        break;
    case TQROM:
        mapper_map_video(lane, address,
                         bank & 0x40 ? video_page_at(nes->chr_ram_row) + bank % 8
                                     : mapper_chr_page(lane, bank & 0x3F));
        break;
    case NAMCO_3446:
        if (address >= 0x1000) {
            mapper_map_chr(lane, (address - 0x1000) * 2, 0x800, bank);
        }
        break;
    default:
        mapper_map_chr(lane, address, CHR_PAGE,
                       (bank & 0x7F) | (lane_get(lane, OUTER) & (nes->timing.fceux ? 0x18U : 0x10U)) << 3);
    }
}

static void map_chr(Lane *lane, uint32_t address, uint32_t size, uint32_t bank) {
    if (lane->nes->mapper->number == MMC3) {
        mapper_map_chr(lane, address, size, bank);
        return;
    }
    for (uint32_t offset = 0; offset < size; offset += CHR_PAGE) {
        map_rewired_chr(lane, address + offset, (bank * size + offset) / CHR_PAGE);
    }
}

static void map_bank(Lane *lane, uint32_t index) {
    const uint32_t select = lane_get(lane, SELECT);
    const uint32_t bank = lane_get(lane, BANKS + index);
    const uint32_t chr_swap = select & SWAP_CHR ? 0x1000 : 0;
    const uint32_t prg_swap = select & SWAP_PRG ? 0x4000 : 0;
    if (index < 2) {
        map_chr(lane, index * 0x800 ^ chr_swap, 0x800, bank / 2);
    } else if (index < 6) {
        map_chr(lane, (index + 2) * 0x400 ^ chr_swap, 0x400, bank);
    } else if (index == 6) {
        map_prg(lane, 0x8000 ^ prg_swap, (int32_t)bank);
        map_prg(lane, 0xC000 ^ prg_swap, -2);
    } else {
        map_prg(lane, 0xA000, (int32_t)bank);
    }
}

static void map_all(Lane *lane) {
    for (uint32_t index = 0; index < 8; index++) {
        map_bank(lane, index);
    }
    map_prg(lane, 0xE000, -1);
}

static void reset_registers(Lane *lane) {
    static const uint8_t banks[] = {0, 2, 4, 5, 6, 7, 0, 1};
    for (uint32_t index = 0; index < COUNT_OF(banks); index++) {
        lane_put(lane, BANKS + index, banks[index]);
    }
    lane_put(lane, SELECT, 0);
    for (uint32_t row = MMC3_COUNTER; row <= MMC3_IRQ_ENABLED; row++) {
        lane_put(lane, row, 0);
    }
    if (lane->nes->mapper->number == THREE_GAMES) {
        lane_put(lane, OUTER, 0);
    }
    map_all(lane);
}

static void power_on(Lane *lane) {
    const Nes *nes = lane->nes;
    if (nes->timing.fceux && nes->mapper->number != MMC3) {
        mapper_mirror(lane, MIRROR_VERTICAL);
    }
    reset_registers(lane);
    mapper_map_ram(lane, nes->timing.quicknes      ? CART_RAM_OFF
                         : nes->mapper->first_port ? CART_RAM_READ_ONLY
                                                   : 0);
}

static void write_select(Lane *lane) {
    const uint32_t select = lane_value(lane, SWAP_CHR | SWAP_PRG | 7);
    const uint32_t changed = select ^ lane_get(lane, SELECT);
    lane_put(lane, SELECT, select);
    for (uint32_t index = 0; index < 7; index++) {
        if (changed & (index < 6 ? SWAP_CHR : SWAP_PRG)) {
            map_bank(lane, index);
        }
    }
}

// The MMC6 has the same number, and other meanings for these bits. FCEUX and NesHawk ignore them, QuickNES
// knows the value that MMC6 games write, and otherwise only a NES 2.0 header rules that chip out.
static void write_ram_protection(Lane *lane) {
    const Nes *nes = lane->nes;
    if (nes->timing.quicknes && lane_value(lane, 0x3F) == 0x30) {
        mapper_map_ram(lane, 0);
    } else if (nes->timing.quicknes || (nes->timing.hardware && nes->setup.rom->nes2)) {
        mapper_map_ram(lane, (lane_value(lane, 0x80) ? 0 : CART_RAM_OFF) |
                                 (lane_value(lane, 0x40) ? CART_RAM_READ_ONLY : 0));
    }
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address & 0xE001;
    if (port == 0x8000) {
        write_select(lane);
    } else if (port == 0x8001) {
        const uint32_t index = lane_get(lane, SELECT) & 7;
        lane_put(lane, BANKS + index, lane_value(lane, 0xFF));
        map_bank(lane, index);
    } else if (port >= 0xC000) {
        mmc3_irq_write(lane, (port >> 12 & 2) | (port & 1), 0);
    } else if (port == 0xA001) {
        write_ram_protection(lane);
    } else if (lane->nes->mapper->number != TXSROM) {
        mapper_mirror_by_code(lane, lane_value(lane, 1));
    }
}

static void write_multicart(Lane *lane) {
    if (lane->address >= 0x8000) {
        write_register(lane);
        return;
    }
    const uint32_t value = lane_value(lane, 7);
    const uint32_t of_three =
        lane->nes->timing.fceux ? value / 2 * 8 : (value & 4) * 4 | (value % 4 == 3 ? 8 : 0);
    lane_put(lane, OUTER, lane->nes->mapper->number == TWO_GAMES ? value % 2 * 0x10 : of_three);
    map_all(lane);
}

// Each half of the MMC6's RAM has a bit that allows writes, and above it one that allows any access.
static uint32_t mmc6_rights(Lane *lane) {
    return lane_get(lane, MMC6_PROTECTION) >> (lane->address & 0x200 ? 6 : 4) & 3U;
}

static uint32_t mmc6_row(const Lane *lane) {
    return lane->nes->own_ram_row + lane->address % MMC6_RAM_SIZE;
}

static uint8_t read_mmc6(Lane *lane) {
    if (lane->address < 0x7000 || !(lane_get(lane, MMC6_PROTECTION) & 0xA0)) {
        return lane->nes->timing.hardware ? mapper_open_bus(lane) : 0xFF;
    }
    return mmc6_rights(lane) & 2 ? lane_answer_row(lane, mmc6_row(lane)) : 0;
}

static void write_mmc6(Lane *lane) {
    const uint32_t port = lane->address & 0xE001;
    if (lane->address < 0x8000) {
        if (lane->address >= 0x7000 && mmc6_rights(lane) == 3) {
            lane_copy_value(lane, mmc6_row(lane));
        }
        return;
    }
    if (port == 0x8000) {
        lane_put(lane, MMC6_ENABLED, lane_value(lane, ENABLE_MMC6_RAM));
    }
    if (!lane_get(lane, MMC6_ENABLED) || port == 0xA001) {
        lane_put(lane, MMC6_PROTECTION, lane_get(lane, MMC6_ENABLED) ? lane_value(lane, 0xF0) : 0);
    }
    write_register(lane);
}

#define CHIP                                                                                                 \
    .bank_size = 0x2000, .fceux_power = FCEUX_CLEARS_RAM, .power_on = power_on,                              \
    .fceux_reset = reset_registers, MMC3_IRQ
#define MULTICART                                                                                            \
    CHIP, .ram = BOARD_RAM_NEVER, .fceux_ram = BOARD_RAM_ALWAYS, .first_port = 0x6000,                       \
          .write = write_multicart

const Mapper mappers_mmc3[] = {
    {"MMC6", MMC3, .only_in = IN_CYCLE_EXACT, .only_submapper = MMC6_SUBMAPPER, CHIP, .fixed_banks = 2,
     .ram = BOARD_RAM_NEVER, .own_ram = {MMC6_RAM_SIZE, 0x7000, MMC6_RAM_SIZE, true}, .first_port = 0x6000,
     .write = write_mmc6, .read = read_mmc6},
    {"MMC3", MMC3, CHIP, .fixed_banks = 2, .fceux_ram = BOARD_RAM_ALWAYS, .quicknes_ram = BOARD_RAM_ALWAYS,
     .write = write_register},
    {"TxSROM", TXSROM, CHIP, .fixed_banks = 2, .fceux_ram = BOARD_RAM_ALWAYS, .write = write_register},
    {"TQROM", TQROM, CHIP, .fixed_banks = 2, .chr_ram_beside_rom = true, .write = write_register},
    {"PAL-ZZ", THREE_GAMES, MULTICART},
    {"NES-QJ", TWO_GAMES, MULTICART},
    {"Namco 3446, which FCEUX takes for an MMC3", NAMCO_3446, .only_in = IN_FCEUX, CHIP, .fixed_banks = 2,
     .write = write_register},
    {0},
};
