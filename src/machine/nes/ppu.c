#include "machine/nes/ppu.h"

#include "machine/nes/interrupts.h"
#include "machine/nes/line_counter.h"
#include "machine/nes/mapper.h"
#include "machine/nes/screen.h"
#include "machine/nes/vram.h"

enum { CONTROL, MASK, STATUS, OAM_ADDRESS, OAM_DATA, SCROLL, ADDRESS, DATA };

// Bits of the PPU's bus fade after one to two of these periods. It is even, so the count also tells odd
// frames.
enum { DECAY_FRAMES = 24 };

static int32_t vblank_end(const Nes *nes) {
    return nes->prerender + nes->timing.vblank_end;
}

// FCEUX drops a dot from every other frame; the console only while rendering, and never in PAL.
// QuickNES asks only about the background.
static bool would_be_short(Lane *lane) {
    const Nes *nes = lane->nes;
    if (lane_get(lane, ROW_FRAME_COUNT) % 2 == 0) {
        return false;
    }
    return nes->timing.fceux ||
           (nes->setup.region == REGION_NTSC &&
            lane_get(lane, ROW_MASK) & (nes->timing.quicknes ? MASK_BACKGROUND : MASK_RENDERING));
}

static bool would_latch_nmi(Lane *lane, Stage stage) {
    const bool flag_is_up =
        stage == STAGE_BEFORE_VBLANK || lane->nes->timing.fceux || lane_get(lane, ROW_STATUS) & STATUS_VBLANK;
    return lane_get(lane, ROW_CONTROL) & CONTROL_NMI && flag_is_up;
}

// Applies the event that ends a stage, if the time has passed it.
static bool end_stage(Lane *lane, Stage stage) {
    const Timing *timing = &lane->nes->timing;
    switch (stage) {
    case STAGE_BEFORE_VBLANK:
        if (!lane_reached(lane, timing->vblank) || lane_get(lane, ROW_DEAD_FRAMES) > 0) {
            return false;
        }
        lane_put(lane, ROW_STATUS, lane_get(lane, ROW_STATUS) | STATUS_VBLANK);
        if (timing->fceux) {
            lane_put(lane, ROW_OAM_ADDRESS, 0);
            lane_put(lane, ROW_OAM_WRITES, 0);
        }
        return true;
    case STAGE_VBLANK_BEGUN:
        if (!lane_reached(lane, timing->nmi_latched)) {
            return false;
        }
        if (would_latch_nmi(lane, stage)) {
            lane_put_word(lane, ROW_NMI_AT, lane_cycle_at(lane, timing->nmi_taken));
        }
        return true;
    case STAGE_VBLANK:
        if (!lane_reached(lane, vblank_end(lane->nes))) {
            return false;
        }
        lane_put(lane, ROW_STATUS, 0);
        return true;
    case STAGE_PRERENDER:
        if (!lane_reached(lane, lane->nes->prerender + timing->short_frame_settled)) {
            return false;
        }
        lane_put(lane, ROW_SHORT_FRAME, would_be_short(lane));
        return true;
    default:
        return false;
    }
}

Stage ppu_sync(Lane *lane) {
    Stage stage = lane_get(lane, ROW_STAGE);
    while (stage != STAGE_VISIBLE && end_stage(lane, stage)) {
        lane_put(lane, ROW_STAGE, ++stage);
    }
    return stage;
}

bool ppu_frame_is_short(Lane *lane) {
    return lane_get(lane, ROW_STAGE) == STAGE_VISIBLE ? lane_get(lane, ROW_SHORT_FRAME)
                                                      : would_be_short(lane);
}

int32_t ppu_frame_dots(Lane *lane) {
    return lane->nes->region->lines * LINE_DOTS - (ppu_frame_is_short(lane) ? 1 : 0);
}

int32_t ppu_next_nmi(Lane *lane) {
    const int32_t latched = lane_get_word(lane, ROW_NMI_AT);
    const Stage stage = lane_get(lane, ROW_STAGE);
    if (latched != NEVER || stage >= STAGE_VBLANK || lane_get(lane, ROW_DEAD_FRAMES) > 0 ||
        !would_latch_nmi(lane, stage)) {
        return latched;
    }
    return lane_cycle_at(lane, lane->nes->timing.nmi_taken);
}

void ppu_begin_frame(Lane *lane) {
    lane_put(lane, ROW_STAGE, STAGE_BEFORE_VBLANK);
    lane_put(lane, ROW_LINES_DONE, 0);
    lane_change(lane, ROW_COUNTER_CLOCKS_DONE, 0);
    const uint8_t dead_frames = lane_get(lane, ROW_DEAD_FRAMES);
    if (dead_frames > 0) {
        lane_put(lane, ROW_DEAD_FRAMES, dead_frames - 1U);
        return;
    }
    const uint32_t count = (lane_get(lane, ROW_FRAME_COUNT) + 1U) % DECAY_FRAMES;
    lane_put(lane, ROW_FRAME_COUNT, count);
    if (count == 0 && lane->nes->timing.cycle_exact) {
        lane_put(lane, ROW_PPU_BUS, lane_get(lane, ROW_PPU_BUS) & lane_get(lane, ROW_PPU_BUS_FRESH));
        lane_put(lane, ROW_PPU_BUS_FRESH, 0);
    }
}

