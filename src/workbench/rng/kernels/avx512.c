#define VECTOR_BYTES 64
#include "workbench/rng/kernels/kernels.inc"

RngKernel *const rng_kernel_avx512 = run_batch;
