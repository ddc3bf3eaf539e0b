// MMC2 and MMC4. Each pattern table has two banks, and flips between them when the PPU fetches tile $FD or
// $FE.
//
// No fetch is followed. Whoever needs a latch looks back from there for the last such tile, as far as the
// lines that are already in the state. A line's sprites are fetched before its tiles.
#include "base/memory.h"
#include "machine/nes/mapper.h"
#include "machine/nes/screen.h"

enum { BANKS = ROW_MAPPER, LATCHES = BANKS + 4 };
enum { MAPPER_MMC2 = 9, TILE_FD = 0xFD, TILE_FE = 0xFE, ROW_TILES = 32 };

// A fetch's place in the frame: its line times LINE_FETCHES, plus a sprite's number or SPRITE_COUNT and a
// tile's.
enum { LINE_FETCHES = 128, NO_FETCH = -1 };

typedef struct {
    int32_t fetch;
    uint32_t tile;
} Flip;

// On the console, the MMC2's first latch answers only to the top line of those tiles.
static bool needs_top_line(const Lane *lane, uint32_t table) {
    return table == 0 && lane->nes->timing.hardware && lane->nes->cartridge.mapper == MAPPER_MMC2;
}

static bool flips(const Lane *lane, uint32_t table, uint32_t address) {
    const uint32_t tile = address >> 4 & 0xFF;
    return address >> 12 == table && (tile == TILE_FD || tile == TILE_FE) &&
           (address % 8 == 0 || !needs_top_line(lane, table));
}

// The last such tile among the first `count` of a line, by its index there.
static Flip last_in_line(Lane *lane, uint32_t address, uint32_t count) {
    typedef uint8_t Tiles __attribute__((vector_size(16)));
    const int32_t first = (int32_t)(address % ROW_TILES);
    for (int32_t at = (first + (int32_t)count - 1) / 16 * 16; count > 0 && at + 16 > first; at -= 16) {
        Tiles tiles;
        const uint32_t table = at / ROW_TILES % 2 ? 0x400 : 0;
        vram_read_16(lane,
                     vram_nametable_place(lane, ((address & ~0x1FU) ^ table) + (uint32_t)at % ROW_TILES),
                     &tiles);
        const Tiles found = (Tiles)(tiles - (uint8_t)TILE_FD < 2);
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        for (int32_t i = halves[0] | halves[1] ? 15 : -1; i >= 0; i--) {
            if (found[i] && (uint32_t)(at + i - first) < count) {
                return (Flip){at + i - first, tiles[i]};
            }
        }
    }
    return (Flip){NO_FETCH, 0};
}

static Flip last_in_background(Lane *lane, uint32_t table, int32_t first_line, int32_t before) {
    const bool top_only = needs_top_line(lane, table);
    int32_t count = MAX(before % LINE_FETCHES - SPRITE_COUNT, 0);
    for (int32_t line = before / LINE_FETCHES; line >= first_line; count = TILES_A_LINE) {
        const uint32_t address = count > 0 ? screen_line_address(lane, line) : 0;
        const int32_t above = (int32_t)(address >> 12);
        const Flip flip = last_in_line(lane, address, top_only && above > 0 ? 0 : (uint32_t)count);
        if (flip.fetch != NO_FETCH) {
            return (Flip){line * LINE_FETCHES + SPRITE_COUNT + flip.fetch, flip.tile};
        }
        // The lines above in this row show the same tiles, but the first of all may be scrolled apart.
        const int32_t step = count < TILES_A_LINE ? 1 : top_only ? MAX(above, 1) : above + 1;
        line = line > first_line ? MAX(line - step, first_line) : line - 1;
    }
    return (Flip){NO_FETCH, 0};
}

static bool is_fetched(Lane *lane, uint32_t sprite, int32_t line) {
    const uint32_t height = (uint32_t)vram_sprite_height(lane);
    uint32_t earlier = 0;
    for (uint32_t other = screen_may_be_crowded(lane) ? 0 : sprite; other < sprite; other++) {
        earlier += (uint32_t)(line - 1 - lane_get(lane, ROW_OAM + other * 4)) < height;
    }
    return earlier < SPRITES_A_LINE;
}

// Returns the later of `flip` and the sprite's last one.
static Flip last_in_sprite(Lane *lane, uint32_t table, uint32_t sprite, int32_t first_line, int32_t before,
                           Flip flip) {
    const int32_t top = lane_get(lane, ROW_OAM + sprite * 4) + 1;
    for (int32_t line = top + vram_sprite_height(lane) - 1; line >= MAX(top, first_line); line--) {
        const int32_t fetch = line * LINE_FETCHES + (int32_t)sprite;
        if (fetch < before && fetch > flip.fetch) {
            const uint32_t address = vram_sprite_pattern(lane, sprite, (uint32_t)(line - top));
            if (flips(lane, table, address) && is_fetched(lane, sprite, line)) {
                return (Flip){fetch, address >> 4 & 0xFF};
            }
        }
    }
    return flip;
}

