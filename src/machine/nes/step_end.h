// Where a movie's frame ends, which is not where the frame's clock starts again.
//
// Most emulators finish the instruction that is under way. NesHawk stops on the very cycle. There, a step
// ends before the first instruction whose write would come too late, and the next step begins with it.
#pragma once

#include "machine/nes/lane.h"

// The time from which a step may be over.
int32_t step_end_earliest(Lane *lane);

// For NesHawk, at a stop after that time. `entering` says that an IRQ comes next, and `irq_open` that one may
// come before the end.
bool step_end_has_come(Lane *lane, bool entering, bool irq_open);
