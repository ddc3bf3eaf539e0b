#define VECTOR_BYTES 16
#include "base/vectors.h"
#include "workbench/rng/kernels/kernels.inc"

RngKernel *const rng_kernel_portable = run_batch;

RngKernel *rng_kernel_fastest(void) {
    return VECTORS_CHOOSE(rng_kernel_portable, rng_kernel_avx2, rng_kernel_avx512);
}
