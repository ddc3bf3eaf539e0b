#include "machine/nes/screen.h"

#include "base/memory.h"
#include "machine/nes/mapper.h"
#include "machine/nes/ppu.h"
#include "machine/nes/render.h"
#include "machine/nes/vram.h"

enum { NO_LINE = -1, SCROLL_X_BITS = 0x041F };

int32_t screen_dot(Lane *lane, int32_t line, int32_t dot) {
    // QuickNES takes the dot off the end of a short frame.
    const bool skipped = !lane->nes->timing.quicknes && ppu_frame_is_short(lane);
    return lane->nes->prerender + (line + 1) * LINE_DOTS + dot - (skipped ? 1 : 0);
}

uint32_t screen_scroll_address(Lane *lane) {
    const uint32_t y = lane_get(lane, ROW_SCROLL_Y);
    return lane_get(lane, ROW_SCROLL_X) / 8U | y / 8 << 5 | lane_get(lane, ROW_SCROLL_TABLE) * 0x400U |
           y % 8 << 12;
}

uint32_t screen_line_address(Lane *lane, int32_t line) {
    const int32_t next = screen_next_line(lane);
    if (line == next) {
        return (uint32_t)lane_get_word(lane, ROW_ADDRESS);
    }
    const uint32_t scroll = screen_scroll_address(lane);
    const uint32_t from = next < 0 ? scroll : (uint32_t)lane_get_word(lane, ROW_ADDRESS);
    const uint32_t below = vram_down(from, (uint32_t)(line - MAX(next, 0)));
    return (below & ~(uint32_t)SCROLL_X_BITS) | (scroll & SCROLL_X_BITS);
}

// Below, 64 bits are up to eight lines of eight pixels, as vram_opaque_pixels() gives them.
#define EACH_LINE(byte) ((uint64_t)((byte)&0xFF) * 0x0101010101010101U)

static uint64_t swap_pixels(uint64_t pixels, uint64_t lower, uint32_t distance) {
    return (pixels & lower) << distance | (pixels >> distance & lower);
}

// Sprite 0 from one of its lines to the end of that line's tile.
static uint64_t sprite_pixels(Lane *lane, int32_t screen_line, uint32_t line) {
    const uint32_t attributes = lane_get(lane, ROW_OAM + 2);
    const PatternFetch fetch = {
        .kind = FETCH_FOR_SPRITE, .address = vram_sprite_pattern(lane, 0, line), .line = screen_line};
    uint64_t pixels = vram_opaque_pixels(lane, mapper_locate_pattern(lane, fetch));
    pixels = attributes & SPRITE_FLIP_Y ? __builtin_bswap64(pixels) : pixels;
    const uint64_t mirrored = swap_pixels(
        swap_pixels(swap_pixels(pixels, EACH_LINE(0x0F), 4), EACH_LINE(0x33), 2), EACH_LINE(0x55), 1);
    return (attributes & SPRITE_FLIP_X ? mirrored : pixels) >> line % 8 * 8;
}

static inline uint64_t tile_pixels(Lane *lane, int32_t line, uint32_t address, uint32_t index) {
    const uint32_t tile = vram_right(address, index);
    const PatternFetch fetch = {FETCH_FOR_TILE, vram_tile_pattern(lane, tile), line, index, tile};
    return vram_opaque_pixels(lane, mapper_locate_pattern(lane, fetch));
}

// The background from `x` pixels right of a scroll address to the end of that row of tiles.
static uint64_t background_pixels(Lane *lane, int32_t line, uint32_t address, uint32_t x) {
    const uint64_t left = tile_pixels(lane, line, address, x / 8);
    const uint64_t right = tile_pixels(lane, line, address, x / 8 + 1);
    const uint64_t from_left = EACH_LINE(0xFFU << x % 8);
    return ((left << x % 8 & from_left) | (right >> (8 - x % 8) & ~from_left)) >> (address >> 12) * 8;
}

// Which of sprite 0's eight pixels can hit at all, the leftmost in bit 7.
static uint32_t hit_window(Lane *lane, uint32_t x) {
    // FCEUX clips only the background here.
    const uint32_t needed = MASK_LEFT_BACKGROUND | (lane->nes->timing.fceux ? 0 : MASK_LEFT_SPRITES);
    if (x < 8 && (lane_get(lane, ROW_MASK) & needed) != needed) {
        return (1U << x) - 1;
    }
    return x > 247 ? 0xFFU << (x - 247) : 0xFF;
}

