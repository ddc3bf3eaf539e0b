// module.cmake compiles this file for AVX-512, and only on x86-64.
#include "workbench/rng/sieve_kernel.h"

SieveKernel *const rng_sieve_avx512 = sieve_block;
