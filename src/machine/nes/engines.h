// The builds of wide/engine.c, and the choice among them.
#pragma once

#include "machine/nes/console.h"

NesEngine engine_1, engine_16, engine_32, engine_64;
NesEngine engine_64_avx512;                                          // on x86 only
NesEngine engine_1_observed, engine_16_observed, engine_64_observed; // these also look for traps

// `lanes` may be 0 for the fastest, and becomes the width of the engine. NULL if there is no such width.
NesEngine *engines_choose(uint32_t *lanes);
// The same among those that look for traps, of which there are fewer.
NesEngine *engines_choose_observed(uint32_t *lanes);
