// Power-on and reset, for a lane on its own between two frames.
#pragma once

#include "machine/nes/lane.h"

// Keeps battery-backed RAM, except the first time.
void power_on(Lane *lane, bool first_time);
void power_reset(Lane *lane);
