#include "nes/dmc.h"

#include "base/memory.h"
#include "nes/interrupts.h"
#include "nes/opcodes.h"

enum { CONTROL_RATE = 0x0F, CONTROL_LOOP = 0x40, CONTROL_IRQ = 0x80, STOLEN_CYCLES = 4 };

static int32_t bit_cycles(Lane *lane) {
    return lane->nes->region->dmc_periods[lane_get(lane, ROW_DMC_CONTROL) & CONTROL_RATE];
}

static int32_t next_emptying(Lane *lane) {
    return lane_get_word(lane, ROW_DMC_EMPTIES);
}

static int32_t sample_bytes(Lane *lane) {
    return lane_get(lane, ROW_DMC_LENGTH) * 16 + 1;
}

static void fetch(Lane *lane, int32_t at, int32_t stolen) {
    lane->delay += stolen;
    lane_put(lane, ROW_DMC_BUFFERED, 1);
    const int32_t remaining = lane_get_word(lane, ROW_DMC_REMAINING) - 1;
    const uint8_t control = lane_get(lane, ROW_DMC_CONTROL);
    lane_put_word(lane, ROW_DMC_REMAINING,
                  remaining == 0 && control & CONTROL_LOOP ? sample_bytes(lane) : remaining);
    if (remaining == 0 && !(control & CONTROL_LOOP)) {
        lane_put(lane, ROW_DMC_PLAYING, 0);
        if (control & CONTROL_IRQ) {
            interrupts_raise(lane, IRQ_DMC, at);
        }
    }
}

static bool fetch_is_due(Lane *lane, int32_t cycles_after_start) {
    return lane_get(lane, ROW_DMC_PLAYING) && lane_passed(lane, next_emptying(lane) - cycles_after_start);
}

static void refill(Lane *lane, int32_t stolen) {
    const int32_t at = next_emptying(lane);
    lane_put_word(lane, ROW_DMC_EMPTIES, at + 8 * bit_cycles(lane));
    fetch(lane, at, stolen);
}

// With nothing to fetch, only the timer runs.
static void run_idle(Lane *lane, int32_t cycles_after_start) {
    if (lane_get(lane, ROW_DMC_PLAYING)) {
        return;
    }
    int32_t at = next_emptying(lane);
    if (lane_passed(lane, at - cycles_after_start)) {
        const int32_t byte_cycles = 8 * bit_cycles(lane);
        while (lane_passed(lane, at - cycles_after_start)) {
            at += byte_cycles;
        }
        lane_put_word(lane, ROW_DMC_EMPTIES, at);
        lane_change(lane, ROW_DMC_BUFFERED, 0);
    }
}

void dmc_settle(Lane *lane) {
    if (!fetch_is_due(lane, lane->nes->timing.exact_bus ? lane->access - 1 : 0)) {
        return;
    }
    do {
        refill(lane, STOLEN_CYCLES);
    } while (fetch_is_due(lane, 0));
    interrupts_reschedule(lane);
}

// The CPU cannot be halted while it writes, so a fetch waits for the writes to end, and after an odd number
// of them it needs no cycle to get in step.
static int32_t stolen_from(const Opcode *last, int32_t cycles_left) {
    const Access access = opcode_access(last);
    const bool pushes = last->operation == OP_PHA || last->operation == OP_PHP;
    const int32_t after_writes = last->operation == OP_JSR ? 1 : last->operation == OP_BRK ? 2 : 0;
    const int32_t writes = last->operation == OP_BRK                              ? 3
                           : access == ACCESS_MODIFY || last->operation == OP_JSR ? 2
                           : access == ACCESS_WRITE || pushes                     ? 1
                                                                                  : 0;
    const int32_t waited = cycles_left - after_writes;
    return STOLEN_CYCLES - (waited > 0 && waited <= writes ? waited % 2 : 0);
}

void dmc_settle_at_stop(Lane *lane) {
    if (!fetch_is_due(lane, 0)) {
        return;
    }
    const Opcode *last = &opcodes[lane_get(lane, ROW_LAST)];
    if (lane->nes->timing.exact_bus) {
        while (fetch_is_due(lane, -1)) {
            refill(lane, stolen_from(last, lane_time(lane) - next_emptying(lane)));
        }
        return;
    }
    // FCEUX fetches during the instruction after the one that empties the buffer.
    const uint32_t notes = lane_get(lane, ROW_LAST_NOTES);
    const int32_t cycles =
        last->cycles + __builtin_popcount(notes & (LAST_BRANCH_TAKEN | LAST_BRANCH_CROSSED));
    while (fetch_is_due(lane, -cycles)) {
        refill(lane, STOLEN_CYCLES);
    }
}

