#define VECTOR_BYTES 32
#include "workbench/rng/kernels/kernels.inc"

RngKernel *const rng_kernel_avx2 = run_batch;
