#include "machine/nes/power.h"

#include "machine/nes/apu.h"
#include "machine/nes/dmc.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/mapper.h"
#include "machine/nes/nearby_code.h"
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
    if (!nes->timing.fceux) {
        return nes->timing.other_ram_fill;
    }
    // FCEUX applies a movie's fill only on some boards, and never to what a battery keeps. Of 16 KiB, that is
    // half.
    const uint32_t kept = !rom->battery ? 0 : (nes->cart_ram_pages == 2 ? 1 : nes->cart_ram_pages) * PRG_PAGE;
    if (nes->mapper->fceux_power == FCEUX_STRIPES_RAM && offset >= kept) {
        return ram_byte(nes, offset);
    }
    return nes->mapper->fceux_power == FCEUX_CLEARS_RAM && !rom->battery &&
                   nes->setup.ram_fill == RAM_FILL_ONES
               ? 0xFF
               : 0;
}

static bool cart_ram_outlasts_power(const Nes *nes) {
    return nes->setup.rom->battery || nes->mapper->own_ram.lasts ||
           (nes->timing.fceux && nes->mapper->fceux_power == FCEUX_KEEPS_RAM);
}

// The dot at which the PPU starts. NesHawk has it from runs that were checked on a console.
static int32_t start_dot(const Nes *nes) {
    return nes->prerender + LINE_DOTS + 4;
}

// Puts the CPU's next cycle at so many master clocks on the frame's clock.
static void set_clock(Lane *lane, int32_t clocks) {
    lane->start = FIRST_CYCLE + clocks / lane->nes->region->cycle_clocks;
    lane_put(lane, ROW_PHASE, (uint32_t)(clocks % lane->nes->region->cycle_clocks));
}

// What Power and Reset have in common, once the clock is set.
static void restart(Lane *lane) {
    static const uint16_t cleared[] = {ROW_JAMMED,
                                       ROW_IRQ_LINES,
                                       ROW_CONTROL,
                                       ROW_MASK,
                                       ROW_STATUS,
                                       ROW_SECOND_WRITE,
                                       ROW_SCROLL_X,
                                       ROW_SCROLL_Y,
                                       ROW_SCROLL_TABLE,
                                       ROW_READ_BUFFER,
                                       ROW_PPU_BUS,
                                       ROW_LINES_DONE,
                                       ROW_COUNTER_CLOCKS_DONE,
                                       ROW_SHORT_FRAME,
                                       ROW_LAST,
                                       ROW_LAST_NOTES,
                                       ROW_DMA_END,
                                       ROW_DMA_END + 1};
    for (size_t i = 0; i < COUNT_OF(cleared); i++) {
        lane_put(lane, cleared[i], 0);
    }
    const Timing *timing = &lane->nes->timing;
    lane_put_word(lane, ROW_NMI_AT, NEVER);
    lane_put(lane, ROW_DEAD_FRAMES, timing->dead_frames);
    lane_put(lane, ROW_STAGE, timing->cycle_exact ? STAGE_VISIBLE : STAGE_BEFORE_VBLANK);
    // The real CPU goes through the cycles of an interrupt, without the writes.
    lane_put(lane, ROW_P, FLAG_INTERRUPT | (timing->cycle_exact ? lane_get(lane, ROW_P) : 0));
    lane_put(lane, ROW_S, lane_get(lane, ROW_S) - (timing->cycle_exact ? 3U : 0));
    lane_put_word(lane, ROW_TIME, lane->start + (timing->cycle_exact ? ENTRY_CYCLES : 0));
    lane_put(lane, ROW_PC, lane_read_prg(lane, VECTOR_RESET));
    lane_put(lane, ROW_PC + 1, lane_read_prg(lane, VECTOR_RESET + 1));
}

// QuickNES starts with vblank, and its Reset is Power for all but some memory.
static void start_quicknes(Lane *lane) {
    set_clock(lane, lane->nes->timing.vblank * lane->nes->region->dot_clocks);
    lane_put(lane, ROW_A, 0);
    lane_put(lane, ROW_X, 0);
    lane_put(lane, ROW_Y, 0);
    lane_put(lane, ROW_S, 0xFD);
    for (uint32_t row = ROW_OAM; row < ROW_NAMETABLES; row++) {
        lane_change(lane, row, 0xFF);
    }
    lane_put(lane, ROW_CROWDING, 0);
    lane_put(lane, ROW_MASK, 0); // so that no line is drawn while the banks change
    mapper_power_on(lane);
    apu_power_on(lane);
}

static uint8_t power_on_byte(const Nes *nes, uint32_t row) {
    if (row < RAM_SIZE || (nes->timing.fceux && !nes->setup.rom->chr && row >= nes->chr_ram_row)) {
        return ram_byte(nes, row);
    }
    return row >= ROW_NAMETABLES ? nes->timing.other_ram_fill : 0;
}

void power_on(Lane *lane, bool first_time) {
    const Nes *nes = lane->nes;
    const Timing *timing = &nes->timing;
    for (uint32_t row = 0; row < nes->cart_ram_row; row++) {
        lane_change(lane, row, power_on_byte(nes, row));
    }
    const uint32_t end = first_time || !cart_ram_outlasts_power(nes) ? nes->batch->size : 0;
    for (uint32_t row = nes->cart_ram_row; row < end; row++) {
        lane_change(lane, row, cart_ram_byte(nes, row - nes->cart_ram_row));
    }
    lane_put(lane, ROW_FRAME_COUNT, !timing->fceux);
    if (timing->quicknes) {
        start_quicknes(lane);
    } else {
        set_clock(lane, timing->fceux
                            ? 0
                            : start_dot(nes) * nes->region->dot_clocks + nes->region->first_cycle_clocks);
        lane_put(lane, ROW_S, timing->fceux ? 0xFD : 0);
        mapper_power_on(lane);
        apu_power_on(lane);
    }
    restart(lane);
}

// Only the PPU starts again. The CPU and the APU keep their rhythm, so their times move with the clock.
static void reset_ppu_clock(Lane *lane) {
    const Nes *nes = lane->nes;
    const int32_t end = lane_cycle_at(lane, nes->timing.step_end);
    const int32_t now = lane->start > end + MOST_EXTRA_CYCLES ? lane->start : end;
    lane->start = now;
    dmc_stop(lane);
    set_clock(lane, (now - FIRST_CYCLE) * nes->region->cycle_clocks + lane_get(lane, ROW_PHASE) +
                        (start_dot(nes) + 1 - nes->timing.step_end) * nes->region->dot_clocks);
    lane_shift_time(lane, ROW_DMC_EMPTIES, now - lane->start);
    lane_shift_time(lane, ROW_COUNTED_TO, now - lane->start);
    lane_put(lane, ROW_CYCLE_PARITY, interrupts_is_odd_cycle(lane, lane->start - now));
    lane_put(lane, ROW_FRAME_COUNT, 1);
    lane_put(lane, ROW_OAM_ADDRESS, 0);
    lane_put_word(lane, ROW_ADDRESS, 0);
}

void power_reset(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    if (timing->quicknes) {
        start_quicknes(lane);
    } else if (timing->fceux) {
        if (lane->nes->mapper->fceux_reset) {
            lane->nes->mapper->fceux_reset(lane);
        }
        lane_put(lane, ROW_FRAME_COUNT, 0);
        apu_power_on(lane);
    } else {
        reset_ppu_clock(lane);
        apu_reset(lane);
    }
    restart(lane);
}
