#include "rng/sieve_kernel.h"

SieveKernel *const sieve_portable = sieve_block;

SieveKernel *sieve_fastest(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return sieve_avx2;
    }
#endif
    return sieve_portable;
}
