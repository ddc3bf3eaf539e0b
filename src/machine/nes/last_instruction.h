#pragma once

#include "machine/nes/lane.h"

enum { MOST_EXTRA_CYCLES = 2 };

// At a stop: the cycles that the last instruction spent on a taken branch or on crossing a page.
int32_t last_instruction_extra_cycles(Lane *lane);
