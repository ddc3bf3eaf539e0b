// The MMC5: ROM or RAM in each window, separate banks for tiles and sprites, a multiplier, and 1 KiB of its
// own RAM, which can be a nametable or give each tile its own bank and palette.
//
// Its split screen is not drawn, as in NesHawk. Its sound channels are not run, and report that they are
// silent.
#include "machine/nes/mappers/mmc5_irq.h"
#include "machine/nes/screen.h"

enum {
    PRG_MODE = ROW_MAPPER, // these eight are $5100 to $5107
    CHR_MODE,
    RAM_KEYS,
    OWN_RAM_MODE = RAM_KEYS + 2,
    NAMETABLES,
    FILL_TILE,
    FILL_PALETTE,
    PRG_BANKS,                           // from $6000 up
    CHR_BANKS = PRG_BANKS + CPU_WINDOWS, // words: eight for sprites, then four for tiles
    CHR_TOP = CHR_BANKS + 2 * 12,
    WROTE_TILE_BANK, // more lately than a sprite's
    FACTORS,
};
_Static_assert(FACTORS + 2 <= (int)MMC5_IRQ_FIRST_ROW, "the registers fit");

enum { AS_NAMETABLE, AS_ATTRIBUTES, AS_RAM, AS_ROM };
enum { IN_ROM = 0x80, OWN_RAM = 0x5C00, ATTRIBUTES = 0x3C0 };
// In 1 KiB of Mapper.own_ram.
enum { OWN_RAM_PAGE, FILL_PAGE, ZEROS_PAGE, OWN_PAGES };

// Bit 2 of a bank picks one of two chips. With 16 KiB each has one bank; with 8 or 32, the second is missing.
static void map_ram(Lane *lane, uint32_t address, uint32_t bank) {
    const uint32_t pages = lane->nes->cart_ram_pages;
    const bool unlocked = (lane_get(lane, RAM_KEYS) % 4 == 2 && lane_get(lane, RAM_KEYS + 1) % 4 == 1) ||
                          lane->nes->setup.emulator == EMULATOR_NESHAWK;
    const uint32_t page = pages == 2               ? bank >> 2 & 1
                          : bank & 4 && pages <= 4 ? CART_RAM_OFF
                                                   : bank & CART_RAM_BANK;
    mapper_map_ram_at(lane, address, page | (unlocked ? 0 : CART_RAM_READ_ONLY));
}

static void map_prg(Lane *lane) {
    // For each mode and window, the register, and the low bits that come from the address instead.
    static const uint8_t registers[4][4] = {{4, 4, 4, 4}, {2, 2, 4, 4}, {2, 2, 3, 4}, {1, 2, 3, 4}};
    static const uint8_t spans[4][4] = {{3, 3, 3, 3}, {1, 1, 1, 1}, {1, 1, 0, 0}, {0, 0, 0, 0}};
    const uint32_t mode = lane_get(lane, PRG_MODE) % 4U;
    for (uint32_t window = 0; window < 4; window++) {
        const uint32_t index = registers[mode][window];
        const uint32_t value = lane_get(lane, PRG_BANKS + (mode == 0 && lane->nes->timing.fceux ? 2 : index));
        const uint32_t bank =
            (value & 0x7FU & ~(uint32_t)spans[mode][window]) | (window & spans[mode][window]);
        if (value & IN_ROM || index == 4) {
            mapper_map_prg(lane, 0x8000 + window * 0x2000, 0x2000, (int32_t)bank);
        } else {
            map_ram(lane, 0x8000 + window * 0x2000, bank);
        }
    }
    map_ram(lane, 0x6000, lane_get(lane, PRG_BANKS));
}

