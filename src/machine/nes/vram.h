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

enum { SPRITE_COUNT = 64, SPRITES_A_LINE = 8, TILES_A_LINE = 34, PALETTE_START = 0x3F00 };

// A video page (pages.h) times its size, plus an offset in it.
typedef uint32_t VideoPlace;

typedef enum { FETCH_FOR_CPU, FETCH_FOR_TILE, FETCH_FOR_SPRITE } FetchKind;

typedef struct {
    FetchKind kind;
    uint32_t address;
    int32_t line;
    uint32_t index; // the sprite's number, or the tile's among those of the line
    uint32_t tile;  // the tile's scroll address
} PatternFetch;

static inline uint32_t vram_window(uint32_t address) {
    return address < 0x2000 ? address / CHR_PAGE : FIRST_NAMETABLE_WINDOW + address / CHR_PAGE % 4;
}

static inline uint32_t vram_page(Lane *lane, uint32_t address) {
    const Nes *nes = lane->nes;
    const uint32_t window = vram_window(address);
    const uint32_t low = lane_get(lane, ROW_VIDEO_PAGES + window);
    if (__builtin_expect(nes->free_video, 0)) {
        return low | lane_get(lane, ROW_VIDEO_PAGES_HIGH + window) * 0x100U;
    }
    return low | (address < 0x2000 ? nes->first_chr_page & VIDEO_RAM : VIDEO_RAM);
}

static inline VideoPlace vram_place(Lane *lane, uint32_t address) {
    return vram_page(lane, address) * CHR_PAGE + address % CHR_PAGE;
}

static inline bool vram_in_ram(VideoPlace place) {
    return place >= VIDEO_RAM * CHR_PAGE;
}

static inline uint32_t vram_row(VideoPlace place) {
    return ROW_NAMETABLES + place % ((VIDEO_PAGE + 1) * CHR_PAGE);
}

static inline uint8_t vram_read(Lane *lane, VideoPlace place) {
    return vram_in_ram(place) ? lane_get(lane, vram_row(place)) : lane->nes->setup.rom->chr[place];
}

static inline void vram_read_16(Lane *lane, VideoPlace place, void *bytes) {
    if (vram_in_ram(place)) {
        lane_get_16(lane, vram_row(place), bytes);
    } else {
        memcpy(bytes, lane->nes->setup.rom->chr + place, 16);
    }
}

// The opaque pixels of the tile that holds `place`: a byte a line, the top one lowest.
static inline uint64_t vram_opaque_pixels(Lane *lane, VideoPlace place) {
    uint64_t planes[2];
    vram_read_16(lane, place & ~15U, planes);
    return planes[0] | planes[1];
}

// Where a scroll address lies in the nametables.
static inline VideoPlace vram_nametable_place(Lane *lane, uint32_t address) {
    return vram_place(lane, 0x2000 | (address & 0xFFF));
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
    return table + vram_read(lane, vram_nametable_place(lane, address)) * 16U + (address >> 12);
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
