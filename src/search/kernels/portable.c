#define VECTOR_BYTES 16
#include "search/kernels/kernels.inc"

const StateKernels kernels_portable = STATE_KERNELS;
