#include "machine/nes/line_counter.h"

#include "base/memory.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/mapper.h"
#include "machine/nes/ppu.h"
#include "machine/nes/screen.h"
#include "machine/nes/vram.h"

// The chances are the first fetch of the pre-render line, that line's end, and the end of each visible line.
enum { FIRST_FETCH, PRERENDER_END, FIRST_VISIBLE, CHANCES = FIRST_VISIBLE + VISIBLE_LINES };

// The real counter is clocked this many dots after the fetch that raises the address line.
enum { COUNTER_DELAY = 6 };

static int32_t chance_dot(Lane *lane, int32_t chance) {
    const Nes *nes = lane->nes;
    if (chance == FIRST_FETCH) {
        return nes->prerender + 4 + COUNTER_DELAY;
    }
    int32_t dot = 0;
    if (nes->timing.fceux) {
        dot = chance == PRERENDER_END ? 256 : 266;
    } else if (nes->timing.quicknes) {
        dot = 270 + lane_phase_dots(lane);
    } else {
        dot = (lane_get(lane, ROW_CONTROL) & CONTROL_BACKGROUND_TABLE ? 324 : 260) + COUNTER_DELAY;
    }
    return chance == PRERENDER_END ? nes->prerender + dot : screen_dot(lane, chance - FIRST_VISIBLE, dot);
}

// The chances that are still to come and really clock the counter.
typedef struct {
    int32_t first;
    int32_t end;
} Chances;

static Chances coming_clocks(Lane *lane) {
    const int32_t done = lane_get(lane, ROW_COUNTER_CLOCKS_DONE);
    if (!(lane_get(lane, ROW_MASK) & MASK_RENDERING) || lane_get(lane, ROW_DEAD_FRAMES) > 0) {
        return (Chances){done, 0};
    }
    if (lane->nes->timing.quicknes) {
        return (Chances){MAX(done, PRERENDER_END), lane_get(lane, ROW_MASK) & MASK_BACKGROUND ? CHANCES : 0};
    }
    const uint32_t tables = lane_get(lane, ROW_CONTROL) &
                            (CONTROL_TALL_SPRITES | CONTROL_BACKGROUND_TABLE | CONTROL_SPRITE_TABLE);
    const bool always_high = tables == (CONTROL_BACKGROUND_TABLE | CONTROL_SPRITE_TABLE);
    if (lane->nes->timing.fceux) {
        return (Chances){MAX(done, PRERENDER_END), always_high ? 0 : CHANCES};
    }
    return (Chances){MAX(done, tables & CONTROL_BACKGROUND_TABLE ? FIRST_FETCH : PRERENDER_END),
                     always_high || tables == 0 ? PRERENDER_END : CHANCES};
}

static int32_t chances_reached(Lane *lane) {
    const int32_t lines = lane_lines_reached(lane, chance_dot(lane, FIRST_VISIBLE), VISIBLE_LINES);
    int32_t reached = FIRST_VISIBLE + lines;
    while (lines == 0 && reached > 0 && !lane_reached(lane, chance_dot(lane, reached - 1))) {
        reached--;
    }
    return reached;
}

// 1 if one of the chances from `first` up to `end` clocks the counter twice.
static int32_t extra_clocks(const Lane *lane, int32_t first, int32_t end) {
    const ExtraClock extra = lane->nes->cartridge.extra_clock;
    const int32_t chance = extra == EXTRA_CLOCK_BEFORE_PICTURE ? PRERENDER_END : FIRST_VISIBLE + 238;
    return extra != EXTRA_CLOCK_NONE && chance >= first && chance < end;
}

static int32_t next_line_irq(Lane *lane) {
    const int32_t clocks = lane->nes->mapper->clocks_until_irq(lane);
    if (clocks == 0) {
        return NEVER;
    }
    const Chances coming = coming_clocks(lane);
    int32_t chance = coming.first + clocks - 1;
    chance -= extra_clocks(lane, coming.first, chance);
    return chance < coming.end ? lane_cycle_at(lane, chance_dot(lane, chance)) - interrupts_irq_lag(lane)
                               : NEVER;
}

void line_counter_catch_up(Lane *lane) {
    if (ppu_sync(lane) < STAGE_PRERENDER) {
        return;
    }
    const int32_t reached = chances_reached(lane);
    if (reached <= lane_get(lane, ROW_COUNTER_CLOCKS_DONE)) {
        return;
    }
    const int32_t irq = next_line_irq(lane);
    if (irq != NEVER && lane_passed(lane, irq + interrupts_irq_lag(lane) - lane->ppu_access)) {
        interrupts_raise(lane, IRQ_MAPPER,
                         irq + (lane->nes->timing.cycle_exact ? lane->nes->mapper->irq_delay : 0));
    }
    const Chances coming = coming_clocks(lane);
    const int32_t clocks = MIN(reached, coming.end) - coming.first;
    if (clocks > 0) {
        lane->nes->mapper->clock_counter(lane,
                                         clocks + extra_clocks(lane, coming.first, coming.first + clocks));
    }
    lane_put(lane, ROW_COUNTER_CLOCKS_DONE, (uint32_t)reached);
}

static void roll_lines_over(Lane *lane, int32_t cycles) {
    (void)cycles;
    line_counter_catch_up(lane);
}

const IrqSource line_counter = {line_counter_catch_up, next_line_irq, roll_lines_over};

void line_counter_see_address(Lane *lane, uint32_t address) {
    const bool high = address & 0x1000;
    if (!lane_change(lane, ROW_ADDRESS_LINE_12, high) || !high) {
        return;
    }
    const Mapper *mapper = lane->nes->mapper;
    if (mapper->clocks_until_irq(lane) == 1) {
        interrupts_raise(lane, IRQ_MAPPER, lane_time(lane) + lane->access);
    }
    mapper->clock_counter(lane, 1);
    interrupts_reschedule(lane);
}
