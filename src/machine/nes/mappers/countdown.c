#include "machine/nes/mappers/countdown.h"

#include "base/memory.h"
#include "machine/nes/interrupts.h"

// 0 for never.
static int32_t cycles_left(Lane *lane, const Countdown *rule) {
    const int32_t left = lane_get_word(lane, COUNTDOWN_LEFT) & ~rule->frozen;
    // The lowest values wrap round to the highest within one instruction.
    const int32_t cycles = (rule->is_signed && left >= 0x8002 ? left - 0x10000 : left) + rule->extra;
    return MAX(cycles, rule->idles_at_zero ? 0 : 1);
}

int32_t countdown_clocks_left(Lane *lane) {
    if (!lane_get(lane, COUNTDOWN_RUNS)) {
        return 0;
    }
    const Countdown rule = lane->nes->mapper->countdown(lane);
    return rule.silent ? 0 : cycles_left(lane, &rule);
}

void countdown_clock(Lane *lane, int32_t clocks) {
    if (!lane_get(lane, COUNTDOWN_RUNS)) {
        return;
    }
    const Countdown rule = lane->nes->mapper->countdown(lane);
    const int32_t until = cycles_left(lane, &rule);
    if (until == 0) {
        return;
    }
    int32_t left = lane_get_word(lane, COUNTDOWN_LEFT);
    if (clocks >= until && rule.end == THEN_RELOADS) {
        left = lane_get_word(lane, COUNTDOWN_RELOAD);
        clocks = (clocks - until) % ((left & ~rule.frozen) + rule.extra);
    } else if (clocks >= until && rule.end != THEN_WRAPS) {
        left = rule.end == THEN_STOPS_AT_ONES ? 0xFFFF : 0;
        clocks = 0;
        if (rule.end != THEN_STAYS_AT_ZERO) {
            lane_put(lane, COUNTDOWN_RUNS, 0);
        }
    }
    lane_put_word(lane, COUNTDOWN_LEFT, (left & rule.frozen) | ((left - clocks) & ~rule.frozen));
}

// A counter that stands still is the same at any time.
static void settle(Lane *lane) {
    if (lane_get(lane, COUNTDOWN_RUNS)) {
        cycle_counter_count_to_now(lane);
    }
}

static void put_bits(Lane *lane, uint32_t row, uint32_t mask, uint32_t value) {
    lane_put_word(lane, row, (int32_t)(((uint32_t)lane_get_word(lane, row) & ~mask) | (value & mask)));
}

uint32_t countdown_read(Lane *lane) {
    settle(lane);
    return (uint32_t)lane_get_word(lane, COUNTDOWN_LEFT);
}

void countdown_write(Lane *lane, uint32_t mask, uint32_t value) {
    settle(lane);
    put_bits(lane, COUNTDOWN_LEFT, mask, value);
    if (lane_get(lane, COUNTDOWN_RUNS)) {
        interrupts_reschedule(lane);
    }
}

void countdown_write_reload(Lane *lane, uint32_t mask, uint32_t value) {
    cycle_counter_catch_up(lane);
    put_bits(lane, COUNTDOWN_RELOAD, mask, value);
}

void countdown_reload(Lane *lane) {
    countdown_write(lane, 0xFFFF, (uint32_t)lane_get_word(lane, COUNTDOWN_RELOAD));
}

void countdown_run(Lane *lane, uint32_t runs) {
    cycle_counter_catch_up(lane);
    if (lane_get(lane, COUNTDOWN_RUNS) != runs) {
        cycle_counter_count_to_now(lane);
        lane_put(lane, COUNTDOWN_RUNS, runs);
        interrupts_reschedule(lane);
    }
}

void countdown_acknowledge(Lane *lane) {
    cycle_counter_catch_up(lane);
    interrupts_acknowledge(lane, IRQ_MAPPER);
}
