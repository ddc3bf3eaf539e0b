// The sample channel, for the cycles that its fetches steal and for its IRQ.
//
// A fetch changes nothing but the time. So unless the target wants its exact cycle, the CPU does not stop for
// one: the stolen cycles are added when someone next looks at the clock, and deadlines are brought forward by
// as much as could be stolen before them. Lanes then stay together while a sample plays.
#pragma once

#include "nes/lane.h"

// Makes the fetches that came before this instruction. Every chip access starts with it.
void dmc_settle(Lane *lane);
// The same at a stop, where the last instruction is known.
void dmc_settle_at_stop(Lane *lane);

// Whether a fetch halts the CPU on this very read, which the real CPU then makes again.
bool dmc_repeats_read(Lane *lane);
// Makes the fetches that fall within an OAM DMA, which ends `cycles` after this instruction starts.
void dmc_settle_in_dma(Lane *lane, int32_t cycles);

// The time at which to stop, so as not to miss `deadline`, the IRQ or an exact fetch.
int32_t dmc_stop_for(Lane *lane, int32_t deadline);
bool dmc_irq_is_coming(Lane *lane);

void dmc_write_control(Lane *lane);
void dmc_enable(Lane *lane, bool enabled);
void dmc_reset(Lane *lane, int32_t now);
void dmc_shift_time(Lane *lane, int32_t cycles);
