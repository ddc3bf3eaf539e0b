#include "nes/engines.h"

#include <stddef.h>

// On x86 the two widest are built for AVX2. Without it, batches of 16 give the same results.
static bool can_run_widest(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return true;
#endif
}

NesEngine *engines_choose(uint32_t *lanes) {
    *lanes = *lanes == 0 ? LANES_LIMIT : *lanes;
    *lanes = (*lanes == 32 || *lanes == 64) && !can_run_widest() ? 16 : *lanes;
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
