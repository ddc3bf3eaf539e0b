// When a board's scanline counter is clocked: on each rise of the PPU's address line 12 after a long low.
// ROW_COUNTER_CLOCKS_DONE counts the chances for a clock that are already in the state.
#pragma once

#include "machine/nes/mapper.h"

extern const IrqSource line_counter;

void line_counter_catch_up(Lane *lane);

// For a change of the PPU's address by the CPU.
void line_counter_see_address(Lane *lane, uint32_t address);
