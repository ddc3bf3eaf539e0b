// Taito's X1-005 and X1-017. Their registers are at $7EF0, and their RAM opens only to the right key.
#include "machine/nes/mapper.h"

enum { CHR_BANKS = ROW_MAPPER, SWAPS_CHR = CHR_BANKS + 6, RAM_KEYS };
enum { REGISTERS = 0x7EF0, CONTROL = 6, FIRST_KEY, FIRST_PRG = 10 };
enum { X1_017 = 82, REWIRED_X1_005 = 207 };
enum { SMALL_RAM = 0x7F00, SMALL_RAM_KEY = 0xA3, LARGE_RAM_END = 0x7400 };

static void map_chr(Lane *lane, uint32_t index) {
    const uint32_t number = lane->nes->mapper->number;
    const uint32_t bank = lane_get(lane, CHR_BANKS + index);
    const uint32_t swap = lane_get(lane, SWAPS_CHR) ? 0x1000 : 0;
    if (index >= 2) {
        mapper_map_chr(lane, (index + 2) * CHR_PAGE ^ swap, CHR_PAGE, bank);
        return;
    }
    mapper_map_chr(lane, index * 0x800 ^ swap, 0x800,
                   bank / 2 & (lane->nes->timing.fceux && number != X1_017 ? 0x3F : 0x7F));
    for (uint32_t i = 0; i < 2 && number == REWIRED_X1_005; i++) {
        mapper_map_nametable(lane, index * 2 + i, mapper_nametable_page(bank >> 7));
    }
}

static void map_all_chr(Lane *lane) {
    for (uint32_t index = 0; index < 6; index++) {
        map_chr(lane, index);
    }
}

static void power_on(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    mapper_fill_prg(lane, 0xE000, 0x2000);
    mapper_mirror(lane, fceux ? MIRROR_HORIZONTAL : MIRROR_VERTICAL);
    map_all_chr(lane);
    mapper_map_ram(lane, fceux ? CART_RAM_READ_ONLY : CART_RAM_OFF);
}

static void write_chr(Lane *lane, uint32_t port) {
    lane_put(lane, CHR_BANKS + port, lane_value(lane, 0xFF));
    map_chr(lane, port);
}

// 0 if it is locked or not there. The real chip has 128 bytes, twice over; FCEUX has 256.
static uint32_t small_ram_row(Lane *lane) {
    const bool open = lane->address >> 8 == SMALL_RAM >> 8 && lane_get(lane, RAM_KEYS) == SMALL_RAM_KEY;
    return open ? lane->nes->own_ram_row + lane->address % (lane->nes->timing.fceux ? 0x100U : 0x80U) : 0;
}

static uint8_t read_005(Lane *lane) {
    const uint32_t row = small_ram_row(lane);
    if (row != 0) {
        return lane_answer_row(lane, row);
    }
    return lane->nes->timing.fceux && lane->address >= SMALL_RAM ? 0xFF : mapper_open_bus(lane);
}

// From CONTROL on, each register has two addresses. FCEUX knows only the first for two of them.
static void write_005(Lane *lane) {
    const uint32_t port = (uint32_t)lane->address - REGISTERS;
    const uint32_t pair = lane->nes->timing.fceux ? port : port & ~1U;
    if (port < CONTROL) {
        write_chr(lane, port);
    } else if (pair == CONTROL && lane->nes->mapper->number != REWIRED_X1_005) {
        mapper_mirror_by_code(lane, !lane_value(lane, 1));
    } else if (pair == CONTROL + 2) {
        lane_put(lane, RAM_KEYS, lane_value(lane, 0xFF));
    } else if (port - FIRST_PRG < 6) {
        mapper_map_prg(lane, 0x8000 + (port - FIRST_PRG) / 2 * 0x2000, 0x2000, lane_value(lane, 0xFF));
    } else if (small_ram_row(lane) != 0) {
        lane_copy_value(lane, small_ram_row(lane));
    }
}

// Each 2 KiB has its own key, which FCEUX leaves out.
static bool large_ram_is_open(Lane *lane) {
    static const uint8_t keys[] = {0xCA, 0x69, 0x84};
    const uint32_t part = (lane->address - 0x6000U) >> 11;
    if (lane->nes->timing.fceux) {
        return lane->address < 0x8000;
    }
    return part < COUNT_OF(keys) && lane->address < LARGE_RAM_END &&
           lane_get(lane, RAM_KEYS + part) == keys[part];
}

static uint8_t read_017(Lane *lane) {
    const Nes *nes = lane->nes;
    return nes->cart_ram_pages > 0 && large_ram_is_open(lane)
               ? lane_answer_row(lane, nes->cart_ram_row + lane->address % PRG_PAGE)
               : mapper_open_bus(lane);
}

static void write_017(Lane *lane) {
    const uint32_t port = (uint32_t)lane->address - REGISTERS;
    if (port < CONTROL) {
        write_chr(lane, port);
    } else if (port == CONTROL) {
        mapper_mirror_by_code(lane, !lane_value(lane, 1));
        lane_put(lane, SWAPS_CHR, lane_value(lane, 2));
        map_all_chr(lane);
    } else if (port < FIRST_PRG) {
        lane_put(lane, RAM_KEYS + port - FIRST_KEY, lane_value(lane, 0xFF));
    } else if (port < FIRST_PRG + 3) {
        mapper_map_prg(lane, 0x8000 + (port - FIRST_PRG) * 0x2000, 0x2000, lane_value(lane, 0xFC) >> 2);
    } else if (large_ram_is_open(lane)) {
        mapper_write_ram(lane);
    }
}

#define X1 .bank_size = 0x2000, .fixed_banks = 1, .first_port = 0x6000, .power_on = power_on
#define X1_005 X1, .ram = BOARD_RAM_NEVER, .own_ram = {0x100, SMALL_RAM, 0x100, false}, .write = write_005

const Mapper mappers_taito_x1[] = {
    {"Taito X1-005", 80, X1_005, .read = read_005},
    {"Taito X1-005 with one-screen banks", REWIRED_X1_005, .only_in = IN_FCEUX | IN_QUICKNES, X1_005},
    {"Taito X1-005 with one-screen banks", REWIRED_X1_005, X1_005, .read = read_005},
    {"Taito X1-017", X1_017, X1, .ram = BOARD_RAM_ALWAYS, .fceux_ram = BOARD_RAM_ALWAYS, .write = write_017,
     .read = read_017},
    {0},
};
