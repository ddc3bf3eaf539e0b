#include "expr/kernels.inc"

const Kernels *expr_kernels_plain(void) {
    return &kernels;
}

const Kernels *expr_kernels(void) {
#ifdef EXPR_HAS_AVX2
    if (__builtin_cpu_supports("avx2")) {
        return expr_kernels_avx2();
    }
#endif
    return expr_kernels_plain();
}
