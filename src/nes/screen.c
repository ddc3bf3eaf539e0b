#include "nes/screen.h"

#include "base/memory.h"
#include "nes/mapper.h"
#include "nes/ppu.h"
#include "nes/render.h"
#include "nes/vram.h"

enum { NO_DOT = -1, SCROLL_X_BITS = 0x041F };

int32_t screen_dot(Lane *lane, int32_t line, int32_t dot) {
    return lane->nes->prerender + (line + 1) * LINE_DOTS + dot - (ppu_frame_is_short(lane) ? 1 : 0);
}

uint32_t screen_scroll_address(Lane *lane) {
    const uint32_t y = lane_get(lane, ROW_SCROLL_Y);
    return lane_get(lane, ROW_SCROLL_X) / 8U | y / 8 << 5 | lane_get(lane, ROW_SCROLL_TABLE) * 0x400U |
           y % 8 << 12;
}

// The line that comes next; -1 is the pre-render line.
static int32_t next_line(Lane *lane) {
    return lane_get(lane, ROW_LINES_DONE) - 1;
}

// The scroll address at the start of a line that is still to come, with rendering on.
static uint32_t line_address(Lane *lane, int32_t line) {
    const int32_t next = next_line(lane);
    if (line == next) {
        return (uint32_t)lane_get_word(lane, ROW_ADDRESS);
    }
    const uint32_t scroll = screen_scroll_address(lane);
    const uint32_t from = next < 0 ? scroll : (uint32_t)lane_get_word(lane, ROW_ADDRESS);
    const uint32_t below = vram_down(from, (uint32_t)(line - MAX(next, 0)));
    return (below & ~(uint32_t)SCROLL_X_BITS) | (scroll & SCROLL_X_BITS);
}

static uint32_t opaque_pixels(Lane *lane, uint32_t pattern) {
    return vram_pattern(lane, pattern) | vram_pattern(lane, pattern + 8);
}

static uint32_t mirror_bits(uint32_t bits) {
    bits = (bits & 0x0F) << 4 | bits >> 4;
    bits = (bits & 0x33) << 2 | (bits >> 2 & 0x33);
    return (bits & 0x55) << 1 | (bits >> 1 & 0x55);
}

// Which of sprite 0's eight pixels can hit at all, the leftmost in bit 7.
static uint32_t hit_window(Lane *lane, uint32_t x) {
    // FCEUX clips only the background here.
    const uint32_t needed = MASK_LEFT_BACKGROUND | (lane->nes->timing.coarse ? 0 : MASK_LEFT_SPRITES);
    if (x < 8 && (lane_get(lane, ROW_MASK) & needed) != needed) {
        return (1U << x) - 1;
    }
    return x > 247 ? 0xFFU << (x - 247) : 0xFF;
}

// The dot of the first hit on the lines from `first` up to `end`.
static int32_t find_hit(Lane *lane, int32_t first, int32_t end) {
    const int32_t top = lane_get(lane, ROW_OAM) + 1;
    end = MIN(end, top + vram_sprite_height(lane));
    for (int32_t line = MAX(first, top); line < end; line++) {
        uint32_t pixels = opaque_pixels(lane, vram_sprite_pattern(lane, 0, (uint32_t)(line - top)));
        if (pixels == 0) {
            continue;
        }
        const uint32_t x = lane_get(lane, ROW_OAM + 3);
        pixels = lane_get(lane, ROW_OAM + 2) & SPRITE_FLIP_X ? mirror_bits(pixels) : pixels;
        const uint32_t scrolled = x + lane_get(lane, ROW_SCROLL_X) % 8U;
        const uint32_t tile = vram_right(line_address(lane, line), scrolled / 8);
        const uint32_t background = opaque_pixels(lane, vram_tile_pattern(lane, tile)) << 8 |
                                    opaque_pixels(lane, vram_tile_pattern(lane, vram_right(tile, 1)));
        pixels &= background >> (8 - scrolled % 8) & hit_window(lane, x);
        if (pixels != 0) {
            uint32_t hit = x + (uint32_t)__builtin_clz(pixels) - 24;
            // FCEUX draws whole tiles, ahead of time only for the one that the sprite starts in.
            hit |= lane->nes->timing.coarse && hit / 8 != x / 8 ? 7 : 0;
            return screen_dot(lane, line, (int32_t)hit + 1);
        }
    }
    return NO_DOT;
}

