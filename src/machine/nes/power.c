#include "machine/nes/power.h"

#include "machine/nes/apu.h"

#include "machine/nes/mapper.h"
#include "machine/nes/ppu.h"

static uint8_t ram_byte(const Nes *nes, uint32_t offset) {
    const Timing *timing = &nes->timing;
    switch (nes->setup.ram_fill) {
    case RAM_FILL_ONES:
        return 0xFF;
    case RAM_FILL_ZEROS:
        return 0;
    case RAM_FILL_PATTERN:
        return nes->setup.ram_pattern[offset % nes->setup.ram_pattern_size];
    default:
        return timing->ram_after_pattern && offset >= sizeof timing->ram_pattern
                   ? timing->ram_after_pattern
                   : timing->ram_pattern[offset % sizeof timing->ram_pattern];
    }
}

static uint8_t cart_ram_byte(const Nes *nes, uint32_t offset) {
    if (offset < nes->setup.save_ram_size) {
        return nes->setup.save_ram[offset];
    }
    const Rom *rom = nes->setup.rom;
    if (rom->trainer && offset - 0x1000 < ROM_TRAINER_SIZE) {
        return rom->trainer[offset - 0x1000];
    }
    // FCEUX applies a movie's fill only to boards whose RAM goes by the header, and only with no battery.
    const bool filled = nes->timing.coarse && nes->mapper->fceux_ram == FCEUX_RAM_BY_HEADER && !rom->battery;
    return filled && nes->setup.ram_fill == RAM_FILL_ONES ? 0xFF : nes->timing.cart_ram_fill;
}

// Starts the frame's clock, the PPU and the APU again, and jumps through the reset vector.
static void restart(Lane *lane) {
    static const uint16_t cleared[] = {ROW_JAMMED,       ROW_IRQ_LINES,
                                       ROW_CONTROL,      ROW_MASK,
                                       ROW_STATUS,       ROW_SECOND_WRITE,
                                       ROW_SCROLL_X,     ROW_SCROLL_Y,
                                       ROW_SCROLL_TABLE, ROW_READ_BUFFER,
                                       ROW_PPU_BUS,      ROW_FRAME_COUNT,
                                       ROW_LINES_DONE,   ROW_COUNTER_CLOCKS_DONE,
                                       ROW_SHORT_FRAME,  ROW_LAST,
                                       ROW_LAST_NOTES,   ROW_DMA_END,
                                       ROW_DMA_END + 1};
    for (size_t i = 0; i < COUNT_OF(cleared); i++) {
        lane_put(lane, cleared[i], 0);
    }
    const Nes *nes = lane->nes;
    const Timing *timing = &nes->timing;
    lane_put_word(lane, ROW_NMI_AT, NEVER);
    lane_put(lane, ROW_DEAD_FRAMES, timing->dead_frames);
    int32_t now = lane->start;
    if (timing->dead_frames > 0) {
        lane_put(lane, ROW_STAGE, STAGE_BEFORE_VBLANK);
    } else {
        lane_put(lane, ROW_STAGE, timing->starts_in_vblank ? STAGE_BEFORE_VBLANK : STAGE_VISIBLE);
        now = lane_cycle_at(lane, timing->starts_in_vblank ? timing->vblank : nes->prerender + LINE_DOTS);
    }
    apu_reset(lane, now);
    if (timing->reset_pushes) {
        lane_put(lane, ROW_S, lane_get(lane, ROW_S) - 3U);
        now += 7;
    }
    lane_put(lane, ROW_P, FLAG_INTERRUPT | (timing->reset_pushes ? lane_get(lane, ROW_P) : 0));
    lane_put_word(lane, ROW_TIME, now);
    lane_put(lane, ROW_PC, lane_read_prg(lane, VECTOR_RESET));
    lane_put(lane, ROW_PC + 1, lane_read_prg(lane, VECTOR_RESET + 1));
}

void power_on(Lane *lane, bool first_time) {
    const Nes *nes = lane->nes;
    for (uint32_t row = 0; row < nes->cart_ram_row; row++) {
        const bool patterned =
            row < RAM_SIZE || (nes->timing.coarse && nes->chr_ram_row && row >= nes->chr_ram_row);
        lane_change(lane, row, patterned ? ram_byte(nes, row) : 0);
    }
    for (uint32_t offset = 0;
         offset < nes->cart_ram_pages * PRG_PAGE && (first_time || !nes->setup.rom->battery); offset++) {
        lane_change(lane, nes->cart_ram_row + offset, cart_ram_byte(nes, offset));
    }
    lane->start = FIRST_CYCLE;
    lane_put(lane, ROW_S, nes->timing.reset_pushes ? 0 : 0xFD);
    mapper_power_on(lane);
    restart(lane);
}

void power_reset(Lane *lane) {
    if (lane->nes->timing.reset_clears_registers) {
        lane_put(lane, ROW_A, 0);
        lane_put(lane, ROW_X, 0);
        lane_put(lane, ROW_Y, 0);
        lane_put(lane, ROW_S, 0xFD);
    }
    restart(lane);
}
