// The builds of wide/engine.c, and the choice among them.
#pragma once

#include "machine/nes/console.h"

NesEngine engine_1, engine_16, engine_32, engine_64;
NesEngine engine_64_avx512;  // on x86 only
NesEngine engine_1_observed; // it also calls the Nes's observer

// `lanes` may be 0 for the fastest, and becomes the width of the engine. NULL if there is no such width.
NesEngine *engines_choose(uint32_t *lanes);
