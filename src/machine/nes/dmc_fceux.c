#include "machine/nes/dmc_fceux.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/dmc_channel.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/nearby_code.h"

// A fetch is surely made this long after the buffer empties: two instructions and an interrupt's entry.
enum { FETCH_WINDOW = 28 };

// Makes, with no regard to instructions, the fetches that are at least `age` cycles old.
static bool refill_old(Lane *lane, int32_t age) {
    bool any = false;
    if (dmc_empties_by(lane, -age) && !dmc_buffer_is_empty(lane) &&
        dmc_next_emptying(lane) > lane_get_word(lane, ROW_DMC_SEEN)) {
        for (any = true; dmc_empties_by(lane, -age);) {
            dmc_refill(lane);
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
    if (dmc_buffer_is_empty(lane)) {
        dmc_fetch(lane, timer_end, STOLEN_CYCLES);
        end += STOLEN_CYCLES;
    }
    for (int32_t at = dmc_next_emptying(lane); at <= timer_end; at = dmc_next_emptying(lane)) {
        lane_put(lane, ROW_DMC_BUFFERED, 0);
        lane_put_word(lane, ROW_DMC_EMPTIES, at + 8 * dmc_bit_cycles(lane));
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

void dmc_fceux_settle(Lane *lane) {
    const bool steers_channel = lane->address == 0x4010 || lane->address == 0x4015;
    bool changed = refill_old(lane, 0);
    if (lane_get(lane, ROW_DMC_PLAYING) &&
        (dmc_buffer_is_empty(lane) || (steers_channel && dmc_empties_by(lane, lane->length)))) {
        follow_access(lane);
        changed = true;
    }
    if (changed) {
        interrupts_reschedule(lane);
    }
}

void dmc_fceux_settle_at_stop(Lane *lane) {
    refill_old(lane, FETCH_WINDOW);
    if (lane_get(lane, ROW_DMC_PLAYING) && (dmc_buffer_is_empty(lane) || dmc_empties_by(lane, 0))) {
        const int32_t end = lane_time(lane);
        follow_instruction(lane, end - last_instruction_extra_cycles(lane), end);
        lane->access -= lane_time(lane) - end;
    }
}

void dmc_fceux_pass_entry(Lane *lane) {
    if (dmc_buffer_is_empty(lane) || dmc_empties_by(lane, 0)) {
        lane_put_word(lane, ROW_DMC_SEEN, lane_time(lane));
    }
}

// The timer catches up only in the next instruction, so of two fetches within the copy one is lost.
void dmc_fceux_settle_in_dma(Lane *lane, int32_t cycles) {
    if (dmc_buffer_is_empty(lane) || dmc_empties_by(lane, cycles + FETCH_WINDOW - 8 * dmc_bit_cycles(lane))) {
        follow_access(lane);
        lane_put_word(lane, ROW_DMC_SEEN, lane_time(lane) + cycles);
        interrupts_reschedule(lane);
    }
}

int32_t dmc_fceux_stop_for(Lane *lane, int32_t deadline) {
    const int32_t next = dmc_next_emptying(lane);
    if (dmc_buffer_is_empty(lane) || next <= lane_get_word(lane, ROW_DMC_SEEN)) {
        return 0;
    }
    const int32_t byte_cycles = 8 * dmc_bit_cycles(lane);
    if ((lane_get(lane, ROW_DMC_CONTROL) & (DMC_IRQ | DMC_LOOP)) == DMC_IRQ) {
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

void dmc_fceux_watch(Lane *lane, int32_t time) {
    if (abs(dmc_next_emptying(lane) - time) < FETCH_WINDOW) {
        const int32_t next = dmc_next_emptying(lane);
        lane_put_word(lane, ROW_DUE_IF_OPEN, MIN(next, lane_get_word(lane, ROW_DUE_IF_OPEN)));
        lane_put_word(lane, ROW_DUE_IF_MASKED, MIN(next, lane_get_word(lane, ROW_DUE_IF_MASKED)));
        lane->rescheduled = true;
    }
}
