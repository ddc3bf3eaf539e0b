// The sample channel, for the cycles that its fetches steal and for its IRQ.
//
// On the console the CPU stops for each fetch. In FCEUX a fetch costs four cycles, in the instruction after
// the one that empties the buffer. That changes nothing but the time, so most fetches need no stop: their
// cycles are added when someone next looks at the clock, and deadlines are brought forward by as much as
// could be stolen before them. Lanes then stay together while a sample plays. Only a fetch close to something
// whose outcome it could change is followed instruction by instruction.
#pragma once

#include "machine/nes/lane.h"

// Makes the fetches that came before this instruction. Every chip access starts with it.
void dmc_settle(Lane *lane);
// The same at a stop, where the last instruction is known.
void dmc_settle_at_stop(Lane *lane);
// For after an interrupt's entry, which takes time but is no instruction.
void dmc_pass_entry(Lane *lane);

// Whether a fetch halts the CPU on this very read, which the real CPU then makes again.
bool dmc_repeats_read(Lane *lane);
// For an OAM DMA, which ends `cycles` after this instruction starts.
void dmc_settle_in_dma(Lane *lane, int32_t cycles);

// The time at which to stop, so as not to miss `deadline`, the IRQ or an exact fetch.
int32_t dmc_stop_for(Lane *lane, int32_t deadline);
bool dmc_irq_is_coming(Lane *lane);
// For a game that is polling for something that happens at `time`.
void dmc_watch(Lane *lane, int32_t time);

void dmc_write_control(Lane *lane);
void dmc_enable(Lane *lane, bool enabled);
void dmc_reset(Lane *lane, int32_t now);
void dmc_shift_time(Lane *lane, int32_t cycles);
