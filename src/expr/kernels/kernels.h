// The loops over lanes, built for each kind of processor. They work in whole blocks, so `count` is rounded up
// and the lanes past it hold no meaning.
#pragma once

#include "expr/tree.h"

enum { KERNEL_BLOCK = 16 };

typedef struct {
    _Alignas(64) int32_t at[LANES_LIMIT];
} ExprLanes;

typedef struct {
    void (*broadcast)(ExprLanes *out, int32_t value, uint32_t count);
    void (*widen)(ExprLanes *out, const uint8_t *row, uint32_t count);
    // a = a op b
    void (*apply)(ExprOperator op, ExprLanes *a, const ExprLanes *b, uint32_t count);
    // Copies `from` where the condition is 0.
    void (*replace)(ExprLanes *out, const ExprLanes *condition, const ExprLanes *from, uint32_t count);
    LaneSet (*truth)(const ExprLanes *lanes, uint32_t count);
} ExprKernels;

extern const ExprKernels expr_kernels_portable, expr_kernels_avx2;
// The fastest that this processor can run.
const ExprKernels *expr_kernels(void);