// Puts some bits on the PPU's bus, and returns all of it.
static uint8_t drive_bus(Lane *lane, uint32_t value, uint32_t bits) {
    value = (value & bits) | (bits == 0xFF ? 0 : lane_get(lane, ROW_PPU_BUS) & ~bits);
    lane_put(lane, ROW_PPU_BUS, value);
    if (lane->nes->timing.cycle_exact) {
        lane_put(lane, ROW_PPU_BUS_FRESH, lane_get(lane, ROW_PPU_BUS_FRESH) | bits);
    }
    return (uint8_t)value;
}

bool ppu_is_rendering(Lane *lane) {
    return lane_get(lane, ROW_STAGE) >= STAGE_PRERENDER && lane_get(lane, ROW_MASK) & MASK_RENDERING;
}

static void set_address(Lane *lane, uint32_t address) {
    lane_put_word(lane, ROW_ADDRESS, (int32_t)(address & 0x7FFF));
    const Mapper *mapper = lane->nes->mapper;
    if (lane->nes->timing.fceux) {
        if (mapper->see_address) {
            mapper->see_address(lane, address & 0x3FFF);
        }
    } else if (mapper->irq == &line_counter && !ppu_is_rendering(lane)) {
        line_counter_see_address(lane, address);
    }
}

// While rendering, the step is that of the scroll. FCEUX has only the downward part, and only on reads.
static void step_address(Lane *lane, uint32_t address, bool reading) {
    const bool fceux = lane->nes->timing.fceux;
    if (ppu_is_rendering(lane) && (reading || !fceux)) {
        set_address(lane, vram_down(fceux ? address : vram_right(address, 1), 1));
    } else {
        set_address(lane, address + (lane_get(lane, ROW_CONTROL) & CONTROL_STEP_32 ? 32 : 1));
    }
}

static uint8_t read_status(Lane *lane) {
    screen_update_status(lane);
    const Timing *timing = &lane->nes->timing;
    // A read on the dot before vblank keeps the flag from being set in that frame.
    if (!timing->fceux && lane_get(lane, ROW_STAGE) == STAGE_BEFORE_VBLANK &&
        lane_reached(lane, timing->vblank - 1)) {
        lane_put(lane, ROW_STAGE, STAGE_VBLANK);
    }
    const uint8_t status = lane_get(lane, ROW_STATUS);
    lane_change(lane, ROW_STATUS, status & ~(uint32_t)STATUS_VBLANK);
    lane_change(lane, ROW_SECOND_WRITE, 0);
    return drive_bus(lane, status, 0xE0);
}

static uint8_t read_oam(Lane *lane) {
    screen_catch_up(lane);
    const uint32_t address = lane_get(lane, ROW_OAM_ADDRESS);
    // Three bits of each sprite's attributes do not exist.
    const uint32_t value = lane_get(lane, ROW_OAM + address) & (address % 4 == 2 ? 0xE3U : 0xFFU);
    return drive_bus(lane, ppu_is_rendering(lane) ? 0xFF : value, 0xFF);
}

static inline VideoPlace place_for_cpu(Lane *lane, uint32_t address) {
    return address < 0x2000
               ? mapper_locate_pattern(lane, (PatternFetch){.kind = FETCH_FOR_CPU, .address = address})
               : vram_nametable_place(lane, address);
}

static uint8_t read_data(Lane *lane) {
    screen_catch_up(lane);
    const uint32_t full_address = (uint32_t)lane_get_word(lane, ROW_ADDRESS);
    const uint32_t address = full_address & 0x3FFF;
    uint8_t value = 0;
    if (address >= PALETTE_START) {
        value =
            lane_get(lane, vram_palette_row(address)) & (lane_get(lane, ROW_MASK) & MASK_GREY ? 0x30 : 0x3F);
        value = lane->nes->timing.fceux ? value : drive_bus(lane, value, 0x3F);
    } else {
        value = drive_bus(lane, lane_get(lane, ROW_READ_BUFFER), 0xFF);
    }
    lane_put(lane, ROW_READ_BUFFER, vram_read(lane, place_for_cpu(lane, address)));
    if (lane->nes->mapper->see_address) {
        lane->nes->mapper->see_address(lane, address);
    }
    step_address(lane, full_address, true);
    return value;
}

uint8_t ppu_read(Lane *lane) {
    switch (lane->address % 8) {
    case STATUS:
        return read_status(lane);
    case OAM_DATA:
        return lane->nes->timing.fceux ? lane_get(lane, ROW_PPU_BUS) : read_oam(lane);
    case DATA:
        return read_data(lane);
    default:
        return lane_get(lane, ROW_PPU_BUS);
    }
}