static void map_nametables(Lane *lane) {
    const uint32_t own = video_page_at(lane->nes->own_ram_row);
    const bool hidden = lane_get(lane, OWN_RAM_MODE) % 4 >= AS_RAM && !lane->nes->timing.fceux;
    const uint32_t pages[] = {mapper_nametable_page(0), mapper_nametable_page(1),
                              hidden ? (own + ZEROS_PAGE) | VIDEO_READ_ONLY : own,
                              (own + FILL_PAGE) | VIDEO_READ_ONLY};
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        mapper_map_nametable(lane, quarter, pages[lane_get(lane, NAMETABLES) >> quarter * 2 & 3]);
    }
}

static void fill_page(Lane *lane, uint32_t page, uint32_t tile, uint32_t palette) {
    const uint32_t spread =
        lane->nes->timing.fceux ? palette | palette << 2 | palette << 4 | palette << 6 : palette % 4 * 0x55;
    for (uint32_t offset = 0; offset < CHR_PAGE; offset++) {
        lane_change(lane, lane->nes->own_ram_row + page * CHR_PAGE + offset,
                    offset < ATTRIBUTES ? tile : spread);
    }
}

static void apply_setting(Lane *lane, uint32_t row) {
    if (row == OWN_RAM_MODE || row == NAMETABLES) {
        map_nametables(lane);
    } else if (row == FILL_TILE || row == FILL_PALETTE) {
        fill_page(lane, FILL_PAGE, lane_get(lane, FILL_TILE), lane_get(lane, FILL_PALETTE));
    } else if (row != CHR_MODE) {
        map_prg(lane);
    }
}

// FCEUX starts with most bits set.
static void power_on(Lane *lane) {
    const bool fceux = lane->nes->timing.fceux;
    for (uint32_t row = PRG_MODE; row < CHR_TOP && fceux; row++) {
        const bool cleared =
            row == OWN_RAM_MODE || row == PRG_BANKS || (row >= CHR_BANKS && (row - CHR_BANKS) % 2);
        lane_put(lane, row, cleared ? 0 : 0xFF);
    }
    for (uint32_t window = 1; window < CPU_WINDOWS; window++) {
        lane_put(lane, PRG_BANKS + window, fceux || window == CPU_WINDOWS - 1 ? 0xFF : IN_ROM);
    }
    lane_put(lane, PRG_MODE, 3);
    fill_page(lane, ZEROS_PAGE, 0, 0);
    apply_setting(lane, PRG_MODE);
    apply_setting(lane, NAMETABLES);
    apply_setting(lane, FILL_TILE);
}

// Only tall sprites keep the two sets of banks apart. With small ones, FCEUX draws tiles from the last one
// written.
static bool uses_tile_banks(Lane *lane, FetchKind kind) {
    const bool tall = lane_get(lane, ROW_CONTROL) & CONTROL_TALL_SPRITES;
    if (kind == FETCH_FOR_SPRITE || (!tall && !lane->nes->timing.fceux)) {
        return false;
    }
    return (tall && kind == FETCH_FOR_TILE) || lane_get(lane, WROTE_TILE_BANK);
}

static bool has_attributes(Lane *lane) {
    return lane_get(lane, OWN_RAM_MODE) % 4 == AS_ATTRIBUTES;
}

static uint32_t attributes_of(Lane *lane, uint32_t tile) {
    return lane_get(lane, lane->nes->own_ram_row + tile % CHR_PAGE);
}

static VideoPlace locate_pattern(Lane *lane, const PatternFetch *fetch) {
    const uint32_t window = fetch->address / CHR_PAGE;
    uint32_t pages = 4;
    uint32_t bank = 0;
    if (fetch->kind == FETCH_FOR_TILE && has_attributes(lane)) {
        bank = lane_get(lane, CHR_TOP) * 0x40U + attributes_of(lane, fetch->tile) % 0x40;
    } else {
        pages = 8U >> lane_get(lane, CHR_MODE) % 4;
        const uint32_t last = window | (pages - 1);
        bank = (uint32_t)lane_get_word(
            lane, CHR_BANKS + 2 * (uses_tile_banks(lane, fetch->kind) ? 8 + last % 4 : last));
    }
    return mapper_chr_page(lane, bank * pages + window % pages) * CHR_PAGE + fetch->address % CHR_PAGE;
}

