// The ROMs that BizHawk does not play on its quickerNES core.
#pragma once

#include "machine/nes/rom.h"

// Why not, as in "it is a PAL game"; NULL if it does. It does not know all of the core's mappers, only that
// the core has each of those that are built in here.
const char *quicknes_refusal(const Rom *rom);
