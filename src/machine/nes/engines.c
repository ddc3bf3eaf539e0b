#include "machine/nes/engines.h"

#include <stddef.h>

#include "base/vectors.h"

NesEngine *engines_choose(uint32_t *lanes) {
    *lanes = *lanes == 0 ? LANES_LIMIT : *lanes;
#ifdef __x86_64__
    if (*lanes == 64 && vectors_widest() == VECTORS_AVX512) {
        return engine_64_avx512;
    }
    // Here the two widest are built for AVX2. Without it, batches of 16 give the same results.
    if ((*lanes == 32 || *lanes == 64) && vectors_widest() == VECTORS_PLAIN) {
        *lanes = 16;
    }
#endif
    switch (*lanes) {
    case 1:
        return engine_1;
    case 16:
        return engine_16;
    case 32:
        return engine_32;
    case 64:
        return engine_64;
    default:
        return NULL;
    }
}

NesEngine *engines_choose_observed(uint32_t *lanes) {
    *lanes = *lanes == 32 ? 16 : *lanes;
    if (!engines_choose(lanes)) {
        return NULL;
    }
    return *lanes == 1 ? engine_1_observed : *lanes == 16 ? engine_16_observed : engine_64_observed;
}
