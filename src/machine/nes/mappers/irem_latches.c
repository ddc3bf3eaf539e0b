// Irem's boards with one latch.
#include "machine/nes/mapper.h"

enum { CHOSEN_BOARD = ROW_MAPPER };
enum { COSMO_CARRIER = 1, HOLY_DIVER = 3 };

// Napoleon Senki: 2 KiB of CHR ROM, then RAM.
static void power_on_napoleon(Lane *lane) {
    for (uint32_t window = 2; window < FIRST_NAMETABLE_WINDOW; window++) {
        mapper_map_video(lane, window * CHR_PAGE, video_page_at(lane->nes->chr_ram_row) + window);
    }
}

static void write_napoleon(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x8000, lane_value(lane, 0x07));
    mapper_map_chr(lane, 0, 0x800, lane_value(lane, 0xF0) >> 4);
}

// Two boards share mapper 78. FCEUX knows only one, and QuickNES guesses from the first write.
static bool is_holy_diver(Lane *lane) {
    const Nes *nes = lane->nes;
    if (!nes->timing.quicknes) {
        return !nes->timing.fceux && nes->cartridge.submapper == HOLY_DIVER;
    }
    if (!lane_get(lane, CHOSEN_BOARD)) {
        lane_put(lane, CHOSEN_BOARD, lane_value(lane, 0xFF) ? COSMO_CARRIER : HOLY_DIVER);
    }
    return lane_get(lane, CHOSEN_BOARD) == HOLY_DIVER;
}

static void power_on_78(Lane *lane) {
    mapper_mirror(lane, lane->nes->timing.quicknes ? MIRROR_SECOND : MIRROR_FIRST);
}

static void write_78(Lane *lane) {
    const bool high = lane_value(lane, 0x08);
    mapper_map_prg(lane, 0x8000, 0x4000, lane_value(lane, 0x07));
    mapper_map_chr(lane, 0, 0x2000, lane_value(lane, 0xF0) >> 4);
    mapper_mirror_by_code(lane, is_holy_diver(lane) ? !high : 2U + high);
}

static void power_on_tam(Lane *lane) {
    mapper_map_prg(lane, 0x8000, 0x4000, -1);
    mapper_map_prg(lane, 0xC000, 0x4000, lane->nes->timing.cycle_exact ? 0 : 0x0F);
    if (lane->nes->timing.quicknes) {
        mapper_mirror(lane, MIRROR_SECOND);
    }
}

static void write_tam(Lane *lane) {
    const uint32_t mirroring = lane_value(lane, 0xC0) >> 6;
    mapper_map_prg(lane, 0xC000, 0x4000, lane_value(lane, 0x0F));
    if (mirroring == 1 || mirroring == 2) {
        mapper_mirror(lane, mirroring == 1 ? MIRROR_HORIZONTAL : MIRROR_VERTICAL);
    } else if (!lane->nes->timing.fceux) {
        const bool second = lane->nes->timing.quicknes ? lane_value(lane, 1) : mirroring == 3;
        mapper_mirror(lane, second ? MIRROR_SECOND : MIRROR_FIRST);
    }
}

const Mapper mappers_irem_latches[] = {
    {"Irem LROG017", 77, .bank_size = 0x8000, .chr_ram_beside_rom = true, .power_on = power_on_napoleon,
     .write = write_napoleon},
    {"Irem IF-12 or Jaleco JF-16", 78, .bank_size = 0x4000, .fixed_banks = 1,
     .fceux_ram = BOARD_RAM_IF_DECLARED, .power_on = power_on_78, .write = write_78},
    {"Irem TAM-S1", 97, .bank_size = 0x4000, .fceux_ram = BOARD_RAM_IF_DECLARED, .power_on = power_on_tam,
     .write = write_tam},
    {0},
};
