#include "base/vectors.h"
#include "expr/kernels.inc"

const Kernels *expr_kernels_plain(void) {
    return &kernels;
}

const Kernels *expr_kernels(void) {
#ifdef __x86_64__
    if (vectors_widest() >= VECTORS_AVX2) {
        return expr_kernels_avx2();
    }
#endif
    return expr_kernels_plain();
}
