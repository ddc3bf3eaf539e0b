#pragma once

#include "machine/machine.h"

// Whether a lane of the NES core stands in a loop that only waits (nes/wait_loop.h).
bool nes_machine_is_waiting(const Machine *machine, uint32_t lane);
// The same for the instruction at `pc`. If so, it gives the address at which the loop starts.
bool nes_machine_in_wait_loop(const Machine *machine, uint32_t lane, uint16_t pc, uint16_t *loop_start);
