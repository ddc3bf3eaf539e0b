#include "machine/nes/render.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "machine/nes/mapper.h"
#include "machine/nes/vram.h"

enum { PHASES = 12 };

// The PPU's output in volts, at one of the twelve phases of the colour carrier.
static double signal_level(uint32_t colour, uint32_t emphasis, uint32_t phase) {
    static const double lows[] = {0.228, 0.312, 0.552, 0.880};
    static const double highs[] = {0.616, 0.840, 1.100, 1.100};
    const uint32_t hue = colour & 15;
    const uint32_t level = hue > 13 ? 1 : colour >> 4;
    const bool high = hue == 0 || (hue < 13 && (hue + phase) % PHASES < 6);
    bool dimmed = false;
    for (uint32_t bit = 0; bit < 3; bit++) {
        dimmed = dimmed || (emphasis >> bit & 1 && (bit * 4 + phase) % PHASES < 6);
    }
    return (high ? highs[level] : lows[level]) * (dimmed && hue < 14 ? 0.8 : 1);
}

static uint32_t channel(double value) {
    return (uint32_t)lround(255 * fmin(1, fmax(0, value)));
}

// Decodes that signal as a television would.
static uint32_t television_colour(uint32_t colour, uint32_t emphasis) {
    double y = 0;
    double i = 0;
    double q = 0;
    for (uint32_t phase = 0; phase < PHASES; phase++) {
        const double level = (signal_level(colour, emphasis, phase) - 0.312) / (1.100 - 0.312) / PHASES;
        y += level;
        i += 1.7 * level * cos(M_PI * (phase + 4) / 6);
        q += 1.7 * level * sin(M_PI * (phase + 4) / 6);
    }
    return channel(y + 0.956 * i + 0.621 * q) << 16 | channel(y - 0.272 * i - 0.647 * q) << 8 |
           channel(y - 1.106 * i + 1.703 * q);
}

Canvas *canvas_new(Error *error) {
    Canvas *canvas = memory_new(1, sizeof *canvas, error);
    for (uint32_t n = 0; canvas && n < 8 * 64; n++) {
        canvas->colours[n / 64][n % 64] = television_colour(n % 64, n / 64);
    }
    return canvas;
}

// Eight palette entries, left to right; 0 where the pattern is clear.
static void fetch_pixels(Lane *lane, PatternFetch fetch, uint32_t palette, uint8_t pixels[8]) {
    const VideoPlace place = mapper_locate_pattern(lane, fetch);
    const uint32_t low = vram_read(lane, place);
    const uint32_t high = vram_read(lane, place + 8);
    for (uint32_t x = 0; x < 8; x++) {
        const uint32_t shade = (low >> (7 - x) & 1) | (high >> (7 - x) & 1) << 1;
        pixels[x] = (uint8_t)(shade ? palette * 4 + shade : 0);
    }
}

static uint32_t tile_palette(Lane *lane, uint32_t tile) {
    const int32_t own = lane->nes->mapper->tile_palette ? lane->nes->mapper->tile_palette(lane, tile) : -1;
    if (own >= 0) {
        return (uint32_t)own;
    }
    const uint32_t attribute = (tile & 0xC00) | 0x3C0 | (tile >> 4 & 0x38) | (tile >> 2 & 7);
    return (uint32_t)vram_read(lane, vram_nametable_place(lane, attribute)) >>
               ((tile >> 4 & 4) | (tile & 2)) &
           3;
}

static void fetch_background(Lane *lane, int32_t line, uint32_t tile, uint8_t *pixels) {
    for (uint32_t n = 0; n < TILES_A_LINE; n++, tile = vram_right(tile, 1), pixels += 8) {
        fetch_pixels(lane, (PatternFetch){FETCH_FOR_TILE, vram_tile_pattern(lane, tile), line, n, tile},
                     tile_palette(lane, tile), pixels);
    }
}

// Each pixel is a palette entry, with SPRITE_BEHIND. The sprite that comes first in OAM wins.
static void fetch_sprites(Lane *lane, int32_t line, uint8_t *pixels) {
    const uint32_t height = (uint32_t)vram_sprite_height(lane);
    for (uint32_t sprite = 0, found = 0; sprite < SPRITE_COUNT && found < SPRITES_A_LINE; sprite++) {
        const uint32_t row = (uint32_t)(line - 1 - lane_get(lane, ROW_OAM + sprite * 4));
        if (row >= height) {
            continue;
        }
        found++;
        const uint32_t attributes = lane_get(lane, ROW_OAM + sprite * 4 + 2);
        uint8_t fetched[8] = {0};
        fetch_pixels(
            lane, (PatternFetch){FETCH_FOR_SPRITE, vram_sprite_pattern(lane, sprite, row), line, sprite, 0},
            4 + attributes % 4, fetched);
        uint8_t *place = pixels + lane_get(lane, ROW_OAM + sprite * 4 + 3);
        for (uint32_t x = 0; x < 8; x++) {
            const uint8_t pixel = fetched[attributes & SPRITE_FLIP_X ? 7 - x : x];
            place[x] =
                place[x] == 0 && pixel != 0 ? (uint8_t)(pixel | (attributes & SPRITE_BEHIND)) : place[x];
        }
    }
}

// How many pixels from the left a layer is hidden for.
static size_t hidden_width(uint32_t mask, uint32_t shown, uint32_t shown_at_left) {
    return !(mask & shown) ? SCREEN_WIDTH : mask & shown_at_left ? 0 : 8;
}

void render_line(Lane *lane, int32_t line, uint32_t address) {
    uint8_t tiles[TILES_A_LINE * 8] = {0};
    uint8_t sprites[SCREEN_WIDTH + 8] = {0};
    const uint32_t mask = lane_get(lane, ROW_MASK);
    if (mask & MASK_RENDERING) {
        fetch_sprites(lane, line, sprites);
        fetch_background(lane, line, address, tiles);
    }
    Canvas *canvas = lane->nes->canvas;
    uint8_t *background = tiles + lane_get(lane, ROW_SCROLL_X) % 8;
    memset(background, 0, hidden_width(mask, MASK_BACKGROUND, MASK_LEFT_BACKGROUND));
    memset(sprites, 0, hidden_width(mask, MASK_SPRITES, MASK_LEFT_SPRITES));
    uint32_t colours[32];
    for (uint32_t entry = 0; entry < COUNT_OF(colours); entry++) {
        // With rendering off, an address in the palette shows that colour in place of the backdrop.
        const bool showing = !(mask & MASK_RENDERING) && (address & PALETTE_START) == PALETTE_START;
        const uint32_t colour = lane_get(lane, vram_palette_row(showing ? address : entry));
        colours[entry] = canvas->colours[mask >> 5][colour & (mask & MASK_GREY ? 0x30U : 0x3FU)];
    }
    for (size_t x = 0; x < SCREEN_WIDTH; x++) {
        const bool in_front = sprites[x] != 0 && (background[x] == 0 || !(sprites[x] & SPRITE_BEHIND));
        canvas->pixels[line][x] = colours[in_front ? sprites[x] & 0x1F : background[x]];
    }
}
