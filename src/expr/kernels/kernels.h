// The loops over lanes, built for each kind of processor. They work in whole blocks, so `count` is rounded up
// and the lanes past it hold no meaning.
#pragma once

#include "expr/tree.h"

enum { KERNEL_BLOCK = 16 };

typedef struct {
    _Alignas(64) int32_t at[LANES_LIMIT];
} Lanes;

typedef struct {
    void (*spread)(Lanes *out, int32_t value, uint32_t count);
    void (*widen)(Lanes *out, const uint8_t *row, uint32_t count);
    // a = a op b
    void (*apply)(ExprOperator op, Lanes *a, const Lanes *b, uint32_t count);
    // Copies `from` where the condition is 0.
    void (*replace)(Lanes *out, const Lanes *condition, const Lanes *from, uint32_t count);
    LaneSet (*truth)(const Lanes *lanes, uint32_t count);
} Kernels;

const Kernels *expr_kernels_plain(void);
const Kernels *expr_kernels_avx2(void);
// The fastest that this processor can run.
const Kernels *expr_kernels(void);
