// A board's counter that the CPU's cycles clock. The board's rows hold it as it was at ROW_COUNTED_TO.
//
// That time moves to each IRQ and to each frame's end, which lanes have in common. Only an access that
// starts, stops, sets or reads the counter needs the lane's own time, and so a run of its own.
#pragma once

#include "machine/nes/mapper.h"

extern const IrqSource cycle_counter;

// Before a change to what happens at the next IRQ, such as the value that is reloaded.
void cycle_counter_catch_up(Lane *lane);
// Before any other change. Call interrupts_reschedule() after it.
void cycle_counter_count_to_now(Lane *lane);
