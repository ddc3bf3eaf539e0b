// The sample channel's counters, which dmc.c and dmc_fceux.c share.
#pragma once

#include "machine/nes/lane.h"

enum { DMC_RATE = 0x0F, DMC_LOOP = 0x40, DMC_IRQ = 0x80, STOLEN_CYCLES = 4 };

// A write to $4015 can come too late to keep the next fetch from beginning, or from running to its end.
typedef enum { DMC_STOPPED, DMC_PLAYING, DMC_LAST_FETCH, DMC_ABORTED_FETCH } DmcPlaying;

static inline int32_t dmc_bit_cycles(Lane *lane) {
    return lane->nes->region->dmc_periods[lane_get(lane, ROW_DMC_CONTROL) & DMC_RATE];
}

static inline int32_t dmc_next_emptying(Lane *lane) {
    return lane_get_word(lane, ROW_DMC_EMPTIES);
}

static inline bool dmc_buffer_is_empty(Lane *lane) {
    return !lane_get(lane, ROW_DMC_BUFFERED);
}

// Whether the buffer empties, while a sample plays, by so many cycles after the instruction's start.
static inline bool dmc_empties_by(Lane *lane, int32_t cycles) {
    return lane_get(lane, ROW_DMC_PLAYING) && lane_passed(lane, dmc_next_emptying(lane) - cycles);
}

// Fills the buffer, at the cost of `stolen` cycles. The last byte raises the IRQ at `irq_at`.
void dmc_fetch(Lane *lane, int32_t irq_at, int32_t stolen);
// Empties the buffer and fills it again.
void dmc_refill(Lane *lane);
