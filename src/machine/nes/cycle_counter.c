#include "machine/nes/cycle_counter.h"

#include "base/memory.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/nearby_code.h"

enum { DMA_CYCLES = 512 };

// The first cycle at which the counter has run out.
static int32_t runs_out(Lane *lane) {
    const int32_t clocks = lane->nes->mapper->clocks_until_irq(lane);
    return clocks > 0 ? MIN(lane_get_word(lane, ROW_COUNTED_TO) + clocks, NEVER) : NEVER;
}

// NesHawk's CPU sees a board's IRQ without the usual lag. Holy Mapperel's test of the FME-7 wants the same.
static int32_t irq_time(const Lane *lane, int32_t out) {
    const Nes *nes = lane->nes;
    return nes->timing.cycle_exact && out != NEVER ? out - interrupts_irq_lag(lane) + nes->mapper->irq_delay
                                                   : out;
}

static int32_t next_cycle_irq(Lane *lane) {
    return irq_time(lane, runs_out(lane));
}

static void count_to(Lane *lane, int32_t time) {
    const int32_t clocks = time - lane_get_word(lane, ROW_COUNTED_TO);
    if (clocks <= 0) {
        return;
    }
    const int32_t out = runs_out(lane);
    if (out <= time) {
        interrupts_raise(lane, IRQ_MAPPER, irq_time(lane, out));
    }
    lane->nes->mapper->clock_counter(lane, clocks);
    lane_put_word(lane, ROW_COUNTED_TO, time);
}

void cycle_counter_count_to_now(Lane *lane) {
    count_to(lane, lane_time(lane) + lane->access);
}

void cycle_counter_catch_up(Lane *lane) {
    const int32_t out = runs_out(lane);
    if (lane_passed(lane, out - lane->access)) {
        count_to(lane, out);
        if (lane_passed(lane, runs_out(lane) - lane->access)) {
            cycle_counter_count_to_now(lane);
        }
    }
}

// FCEUX clocks the counter as an instruction begins, so cycles that the instruction adds wait for the next.
static void raise_if_due(Lane *lane) {
    if (lane_get(lane, ROW_IRQ_LINES) & IRQ_MAPPER) {
        return;
    }
    const int32_t out = runs_out(lane);
    if (!lane_passed(lane, out - lane->access)) {
        return;
    }
    const bool waits = lane->nes->timing.fceux && lane->length == 0;
    const int32_t added = !waits                               ? 0
                          : last_instruction_started_dma(lane) ? DMA_CYCLES
                                                               : last_instruction_extra_cycles(lane);
    if (lane_passed(lane, out - lane->access + added)) {
        count_to(lane, out);
    }
}

// An IRQ of the last few cycles is left for raise_if_due().
static void roll_cycles_over(Lane *lane, int32_t cycles) {
    count_to(lane, cycles + FIRST_CYCLE / 2);
    lane_shift_time(lane, ROW_COUNTED_TO, cycles);
}

const IrqSource cycle_counter = {raise_if_due, next_cycle_irq, roll_cycles_over};