// Whether turning the NMI on now raises one.
static bool nmi_line_is_ready(Lane *lane) {
    if (!(lane_get(lane, ROW_STATUS) & STATUS_VBLANK)) {
        return false;
    }
    return lane->nes->timing.fceux ||
           (lane_get(lane, ROW_STAGE) == STAGE_VBLANK && !lane_reached(lane, vblank_end(lane->nes) - 1));
}

// $2000 and $2001 decide when the NMI and the scanline IRQ come, and how long the frame is.
static void write_setting(Lane *lane, uint32_t row, uint8_t value) {
    const uint8_t old = lane_get(lane, row);
    if (value == old) {
        return;
    }
    screen_catch_up(lane);
    interrupts_catch_up_board(lane);
    if (row == ROW_CONTROL && value & ~old & CONTROL_NMI && nmi_line_is_ready(lane)) {
        lane_put_word(lane, ROW_NMI_AT, lane_time(lane) + lane->length + 1); // after one more instruction
    }
    lane_put(lane, row, value);
    interrupts_reschedule(lane);
}

static void write_scroll_table(Lane *lane, uint32_t table) {
    if (lane_get(lane, ROW_SCROLL_TABLE) != table) {
        screen_catch_up(lane);
        lane_put(lane, ROW_SCROLL_TABLE, table);
    }
}

static void write_oam(Lane *lane) {
    screen_catch_up(lane);
    const uint32_t address = lane_get(lane, ROW_OAM_ADDRESS);
    if (lane->nes->timing.fceux) {
        // FCEUX sends the first writes to sprites 0 and 1 whatever the address, and later ones never.
        const uint32_t writes = lane_get(lane, ROW_OAM_WRITES);
        if (writes < 8 || address >= 8) {
            lane_copy_value(lane, ROW_OAM + (writes < 8 ? writes : address));
        }
        lane_put(lane, ROW_OAM_WRITES, writes + 1);
    } else if (ppu_is_rendering(lane)) {
        lane_put(lane, ROW_OAM_ADDRESS, (address + 4) & 0xFC);
        return;
    } else {
        lane_copy_value(lane, ROW_OAM + address);
    }
    lane_put(lane, ROW_OAM_ADDRESS, address + 1);
    lane_put(lane, ROW_CROWDING, 0);
}

static bool take_second_write(Lane *lane) {
    const bool second = lane_get(lane, ROW_SECOND_WRITE);
    lane_put(lane, ROW_SECOND_WRITE, !second);
    return second;
}

// The two halves of $2006 land on the same bits as the scroll.
static void write_address(Lane *lane) {
    const uint32_t value = lane_value(lane, 0xFF);
    const uint32_t y = lane_get(lane, ROW_SCROLL_Y);
    if (take_second_write(lane)) {
        lane_put(lane, ROW_SCROLL_X, (lane_get(lane, ROW_SCROLL_X) & 7U) | value << 3);
        lane_put(lane, ROW_SCROLL_Y, (y & 0xC7) | (value >> 5) << 3);
        set_address(lane, screen_scroll_address(lane));
    } else {
        lane_put(lane, ROW_SCROLL_Y, (y & 0x38) | value << 6 | (value >> 4 & 3));
        lane_put(lane, ROW_SCROLL_TABLE, value >> 2 & 3);
    }
}

static void write_data(Lane *lane) {
    const uint32_t full_address = (uint32_t)lane_get_word(lane, ROW_ADDRESS);
    const uint32_t address = full_address & 0x3FFF;
    if (address >= PALETTE_START) {
        lane_copy_value(lane, vram_palette_row(address));
    } else {
        const VideoPlace place = place_for_cpu(lane, address);
        if (vram_in_ram(place) && !(place & VIDEO_READ_ONLY * CHR_PAGE)) {
            lane_copy_value(lane, vram_row(place));
        }
    }
    step_address(lane, full_address, false);
}

void ppu_write(Lane *lane) {
    const uint32_t port = lane->address % 8;
    if (port >= SCROLL) {
        screen_catch_up(lane);
    }
    switch (port) {
    case CONTROL:
        write_scroll_table(lane, lane_value(lane, 0x03));
        write_setting(lane, ROW_CONTROL, lane_value(lane, 0xFC));
        break;
    case MASK:
        write_setting(lane, ROW_MASK, lane_value(lane, 0xFF));
        break;
    case OAM_ADDRESS:
        screen_catch_up(lane);
        lane_put(lane, ROW_OAM_ADDRESS, lane_value(lane, 0xFF));
        lane_put(lane, ROW_OAM_WRITES, lane->nes->timing.fceux ? lane_value(lane, 7) : 0);
        break;
    case OAM_DATA:
        write_oam(lane);
        break;
    case SCROLL:
        lane_copy_value(lane, take_second_write(lane) ? ROW_SCROLL_Y : ROW_SCROLL_X);
        break;
    case ADDRESS:
        write_address(lane);
        break;
    case DATA:
        write_data(lane);
        break;
    default:
        break;
    }
    lane_copy_value(lane, ROW_PPU_BUS);
    if (lane->nes->timing.cycle_exact) {
        lane_put(lane, ROW_PPU_BUS_FRESH, 0xFF);
    }
}