static int32_t tile_palette(Lane *lane, uint32_t tile) {
    return has_attributes(lane) ? (int32_t)(attributes_of(lane, tile) >> 6) : -1;
}

// For a register that the picture depends on.
static bool change_picture(Lane *lane, uint32_t row, uint32_t value) {
    if (lane_get(lane, row) == value) {
        return false;
    }
    screen_catch_up(lane);
    lane_put(lane, row, value);
    return true;
}

static void write_own_ram(Lane *lane) {
    const uint32_t mode = lane_get(lane, OWN_RAM_MODE) % 4U;
    if (mode < AS_RAM) {
        screen_catch_up(lane);
    }
    if (mode != AS_ROM) {
        lane_copy_value(lane, lane->nes->own_ram_row + lane->address % CHR_PAGE);
    }
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address;
    if (port - 0x5100 < 8) {
        if (change_picture(lane, PRG_MODE + port % 8, lane_value(lane, 0xFF))) {
            apply_setting(lane, PRG_MODE + port % 8);
        }
    } else if (port - 0x5113 < CPU_WINDOWS) {
        lane_put(lane, PRG_BANKS + port - 0x5113, lane_value(lane, 0xFF));
        map_prg(lane);
    } else if (port - 0x5120 < 12) {
        change_picture(lane, CHR_BANKS + 2 * (port % 16), lane_value(lane, 0xFF));
        change_picture(lane, CHR_BANKS + 2 * (port % 16) + 1, lane_get(lane, CHR_TOP));
        change_picture(lane, WROTE_TILE_BANK, port % 16 >= 8);
    } else if (port == 0x5130) {
        change_picture(lane, CHR_TOP, lane_value(lane, 3));
    } else if (port == 0x5203) {
        mmc5_irq_write_line(lane);
    } else if (port == 0x5204) {
        mmc5_irq_write_enable(lane);
    } else if (port - 0x5205 < 2) {
        lane_copy_value(lane, FACTORS + port - 0x5205);
    } else if (port - OWN_RAM < CHR_PAGE) {
        write_own_ram(lane);
    }
}

static uint8_t read_register(Lane *lane) {
    const Nes *nes = lane->nes;
    const uint32_t port = lane->address;
    if (port == 0x5204) {
        return mmc5_irq_read_status(lane);
    }
    if (port - 0x5205 < 2) {
        return (uint8_t)(lane_get(lane, FACTORS) * lane_get(lane, FACTORS + 1) >> (port - 0x5205) * 8);
    }
    if (port - OWN_RAM < CHR_PAGE && (nes->timing.fceux || lane_get(lane, OWN_RAM_MODE) % 4 >= AS_RAM)) {
        return lane_answer_row(lane, nes->own_ram_row + port % CHR_PAGE);
    }
    if ((port == 0x5010 || port == 0x5015) && !nes->timing.fceux) {
        return 0;
    }
    return port < 0x6000 && nes->setup.emulator == EMULATOR_NESHAWK ? 0xFF : mapper_open_bus(lane);
}

const Mapper mappers_mmc5[] = {
    {"MMC5", 5, .only_in = IN_CYCLE_EXACT | IN_FCEUX, .bank_size = 0x2000, .fixed_banks = 1, .free_prg = true,
     .free_video = true, .ram = BOARD_RAM_MOST, .fceux_ram = BOARD_RAM_MOST, .fceux_power = FCEUX_STRIPES_RAM,
     .own_ram = {OWN_PAGES * CHR_PAGE, OWN_RAM, CHR_PAGE, false}, .first_port = 0x5000, .power_on = power_on,
     .write = write_register, .read = read_register, .irq = &mmc5_irq, .locate_pattern = locate_pattern,
     .tile_palette = tile_palette},
    {0},
};