static uint32_t latch_before(Lane *lane, uint32_t table, int32_t before) {
    const int32_t first_line = MAX(screen_next_line(lane), 0);
    const uint32_t control = lane_get(lane, ROW_CONTROL);
    Flip flip = {NO_FETCH, 0};
    if (((control & CONTROL_BACKGROUND_TABLE) != 0) == table) {
        flip = last_in_background(lane, table, first_line, before);
    }
    const bool has_sprites =
        control & CONTROL_TALL_SPRITES || ((control & CONTROL_SPRITE_TABLE) != 0) == table;
    for (uint32_t eighth = 0; eighth < 8 && has_sprites; eighth++) {
        uint32_t marks = lane_get(lane, ROW_CROWDING) ? lane_get(lane, ROW_SWITCHING_SPRITES + eighth) : 0xFF;
        for (; marks != 0; marks &= marks - 1) {
            flip = last_in_sprite(lane, table, eighth * 8 + (uint32_t)__builtin_ctz(marks), first_line,
                                  before, flip);
        }
    }
    return flip.fetch != NO_FETCH ? flip.tile == TILE_FE : lane_get(lane, LATCHES + table);
}

// The last line fetches the sprites of one more.
static void finish_lines(Lane *lane, int32_t end) {
    const int32_t before = end * LINE_FETCHES + (end == VISIBLE_LINES ? SPRITE_COUNT : 0);
    for (uint32_t table = 0; table < 2 && end > MAX(screen_next_line(lane), 0); table++) {
        lane_put(lane, LATCHES + table, latch_before(lane, table, before));
    }
}

static VideoPlace place_with(Lane *lane, uint32_t address, uint32_t latch) {
    const uint32_t bank = lane_get(lane, BANKS + (address >> 12) * 2 + latch);
    return mapper_chr_page(lane, bank * 4 + address / CHR_PAGE % 4) * CHR_PAGE + address % CHR_PAGE;
}

static VideoPlace locate_pattern(Lane *lane, const PatternFetch *fetch) {
    const uint32_t table = fetch->address >> 12;
    if (fetch->kind == FETCH_FOR_CPU) {
        return place_with(lane, fetch->address, lane_get(lane, LATCHES + table));
    }
    VideoPlace places[2];
    uint8_t tiles[2][16];
    for (uint32_t latch = 0; latch < 2; latch++) {
        places[latch] = place_with(lane, fetch->address, latch);
        vram_read_16(lane, places[latch] & ~15U, tiles[latch]);
    }
    if (memcmp(tiles[0], tiles[1], sizeof tiles[0]) == 0) {
        return places[0];
    }
    const uint32_t index = fetch->index + (fetch->kind == FETCH_FOR_TILE ? SPRITE_COUNT : 0);
    return places[latch_before(lane, table, fetch->line * LINE_FETCHES + (int32_t)index)];
}

// The real latch waits for a tile's second plane.
static void see_address(Lane *lane, uint32_t address) {
    const uint32_t table = address >> 12;
    if (table < 2 && flips(lane, table, address) && (address & 8 || !lane->nes->timing.cycle_exact)) {
        lane_put(lane, LATCHES + table, (address >> 4 & 0xFF) == TILE_FE);
    }
}

static void power_on(Lane *lane) {
    if (lane->nes->mapper->bank_size == 0x2000) {
        mapper_map_prg(lane, 0xA000, 0x2000, -3);
    }
    if (lane->nes->timing.fceux) {
        lane_put_word(lane, LATCHES, 0x0101);
    }
    mapper_mirror(lane, lane->nes->timing.fceux ? MIRROR_HORIZONTAL : MIRROR_VERTICAL);
}

static void write_register(Lane *lane) {
    const uint32_t port = lane->address >> 12;
    if (port == 0xA) {
        mapper_map_prg(lane, 0x8000, lane->nes->mapper->bank_size, lane_value(lane, 0xFF));
    } else if (port == 0xF) {
        mapper_mirror_by_code(lane, lane_value(lane, 1));
    } else if (lane_get(lane, BANKS + port - 0xB) != lane_value(lane, 0xFF)) {
        screen_catch_up(lane);
        lane_put(lane, BANKS + port - 0xB, lane_value(lane, 0xFF));
    }
}

#define LATCHING                                                                                             \
    .first_port = 0xA000, .power_on = power_on, .write = write_register, .locate_pattern = locate_pattern,   \
    .see_address = see_address, .finish_lines = finish_lines

const Mapper mappers_mmc2[] = {
    {"MMC2", MAPPER_MMC2, .bank_size = 0x2000, .fixed_banks = 3, LATCHING},
    {"MMC4", 10, .bank_size = 0x4000, .fixed_banks = 1, .fceux_ram = BOARD_RAM_ALWAYS,
     .quicknes_ram = BOARD_RAM_ALWAYS, LATCHING},
    {0},
};