typedef struct {
    int32_t line; // NO_LINE if it does not happen
    int32_t dot;
} Moment;

// The dot from which a hit on a pixel shows, for a sprite that starts at `x`.
static uint32_t hit_dot(const Timing *timing, uint32_t x, uint32_t pixel) {
    if (timing->quicknes) {
        return MAX(pixel, x + 1) - 1;
    }
    // FCEUX draws whole tiles, ahead of time only for the one that the sprite starts in.
    return (timing->fceux && pixel / 8 != x / 8 ? pixel | 7 : pixel) + 1;
}

// The first hit on the lines that are still to come, up to `end`.
static Moment find_hit(Lane *lane, int32_t end) {
    const int32_t top = lane_get(lane, ROW_OAM) + 1;
    end = MIN(end, top + vram_sprite_height(lane));
    for (int32_t line = MAX(screen_next_line(lane), top), lines = 0; line < end; line += lines) {
        const uint32_t x = lane_get(lane, ROW_OAM + 3);
        const uint32_t address = screen_line_address(lane, line);
        // A line that has begun may be scrolled apart from those below it, and any line may switch banks.
        lines = line == screen_next_line(lane) || lane->nes->mapper->finish_lines
                    ? 1
                    : MIN(end - line, 8 - MAX((line - top) % 8, (int32_t)(address >> 12)));
        uint64_t hits = background_pixels(lane, line, address, x + lane_get(lane, ROW_SCROLL_X) % 8U) &
                        UINT64_MAX >> (64 - 8 * lines);
        // Over a clear background the sprite's shape is not asked for, so more lanes can follow.
        if (hits != 0) {
            hits &= sprite_pixels(lane, line, (uint32_t)(line - top)) & EACH_LINE(hit_window(lane, x));
        }
        if (hits != 0) {
            const int32_t below = __builtin_ctzll(hits) / 8;
            const uint32_t hit = x + (uint32_t)__builtin_clz(hits >> 8 * below & 0xFF) - 24;
            return (Moment){line + below, (int32_t)hit_dot(&lane->nes->timing, x, hit)};
        }
    }
    return (Moment){NO_LINE, 0};
}

// After the eighth sprite, the real PPU looks at the wrong byte of each further one.
static Moment overflow_in_line(Lane *lane, int32_t line) {
    const bool fceux = lane->nes->timing.fceux;
    const uint32_t height = (uint32_t)vram_sprite_height(lane);
    int32_t found = 0;
    uint32_t slip = 0;
    for (int32_t sprite = 0; sprite < SPRITE_COUNT; sprite++) {
        const bool in_range =
            (uint32_t)(line - lane_get(lane, ROW_OAM + (uint32_t)sprite * 4 + slip)) < height;
        if (in_range && found == SPRITES_A_LINE) {
            const int32_t first = lane->nes->timing.quicknes ? 112 + lane_phase_dots(lane) : 114;
            return (Moment){line, fceux ? 256 : first + 2 * sprite};
        }
        slip = found == SPRITES_A_LINE && !fceux ? (slip + 1) % 4 : 0;
        found += in_range ? 1 : 0;
    }
    return (Moment){NO_LINE, 0};
}

bool screen_may_be_crowded(Lane *lane) {
    const int32_t crowding = lane_get(lane, ROW_CROWDING);
    return crowding & CROWDED || crowding < vram_sprite_height(lane);
}

// The first overflow on the lines that are still to come, up to `end`.
static Moment find_overflow(Lane *lane, int32_t end) {
    const int32_t height = vram_sprite_height(lane);
    if (!screen_may_be_crowded(lane)) {
        return (Moment){NO_LINE, 0};
    }
    int8_t changes[256 + 16] = {0};
    for (uint32_t sprite = 0; sprite < SPRITE_COUNT; sprite++) {
        const int32_t y = lane_get(lane, ROW_OAM + sprite * 4);
        changes[y]++;
        changes[y + height]--;
    }
    const int32_t enough = SPRITES_A_LINE + (lane->nes->timing.fceux ? 1 : 0);
    const int32_t first = screen_next_line(lane);
    Moment moment = {NO_LINE, 0};
    for (int32_t line = 0, sprites = 0; line < end && moment.line == NO_LINE; line++) {
        sprites += changes[line];
        moment = sprites >= enough && line >= first ? overflow_in_line(lane, line) : moment;
    }
    return moment;
}

