#define VECTOR_BYTES 64
#include "search/kernels/kernels.inc"

const StateKernels kernels_avx512 = STATE_KERNELS;