bool dmc_repeats_read(Lane *lane) {
    if (!lane->nes->timing.exact_bus || !fetch_is_due(lane, lane->access)) {
        return false;
    }
    refill(lane, STOLEN_CYCLES);
    interrupts_reschedule(lane);
    return lane->nes->setup.region == REGION_NTSC;
}

void dmc_settle_in_dma(Lane *lane, int32_t cycles) {
    // The CPU is halted already, so a fetch costs only its own cycle and one to get in step again. At the
    // very end, the halt is partly its own.
    while (lane->nes->timing.exact_bus && fetch_is_due(lane, cycles - 1)) {
        const int32_t before_end = lane_time(lane) + cycles - next_emptying(lane);
        refill(lane, before_end == 3 ? 1 : before_end == 1 ? 3 : 2);
    }
}

bool dmc_irq_is_coming(Lane *lane) {
    return lane_get(lane, ROW_DMC_PLAYING) &&
           (lane_get(lane, ROW_DMC_CONTROL) & (CONTROL_IRQ | CONTROL_LOOP)) == CONTROL_IRQ;
}

int32_t dmc_stop_for(Lane *lane, int32_t deadline) {
    if (!lane_get(lane, ROW_DMC_PLAYING)) {
        return deadline;
    }
    const int32_t next = next_emptying(lane);
    if (lane->nes->timing.exact_bus) {
        return MIN(deadline, next + 1);
    }
    const int32_t byte_cycles = 8 * bit_cycles(lane);
    if (dmc_irq_is_coming(lane)) {
        deadline = MIN(deadline, next + (lane_get_word(lane, ROW_DMC_REMAINING) - 1) * byte_cycles + 1);
    }
    return next < deadline ? deadline - STOLEN_CYCLES * ((deadline - 1 - next) / byte_cycles + 1) : deadline;
}

// The bit under way ends at the old rate, and the rest of the byte goes at the new one.
static void change_rate(Lane *lane, int32_t new_cycles) {
    run_idle(lane, lane->access);
    const int32_t old_cycles = bit_cycles(lane);
    int32_t bit_end = next_emptying(lane);
    int32_t later_bits = 0;
    for (; later_bits < 7 && !lane_passed(lane, bit_end - old_cycles - lane->access); later_bits++) {
        bit_end -= old_cycles;
    }
    lane_put_word(lane, ROW_DMC_EMPTIES, bit_end + later_bits * new_cycles);
}

void dmc_write_control(Lane *lane) {
    const uint8_t control = lane_value(lane, CONTROL_IRQ | CONTROL_LOOP | CONTROL_RATE);
    const uint8_t changed = control ^ lane_get(lane, ROW_DMC_CONTROL);
    if (changed & CONTROL_RATE) {
        change_rate(lane, lane->nes->region->dmc_periods[control & CONTROL_RATE]);
    }
    if (changed) {
        lane_put(lane, ROW_DMC_CONTROL, control);
        interrupts_reschedule(lane);
    }
    if (!(control & CONTROL_IRQ)) {
        interrupts_acknowledge(lane, IRQ_DMC);
    }
}

void dmc_enable(Lane *lane, bool enabled) {
    interrupts_acknowledge(lane, IRQ_DMC);
    if (enabled == lane_get(lane, ROW_DMC_PLAYING)) {
        return;
    }
    run_idle(lane, lane->access);
    lane_put(lane, ROW_DMC_PLAYING, enabled);
    lane_put_word(lane, ROW_DMC_REMAINING, enabled ? sample_bytes(lane) : 0);
    if (enabled && !lane_get(lane, ROW_DMC_BUFFERED)) {
        // The first fetch starts in step with the APU, which saves the real chip a cycle.
        fetch(lane, lane_time(lane) + lane->length + STOLEN_CYCLES + 1,
              STOLEN_CYCLES - (lane->nes->timing.exact_bus ? 1 : 0));
    }
    interrupts_reschedule(lane);
}

void dmc_reset(Lane *lane, int32_t now) {
    lane_put(lane, ROW_DMC_PLAYING, 0);
    lane_put(lane, ROW_DMC_BUFFERED, 0);
    if (lane->nes->timing.coarse) {
        lane_put(lane, ROW_DMC_CONTROL, lane_get(lane, ROW_DMC_CONTROL) & CONTROL_RATE);
        lane_put(lane, ROW_DMC_LENGTH, 0);
    }
    const bool odd = !lane->nes->timing.coarse && interrupts_is_odd_cycle(lane, now);
    lane_put_word(lane, ROW_DMC_EMPTIES, now + (odd ? 0 : 1) + 7 * bit_cycles(lane));
}

void dmc_shift_time(Lane *lane, int32_t cycles) {
    run_idle(lane, 0);
    lane_shift_time(lane, ROW_DMC_EMPTIES, cycles);
}
