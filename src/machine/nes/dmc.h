// The sample channel, for the cycles that its fetches steal, what they leave on the bus, and its IRQ.
//
// On the console the CPU halts for each fetch, at its next read. QuickNES adds four cycles to the instruction
// in which the buffer empties. For FCEUX, see dmc_fceux.h.
#pragma once

#include "machine/nes/lane.h"

// Makes the fetches that came before this access. Every chip access starts with it.
void dmc_settle(Lane *lane);
// An access to the APU goes on with this.
void dmc_settle_for_apu(Lane *lane, int32_t cycles_after_start);
// The same at a stop, where the last instruction is known.
void dmc_settle_at_stop(Lane *lane);
// For after an interrupt's entry, which takes time but is no instruction.
void dmc_pass_entry(Lane *lane);
// For an OAM DMA, which ends `cycles` after this instruction starts.
void dmc_settle_in_dma(Lane *lane, int32_t cycles);

enum { HALT_FETCHED = 1, HALT_CLOCKS_PAD = 2, HALT_CLOCKS_OTHER_PAD = 4 };

// Makes a fetch that halts the CPU on this very read, and returns HALT_ flags. The CPU then reads again, with
// ROW_DMC_SAMPLE left on the bus.
uint8_t dmc_halt_read(Lane *lane);
// At a stop: the cycles by which a fetch would delay a write on the last of the next `cycles`.
int32_t dmc_halt_within(Lane *lane, int32_t cycles);

// The time at which to stop, so as not to miss `deadline`, the IRQ or an exact fetch.
int32_t dmc_stop_for(Lane *lane, int32_t deadline);
// For a game that is polling for something that happens at `time`.
void dmc_watch(Lane *lane, int32_t time);

void dmc_write_control(Lane *lane);
void dmc_write_start(Lane *lane);
void dmc_enable(Lane *lane, bool enabled);
// These two act at the lane's start.
void dmc_power_on(Lane *lane);
void dmc_stop(Lane *lane);
void dmc_shift_time(Lane *lane, int32_t cycles);
