// Plain loops that the compiler turns into vector code, once in each file that includes them.
#include "expr/kernels/kernels.h"

// Declares `lane`. The inner loop has a fixed length, so it needs no scalar tail.
#define EACH_LANE(count)                                                                                     \
    for (size_t block = 0; block < (count); block += KERNEL_BLOCK)                                           \
        for (size_t i = 0, lane = block; i < KERNEL_BLOCK; i++, lane++)

static void broadcast(ExprLanes *out, int32_t value, uint32_t count) {
    EACH_LANE(count) {
        out->at[lane] = value;
    }
}

static void widen(ExprLanes *restrict out, const uint8_t *restrict row, uint32_t count) {
    EACH_LANE(count) {
        out->at[lane] = row[lane];
    }
}

#define APPLY_CASE(op)                                                                                       \
    case op:                                                                                                 \
        EACH_LANE(count) {                                                                                   \
            a->at[lane] = expr_apply(op, a->at[lane], b->at[lane]);                                          \
        }                                                                                                    \
        break;

static void apply(ExprOperator op, ExprLanes *restrict a, const ExprLanes *restrict b, uint32_t count) {
    switch (op) { EXPR_OPERATORS(APPLY_CASE) }
}

static void replace(ExprLanes *restrict out, const ExprLanes *restrict condition, const ExprLanes *restrict from,
                    uint32_t count) {
    EACH_LANE(count) {
        const int32_t taken = -(condition->at[lane] == 0);
        out->at[lane] = (out->at[lane] & ~taken) | (from->at[lane] & taken);
    }
}

static LaneSet truth(const ExprLanes *lanes, uint32_t count) {
    static const int32_t bit[KERNEL_BLOCK] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                              0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    LaneSet set = 0;
    for (size_t block = 0; block < count; block += KERNEL_BLOCK) {
        int32_t bits = 0;
        for (size_t i = 0; i < KERNEL_BLOCK; i++) {
            bits |= -(lanes->at[block + i] != 0) & bit[i];
        }
        set |= (LaneSet)bits << block;
    }
    return set & lanes_first(count);
}

#define EXPR_KERNELS {broadcast, widen, apply, replace, truth}
