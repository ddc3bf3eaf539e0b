#include "machine/nes/mappers/vrc_irq.h"

#include "machine/nes/interrupts.h"

// DOTS is a word: how far the present line has come. QuickNES has no counter, and keeps the cycles to its IRQ
// there.
enum { RELOAD = VRC_IRQ_FIRST_ROW, CONTROL, COUNTER, DOTS };
enum { ENABLED_AFTER_ACKNOWLEDGE = 1, ENABLED = 2, COUNTS_CYCLES = 4, CYCLE_DOTS = 3, FULL_COUNT = 0x100 };

static int32_t quicknes_period(Lane *lane) {
    return (FULL_COUNT - lane_get(lane, RELOAD)) * 455 / 4;
}

int32_t vrc_irq_clocks_left(Lane *lane) {
    const uint32_t control = lane_get(lane, CONTROL);
    if (!(control & ENABLED)) {
        return 0;
    }
    if (lane->nes->timing.quicknes) {
        return lane_get_word(lane, DOTS) + 1;
    }
    const int32_t steps = FULL_COUNT - lane_get(lane, COUNTER);
    return control & COUNTS_CYCLES
               ? steps
               : (steps * LINE_DOTS - lane_get_word(lane, DOTS) + CYCLE_DOTS - 1) / CYCLE_DOTS;
}

void vrc_irq_clock(Lane *lane, int32_t clocks) {
    const uint32_t control = lane_get(lane, CONTROL);
    if (!(control & ENABLED)) {
        return;
    }
    if (lane->nes->timing.quicknes) {
        const int32_t left = lane_get_word(lane, DOTS) - clocks;
        const int32_t period = quicknes_period(lane);
        lane_put_word(lane, DOTS, left >= 0 ? left : period - 1 - (-left - 1) % period);
        return;
    }
    if (!(control & COUNTS_CYCLES)) {
        const int32_t dots = lane_get_word(lane, DOTS) + clocks * CYCLE_DOTS;
        lane_put_word(lane, DOTS, dots % LINE_DOTS);
        clocks = dots / LINE_DOTS;
    }
    const int32_t count = lane_get(lane, COUNTER) + clocks;
    const int32_t reload = count < FULL_COUNT ? 0 : lane_get(lane, RELOAD);
    lane_put(lane, COUNTER,
             (uint32_t)(count < FULL_COUNT ? count : reload + (count - FULL_COUNT) % (FULL_COUNT - reload)));
}

void vrc_irq_write_reload(Lane *lane, uint32_t mask, uint32_t value) {
    cycle_counter_catch_up(lane);
    lane_put(lane, RELOAD, (lane_get(lane, RELOAD) & ~mask) | (value & mask));
    if (lane->nes->timing.fceux) {
        interrupts_acknowledge(lane, IRQ_MAPPER);
    }
}

static void set_control(Lane *lane, uint32_t control) {
    lane_put(lane, CONTROL, control);
    interrupts_lower(lane, IRQ_MAPPER);
    interrupts_reschedule(lane);
}

void vrc_irq_write_control(Lane *lane, bool is_vrc4) {
    const Timing *timing = &lane->nes->timing;
    const uint32_t control = lane_value(lane, 7);
    if ((control | lane_get(lane, CONTROL)) & ENABLED) {
        cycle_counter_count_to_now(lane);
    }
    if (control & ENABLED || (timing->fceux && is_vrc4)) {
        lane_put(lane, COUNTER, lane_get(lane, RELOAD));
    }
    if (control & ENABLED || timing->fceux) {
        lane_put_word(lane, DOTS, timing->quicknes ? quicknes_period(lane) : 0);
    }
    set_control(lane, control);
}

void vrc_irq_acknowledge(Lane *lane) {
    const uint32_t control = lane_get(lane, CONTROL);
    const uint32_t after =
        (control & ~(uint32_t)ENABLED) | (control & ENABLED_AFTER_ACKNOWLEDGE ? ENABLED : 0);
    (after == control ? cycle_counter_catch_up : cycle_counter_count_to_now)(lane);
    set_control(lane, after);
}
