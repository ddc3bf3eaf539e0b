#pragma once

#include "machine/machine.h"

// Whether a lane of the NES core stands in a loop that only waits (nes/wait_loop.h).
bool nes_machine_is_waiting(const Machine *machine, uint32_t lane);
