// The ROMs that BizHawk does not play on its quickerNES core.
#pragma once

#include "machine/nes/rom.h"

// Why not, as in "it is a PAL game"; NULL if it does.
const char *quicknes_refusal(const Rom *rom);
