#include "base/vectors.h"
#include "expr/kernels/kernels.inc"

const ExprKernels expr_kernels_portable = EXPR_KERNELS;

const ExprKernels *expr_kernels(void) {
    return VECTORS_CHOOSE(&expr_kernels_portable, &expr_kernels_avx2, &expr_kernels_avx2);
}
