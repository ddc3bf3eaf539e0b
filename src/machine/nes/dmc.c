#include "machine/nes/dmc.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/last_instruction.h"
#include "machine/nes/opcodes.h"

enum { CONTROL_RATE = 0x0F, CONTROL_LOOP = 0x40, CONTROL_IRQ = 0x80, STOLEN_CYCLES = 4 };
// A fetch is surely made this long after the buffer empties: two instructions and an interrupt's entry.
enum { FETCH_WINDOW = 28 };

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

static bool buffer_is_empty(Lane *lane) {
    return !lane_get(lane, ROW_DMC_BUFFERED);
}

// Makes, with no regard to instructions, the fetches that are at least `age` cycles old.
static bool refill_old(Lane *lane, int32_t age) {
    bool any = false;
    if (fetch_is_due(lane, -age) && !buffer_is_empty(lane) &&
        next_emptying(lane) > lane_get_word(lane, ROW_DMC_SEEN)) {
        for (any = true; fetch_is_due(lane, -age);) {
            refill(lane, STOLEN_CYCLES);
        }
    }
    return any;
}

// What FCEUX does for one instruction (FCEU_SoundCPUHook): it fetches if the buffer is empty, then runs the
// timer up to `timer_end`, which leaves out the cycles of a page crossing, a taken branch and DMA.
static void follow_instruction(Lane *lane, int32_t timer_end, int32_t end) {
    if (lane_get_word(lane, ROW_DMC_SEEN) >= end) {
        return;
    }
    if (buffer_is_empty(lane)) {
        fetch(lane, timer_end, STOLEN_CYCLES);
        end += STOLEN_CYCLES;
    }
    for (int32_t at = next_emptying(lane); at <= timer_end; at = next_emptying(lane)) {
        lane_put(lane, ROW_DMC_BUFFERED, 0);
        lane_put_word(lane, ROW_DMC_EMPTIES, at + 8 * bit_cycles(lane));
    }
    lane_put_word(lane, ROW_DMC_SEEN, end);
}

// Follows the instruction that makes this access. The PPU sees it start before the fetch.
static void follow_access(Lane *lane) {
    const int32_t end = lane_time(lane) + lane->length;
    const int32_t delay = lane->delay;
    follow_instruction(lane, end, end);
    lane->ppu_access -= lane->delay - delay;
}

void dmc_settle(Lane *lane) {
    if (!lane_get(lane, ROW_DMC_PLAYING)) {
        return;
    }
    bool changed = false;
    if (lane->nes->timing.exact_bus) {
        for (; fetch_is_due(lane, lane->access - 1); changed = true) {
            refill(lane, STOLEN_CYCLES);
        }
    } else {
        const bool steers_channel = lane->address == 0x4010 || lane->address == 0x4015;
        changed = refill_old(lane, 0);
        if (lane_get(lane, ROW_DMC_PLAYING) &&
            (buffer_is_empty(lane) || (steers_channel && fetch_is_due(lane, lane->length)))) {
            follow_access(lane);
            changed = true;
        }
    }
    if (changed) {
        interrupts_reschedule(lane);
    }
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
    if (lane->nes->timing.exact_bus) {
        while (fetch_is_due(lane, -1)) {
            refill(lane,
                   stolen_from(&opcodes[lane_get(lane, ROW_LAST)], lane_time(lane) - next_emptying(lane)));
        }
        return;
    }
    refill_old(lane, FETCH_WINDOW);
    if (lane_get(lane, ROW_DMC_PLAYING) && (buffer_is_empty(lane) || fetch_is_due(lane, 0))) {
        const int32_t end = lane_time(lane);
        follow_instruction(lane, end - last_instruction_extra_cycles(lane), end);
        lane->access -= lane_time(lane) - end;
    }
}

void dmc_pass_entry(Lane *lane) {
    if (lane->nes->timing.exact_bus) {
        dmc_settle_at_stop(lane);
    } else if (lane_get(lane, ROW_DMC_PLAYING) && (buffer_is_empty(lane) || fetch_is_due(lane, 0))) {
        lane_put_word(lane, ROW_DMC_SEEN, lane_time(lane));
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
    // FCEUX's timer catches up only in the next instruction, so of two fetches within the copy one is lost.
    if (!lane->nes->timing.exact_bus && lane_get(lane, ROW_DMC_PLAYING) &&
        (buffer_is_empty(lane) || fetch_is_due(lane, cycles + FETCH_WINDOW - 8 * bit_cycles(lane)))) {
        follow_access(lane);
        lane_put_word(lane, ROW_DMC_SEEN, lane_time(lane) + cycles);
        interrupts_reschedule(lane);
    }
    // The real CPU is halted already, so a fetch costs only its own cycle and one to get in step again. At
    // the very end, the halt is partly its own.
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
    if (buffer_is_empty(lane) || next <= lane_get_word(lane, ROW_DMC_SEEN)) {
        return 0;
    }
    const int32_t byte_cycles = 8 * bit_cycles(lane);
    if (dmc_irq_is_coming(lane)) {
        deadline = MIN(deadline, next + (lane_get_word(lane, ROW_DMC_REMAINING) - 1) * byte_cycles);
    }
    if (next > deadline) {
        return deadline;
    }
    const int32_t earlier = (deadline - next) / byte_cycles;
    const int32_t last = next + earlier * byte_cycles;
    return deadline - last < FETCH_WINDOW + STOLEN_CYCLES ? last - earlier * STOLEN_CYCLES
                                                          : deadline - (earlier + 1) * STOLEN_CYCLES;
}

void dmc_watch(Lane *lane, int32_t time) {
    if (lane_get(lane, ROW_DMC_PLAYING) && abs(next_emptying(lane) - time) < FETCH_WINDOW) {
        const int32_t next = next_emptying(lane);
        lane_put_word(lane, ROW_DUE_IF_OPEN, MIN(next, lane_get_word(lane, ROW_DUE_IF_OPEN)));
        lane_put_word(lane, ROW_DUE_IF_MASKED, MIN(next, lane_get_word(lane, ROW_DUE_IF_MASKED)));
        lane->rescheduled = true;
    }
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
    if (enabled && buffer_is_empty(lane) && lane->nes->timing.exact_bus) {
        // The first fetch starts in step with the APU, which saves a cycle.
        fetch(lane, lane_time(lane) + lane->length + STOLEN_CYCLES + 1, STOLEN_CYCLES - 1);
    } else if (enabled && buffer_is_empty(lane)) {
        lane_put_word(lane, ROW_DMC_SEEN, lane_time(lane) + lane->length);
    }
    interrupts_reschedule(lane);
}

void dmc_reset(Lane *lane, int32_t now) {
    lane_put(lane, ROW_DMC_PLAYING, 0);
    lane_put(lane, ROW_DMC_BUFFERED, 0);
    lane_put_word(lane, ROW_DMC_SEEN, 0);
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
    lane_shift_time(lane, ROW_DMC_SEEN, cycles);
}
