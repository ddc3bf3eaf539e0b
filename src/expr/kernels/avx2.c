#include "expr/kernels/kernels.inc"

const ExprKernels expr_kernels_avx2 = EXPR_KERNELS;
