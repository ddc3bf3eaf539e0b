// Sample fetches as FCEUX makes them. These stand in for the functions of dmc.h with the same names.
//
// A fetch costs four cycles, in the instruction after the one that empties the buffer. That changes nothing
// but the time, so most fetches need no stop: their cycles are added when someone next looks at the clock,
// and deadlines are brought forward by as much as could be stolen before them. Lanes then stay together while
// a sample plays. Only a fetch close to something whose outcome it could change is followed instruction by
// instruction.
#pragma once

#include "machine/nes/lane.h"

// Each of these expects that a sample is playing.
void dmc_fceux_settle(Lane *lane);
void dmc_fceux_settle_at_stop(Lane *lane);
void dmc_fceux_pass_entry(Lane *lane);
void dmc_fceux_settle_in_dma(Lane *lane, int32_t cycles);
int32_t dmc_fceux_stop_for(Lane *lane, int32_t deadline);
// For a game that is polling for something that happens at `time`.
void dmc_fceux_watch(Lane *lane, int32_t time);
