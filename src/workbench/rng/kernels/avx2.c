// module.cmake compiles this file for AVX2, and only on x86-64.
#include "workbench/rng/sieve_kernel.h"

SieveKernel *const rng_sieve_avx2 = sieve_block;
