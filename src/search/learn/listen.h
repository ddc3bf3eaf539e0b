// Watches an NES game's code at work, to see what it uses each byte for.
#pragma once

#include "search/learn/samples.h"

// Gives an InertKind to the rows that look inert, and leaves the others alone.
bool listen_for_uses(Lab *lab, const Samples *samples, uint32_t visits, uint8_t *kinds);
