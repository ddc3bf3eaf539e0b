// Four registers, each written a bit at a time. On the large boards the first CHR register also picks the
// half of PRG (SUROM) and the bank of RAM (SOROM, SXROM).
#include "machine/nes/mapper.h"

enum { CONTROL = ROW_MAPPER, CHR_LOW, CHR_HIGH, PRG, SHIFTED, SHIFT_COUNT };
enum { MAPPER_MMC1A = 155 }; // it cannot disable its RAM
enum { FIX_FIRST = 0x08, FIX_LAST = 0x0C, SPLIT_CHR = 0x10, RAM_DISABLED = 0x10, UPPER_HALF = 0x10 };

static void map_cpu_side(Lane *lane) {
    const Nes *nes = lane->nes;
    const uint32_t mode = lane_get(lane, CONTROL) & FIX_LAST;
    const uint32_t prg = lane_get(lane, PRG);
    const uint32_t chr = lane_get(lane, CHR_LOW);
    const int32_t half = (int32_t)(chr & UPPER_HALF);
    const int32_t bank = half | (int32_t)(prg & 0x0F);
    mapper_map_prg(lane, 0x8000, 0x4000, mode == FIX_LAST ? bank : mode == FIX_FIRST ? half : bank & ~1);
    mapper_map_prg(lane, 0xC000, 0x4000,
                   mode == FIX_LAST    ? half | 0x0F
                   : mode == FIX_FIRST ? bank
                                       : bank | 1);
    // SNROM has no use for that bit as an address, and disables its RAM with it. FCEUX leaves that out.
    const bool snrom =
        nes->prg_pages <= 32 && nes->chr_pages <= 8 && nes->cart_ram_pages == 1 && nes->timing.cycle_exact;
    const bool can_disable = !nes->timing.quicknes && nes->cartridge.mapper != MAPPER_MMC1A;
    const bool off = (prg & RAM_DISABLED && can_disable) || (snrom && half);
    mapper_map_ram(lane, (chr >> (nes->cart_ram_pages == 2 ? 3 : 2) & 3) | (off ? CART_RAM_OFF : 0));
}

static void map_ppu_side(Lane *lane) {
    const uint32_t control = lane_get(lane, CONTROL);
    const uint32_t low = lane_get(lane, CHR_LOW);
    mapper_mirror_by_code(lane, control ^ 2);
    mapper_map_chr(lane, 0x0000, 0x1000, control & SPLIT_CHR ? low : low & ~1U);
    mapper_map_chr(lane, 0x1000, 0x1000, control & SPLIT_CHR ? lane_get(lane, CHR_HIGH) : low | 1);
}

static void power_on(Lane *lane) {
    const bool quicknes = lane->nes->timing.quicknes;
    lane_put(lane, CONTROL, quicknes ? 0x0F : 0x1F);
    lane_put(lane, CHR_HIGH, quicknes);
    map_cpu_side(lane);
    map_ppu_side(lane);
}

static void write_bit(Lane *lane) {
    if (lane_value(lane, 0x80)) {
        lane_put(lane, SHIFTED, 0);
        lane_put(lane, SHIFT_COUNT, 0);
        if (lane_change(lane, CONTROL, lane_get(lane, CONTROL) | FIX_LAST)) {
            map_cpu_side(lane);
        }
        return;
    }
    const uint32_t count = lane_get(lane, SHIFT_COUNT);
    const uint32_t bits = lane_get(lane, SHIFTED) | (uint32_t)lane_value(lane, 1) << count;
    const bool complete = count == 4;
    lane_put(lane, SHIFTED, complete ? 0 : bits);
    lane_put(lane, SHIFT_COUNT, complete ? 0 : count + 1);
    const uint32_t target = CONTROL + (lane->address >> 13 & 3U);
    if (complete && lane_change(lane, target, bits)) {
        map_cpu_side(lane);
        if (target != PRG) {
            map_ppu_side(lane);
        }
    }
}

#define MMC1                                                                                                 \
    .bank_size = 0x4000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_BY_HEADER,                                 \
    .quicknes_ram = BOARD_RAM_ALWAYS, .fceux_power = FCEUX_CLEARS_RAM, .ignores_second_write = true,         \
    .power_on = power_on, .write = write_bit

const Mapper mappers_mmc1[] = {
    {"MMC1", 1, MMC1},
    {"MMC1A", MAPPER_MMC1A, MMC1},
    {0},
};
