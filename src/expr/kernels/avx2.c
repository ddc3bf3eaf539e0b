#include "expr/kernels.inc"

const Kernels *expr_kernels_avx2(void) {
    return &kernels;
}
