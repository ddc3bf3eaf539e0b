// The PPU's address space, and the bits of its registers.
#pragma once

#include <string.h>

#include "machine/nes/lane.h"

enum {
    CONTROL_STEP_32 = 0x04,
    CONTROL_SPRITE_TABLE = 0x08,
    CONTROL_BACKGROUND_TABLE = 0x10,
    CONTROL_TALL_SPRITES = 0x20,
    CONTROL_NMI = 0x80,

    MASK_GREY = 0x01,
    MASK_LEFT_BACKGROUND = 0x02,
    MASK_LEFT_SPRITES = 0x04,
    MASK_BACKGROUND = 0x08,
    MASK_SPRITES = 0x10,
    MASK_RENDERING = MASK_BACKGROUND | MASK_SPRITES,

    STATUS_OVERFLOW = 0x20,
    STATUS_SPRITE_ZERO = 0x40,
    STATUS_VBLANK = 0x80,

    SPRITE_BEHIND = 0x20,
    SPRITE_FLIP_X = 0x40,
    SPRITE_FLIP_Y = 0x80,
};

enum { SPRITE_COUNT = 64, SPRITES_A_LINE = 8, PALETTE_START = 0x3F00 };

// Where `address` lies in CHR ROM or CHR RAM.
static inline uint32_t vram_chr_offset(Lane *lane, uint32_t address) {
    return lane_get(lane, ROW_CHR_BANKS + (address >> 10)) * (uint32_t)CHR_PAGE + address % CHR_PAGE;
}

static inline uint8_t vram_pattern(Lane *lane, uint32_t address) {
    const Nes *nes = lane->nes;
    const uint32_t offset = vram_chr_offset(lane, address);
    return nes->chr_ram_row ? lane_get(lane, nes->chr_ram_row + offset) : nes->setup.rom->chr[offset];
}

// The opaque pixels of the tile whose low plane starts at `address`: a byte a line, the top one lowest.
static inline uint64_t vram_opaque_pixels(Lane *lane, uint32_t address) {
    const Nes *nes = lane->nes;
    const uint32_t offset = vram_chr_offset(lane, address);
    uint64_t planes[2];
    if (nes->chr_ram_row) {
        lane_get_16(lane, nes->chr_ram_row + offset, (uint8_t *)planes);
    } else {
        memcpy(planes, nes->setup.rom->chr + offset, sizeof planes);
    }
    return planes[0] | planes[1];
}

static inline uint32_t vram_nametable_row(Lane *lane, uint32_t address) {
    static const uint8_t tables[][4] = {[MIRROR_HORIZONTAL] = {0, 0, 1, 1},
                                        [MIRROR_VERTICAL] = {0, 1, 0, 1},
                                        [MIRROR_FIRST] = {0, 0, 0, 0},
                                        [MIRROR_SECOND] = {1, 1, 1, 1},
                                        [MIRROR_FOUR_SCREEN] = {0, 1, 2, 3}};
    return ROW_NAMETABLES + tables[lane_get(lane, ROW_MIRRORING)][address >> 10 & 3] * 0x400U +
           (address & 0x3FF);
}

// The first colour of each sprite palette is that of the matching background palette.
static inline uint32_t vram_palette_row(uint32_t address) {
    return ROW_PALETTE + (address & (address % 4 == 0 ? 0x0FU : 0x1FU));
}

static inline int32_t vram_sprite_height(Lane *lane) {
    return lane_get(lane, ROW_CONTROL) & CONTROL_TALL_SPRITES ? 16 : 8;
}

// The address `tiles` to the right, on into the next nametable.
static inline uint32_t vram_right(uint32_t address, uint32_t tiles) {
    const uint32_t column = (address & 0x1F) + tiles;
    return ((address & ~0x1FU) | (column & 0x1F)) ^ (column & 0x20) << 5;
}

// The address up to 240 lines further down. Rows 30 and 31 wrap without changing the nametable.
static inline uint32_t vram_down(uint32_t address, uint32_t lines) {
    const uint32_t fine = (address >> 12) + lines;
    const uint32_t from = address >> 5 & 0x1F;
    uint32_t row = from + fine / 8;
    if (from < 30 && row >= 30) {
        row -= 30;
        address ^= 0x800;
    }
    return (address & 0x0C1F) | (row & 0x1F) << 5 | (fine & 7) << 12;
}

// Where the low plane of the background tile at a scroll address is.
static inline uint32_t vram_tile_pattern(Lane *lane, uint32_t address) {
    const uint32_t table = (lane_get(lane, ROW_CONTROL) & CONTROL_BACKGROUND_TABLE) * 0x100U;
    return table + lane_get(lane, vram_nametable_row(lane, address)) * 16U + (address >> 12);
}

// Where the low plane of a sprite's line is, counting from its top.
static inline uint32_t vram_sprite_pattern(Lane *lane, uint32_t sprite, uint32_t line) {
    const uint32_t control = lane_get(lane, ROW_CONTROL);
    const uint32_t tile = lane_get(lane, ROW_OAM + sprite * 4 + 1);
    if (lane_get(lane, ROW_OAM + sprite * 4 + 2) & SPRITE_FLIP_Y) {
        line = (uint32_t)vram_sprite_height(lane) - 1 - line;
    }
    if (control & CONTROL_TALL_SPRITES) {
        return (tile & 1) * 0x1000 + ((tile & 0xFE) + line / 8) * 16 + line % 8;
    }
    return (control & CONTROL_SPRITE_TABLE) * 0x200 + tile * 16 + line;
}
