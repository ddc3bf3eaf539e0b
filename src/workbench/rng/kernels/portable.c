#include "base/vectors.h"
#include "workbench/rng/sieve_kernel.h"

SieveKernel *const rng_sieve_portable = sieve_block;

SieveKernel *rng_sieve_fastest(void) {
#ifdef __x86_64__
    if (vectors_widest() != VECTORS_PLAIN) {
        return vectors_widest() == VECTORS_AVX512 ? rng_sieve_avx512 : rng_sieve_avx2;
    }
#endif
    return rng_sieve_portable;
}