// After the eighth sprite, the real PPU looks at the wrong byte of each further one.
static int32_t overflow_dot_of_line(Lane *lane, int32_t line) {
    const bool coarse = lane->nes->timing.coarse;
    const uint32_t height = (uint32_t)vram_sprite_height(lane);
    int32_t found = 0;
    uint32_t slip = 0;
    for (int32_t sprite = 0; sprite < SPRITE_COUNT; sprite++) {
        const bool in_range =
            (uint32_t)(line - lane_get(lane, ROW_OAM + (uint32_t)sprite * 4 + slip)) < height;
        if (in_range && found == SPRITES_A_LINE) {
            return screen_dot(lane, line, coarse ? 256 : 66 + 2 * sprite + 6 * found);
        }
        slip = found == SPRITES_A_LINE && !coarse ? (slip + 1) % 4 : 0;
        found += in_range ? 1 : 0;
    }
    return NO_DOT;
}

static int32_t find_overflow(Lane *lane, int32_t first, int32_t end) {
    const int32_t height = vram_sprite_height(lane);
    if (lane_get(lane, ROW_SPARSE_HEIGHT) >= height) {
        return NO_DOT;
    }
    int8_t changes[256 + 16] = {0};
    for (uint32_t sprite = 0; sprite < SPRITE_COUNT; sprite++) {
        const int32_t y = lane_get(lane, ROW_OAM + sprite * 4);
        changes[y]++;
        changes[y + height]--;
    }
    const int32_t enough = SPRITES_A_LINE + (lane->nes->timing.coarse ? 1 : 0);
    for (int32_t line = 0, sprites = 0; line < end; line++) {
        sprites += changes[line];
        const int32_t dot = line >= first && sprites >= enough ? overflow_dot_of_line(lane, line) : NO_DOT;
        if (dot != NO_DOT) {
            return dot;
        }
    }
    return NO_DOT;
}

// FCEUX draws up to the end of the reading instruction, and a line's last pixel by the line's end.
static bool hit_is_seen(Lane *lane, int32_t dot) {
    return lane_passed(lane, lane_cycle_at(lane, dot) - lane->access);
}

static void set_status(Lane *lane, uint8_t bit) {
    lane_put(lane, ROW_STATUS, lane_get(lane, ROW_STATUS) | bit);
}

static void update_status_to(Lane *lane, int32_t end) {
    const uint32_t rendering = lane_get(lane, ROW_MASK) & MASK_RENDERING;
    const uint32_t status = lane_get(lane, ROW_STATUS);
    if (rendering == MASK_RENDERING && !(status & STATUS_SPRITE_ZERO)) {
        const int32_t top = lane_get(lane, ROW_OAM) + 1;
        const bool begun = top < end && hit_is_seen(lane, screen_dot(lane, top, 0));
        const int32_t dot = begun ? find_hit(lane, next_line(lane), end) : NO_DOT;
        if (dot != NO_DOT && hit_is_seen(lane, dot)) {
            set_status(lane, STATUS_SPRITE_ZERO);
        }
    }
    if (rendering != 0 && !(status & STATUS_OVERFLOW)) {
        const int32_t dot = find_overflow(lane, next_line(lane), end);
        if (dot != NO_DOT && lane_reached(lane, dot)) {
            set_status(lane, STATUS_OVERFLOW);
        }
    }
}

// Brings the state up to the start of line `end`.
static void advance_to(Lane *lane, int32_t end) {
    update_status_to(lane, MIN(end + 1, VISIBLE_LINES));
    const bool rendering = lane_get(lane, ROW_MASK) & MASK_RENDERING;
    if (lane->nes->canvas || lane->nes->mapper->fetched) {
        for (int32_t line = MAX(next_line(lane), 0); line < end; line++) {
            render_line(lane, line,
                        rendering ? line_address(lane, line) : (uint32_t)lane_get_word(lane, ROW_ADDRESS));
        }
    }
    if (rendering) {
        lane_put_word(lane, ROW_ADDRESS, (int32_t)line_address(lane, end));
    }
    if (rendering && !lane->nes->timing.coarse) {
        lane_change(lane, ROW_OAM_ADDRESS, 0);
    }
    lane_put(lane, ROW_LINES_DONE, (uint32_t)end + 1);
}

void screen_catch_up(Lane *lane) {
    const Nes *nes = lane->nes;
    if (ppu_sync(lane) < STAGE_PRERENDER ||
        !lane_reached(lane, nes->prerender + (nes->timing.coarse ? 325 : 304))) {
        return;
    }
    const int32_t line =
        lane_lines_reached(lane, screen_dot(lane, 0, nes->timing.coarse ? 262 : 257), VISIBLE_LINES);
    // Where drawing a line switches the banks, the next line's hit depends on it.
    while (nes->mapper->fetched && next_line(lane) + 1 < line) {
        advance_to(lane, next_line(lane) + 1);
    }
    advance_to(lane, line);
}

void screen_update_status(Lane *lane) {
    if (lane->nes->mapper->fetched) {
        screen_catch_up(lane);
    } else if (ppu_sync(lane) >= STAGE_PRERENDER) {
        update_status_to(lane, VISIBLE_LINES);
    }
}
