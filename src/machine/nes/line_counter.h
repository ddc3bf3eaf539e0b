// When a board's scanline counter is clocked: on each rise of the PPU's address line 12 after a long low.
// ROW_COUNTER_CLOCKS_DONE counts the chances for a clock that are already in the state.
#pragma once

#include "machine/nes/lane.h"

void line_counter_catch_up(Lane *lane);

// For a change of the PPU's address by the CPU.
void line_counter_see_address(Lane *lane, uint32_t address);

// The cycle at which the counter will raise its IRQ in this frame if no register changes, or NEVER.
int32_t line_counter_next_irq(Lane *lane);