static bool can_still_hit(Lane *lane) {
    return (lane_get(lane, ROW_MASK) & MASK_RENDERING) == MASK_RENDERING &&
           !(lane_get(lane, ROW_STATUS) & STATUS_SPRITE_ZERO);
}

static bool can_still_overflow(Lane *lane) {
    return lane_get(lane, ROW_MASK) & MASK_RENDERING && !(lane_get(lane, ROW_STATUS) & STATUS_OVERFLOW);
}

// FCEUX draws up to the end of the reading instruction.
static bool hit_is_seen(Lane *lane, Moment hit) {
    return hit.line != NO_LINE &&
           lane_passed(lane, lane_cycle_at(lane, screen_dot(lane, hit.line, hit.dot)) - lane->access);
}

static void set_status(Lane *lane, uint8_t bit) {
    lane_put(lane, ROW_STATUS, lane_get(lane, ROW_STATUS) | bit);
}

static void update_status_to(Lane *lane, int32_t end) {
    if (can_still_hit(lane)) {
        const int32_t top = lane_get(lane, ROW_OAM) + 1;
        if (top < end && hit_is_seen(lane, (Moment){top, 0}) && hit_is_seen(lane, find_hit(lane, end))) {
            set_status(lane, STATUS_SPRITE_ZERO);
        }
    }
    const Moment overflow = can_still_overflow(lane) ? find_overflow(lane, end) : (Moment){NO_LINE, 0};
    if (overflow.line != NO_LINE && lane_reached(lane, screen_dot(lane, overflow.line, overflow.dot))) {
        set_status(lane, STATUS_OVERFLOW);
    }
}

// Brings all but the status up to the start of line `end`.
static void skip_to(Lane *lane, int32_t end) {
    const bool rendering = lane_get(lane, ROW_MASK) & MASK_RENDERING;
    if (rendering && lane->nes->mapper->finish_lines) {
        lane->nes->mapper->finish_lines(lane, end);
    }
    if (rendering) {
        lane_put_word(lane, ROW_ADDRESS, (int32_t)screen_line_address(lane, end));
    }
    if (rendering && !lane->nes->timing.fceux) {
        lane_change(lane, ROW_OAM_ADDRESS, 0);
    }
    lane_put(lane, ROW_LINES_DONE, (uint32_t)end + 1);
}

static void advance_to(Lane *lane, int32_t end) {
    for (int32_t line = lane->nes->canvas ? MAX(screen_next_line(lane), 0) : end; line < end; line++) {
        skip_to(lane, line);
        render_line(lane, line, (uint32_t)lane_get_word(lane, ROW_ADDRESS));
    }
    skip_to(lane, end);
}

void screen_catch_up(Lane *lane) {
    const Nes *nes = lane->nes;
    if (ppu_sync(lane) < STAGE_PRERENDER || !lane_reached(lane, nes->prerender + nes->timing.scroll_copied)) {
        return;
    }
    const int32_t line = lane_lines_reached(lane, screen_dot(lane, 0, nes->timing.line_end), VISIBLE_LINES);
    update_status_to(lane, MIN(line + 1, VISIBLE_LINES));
    advance_to(lane, line);
}

void screen_update_status(Lane *lane) {
    if (ppu_sync(lane) >= STAGE_PRERENDER) {
        update_status_to(lane, VISIBLE_LINES);
    }
}

bool screen_hits_by_end(Lane *lane) {
    return lane_get(lane, ROW_STAGE) == STAGE_VISIBLE && can_still_hit(lane) &&
           find_hit(lane, VISIBLE_LINES).line != NO_LINE;
}

void screen_finish_hit(Lane *lane) {
    if (screen_hits_by_end(lane)) {
        set_status(lane, STATUS_SPRITE_ZERO);
    }
}

// In FCEUX, a crowded line always overflows.
static bool overflow_is_certain(Lane *lane) {
    return lane->nes->timing.fceux && screen_next_line(lane) <= 0 &&
           lane_get(lane, ROW_CROWDING) == (CROWDED | vram_sprite_height(lane));
}

void screen_finish(Lane *lane) {
    if (lane_get(lane, ROW_STAGE) != STAGE_VISIBLE) {
        return;
    }
    if (can_still_overflow(lane) &&
        (overflow_is_certain(lane) || find_overflow(lane, VISIBLE_LINES).line != NO_LINE)) {
        set_status(lane, STATUS_OVERFLOW);
    }
    advance_to(lane, VISIBLE_LINES);
}
