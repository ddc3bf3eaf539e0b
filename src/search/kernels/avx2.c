#define VECTOR_BYTES 32
#include "search/kernels/kernels.inc"

const StateKernels kernels_avx2 = STATE_KERNELS;
