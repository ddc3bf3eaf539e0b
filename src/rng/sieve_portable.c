#include "rng/sieve_kernel.h"

SieveKernel *const rng_sieve_portable = sieve_block;

SieveKernel *rng_sieve_fastest(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return rng_sieve_avx2;
    }
#endif
    return rng_sieve_portable;
}
