// A compiled expression, for those who run it or translate it. Formulas are expanded and constants folded.
#pragma once

#include <math.h>

#include "expr/expr.h"

// The operators of two operands. Unary ones are written with them: -a is 0 - a, and `not a` is a == 0.
// So are > and >=, by swapping the operands.
#define EXPR_OPERATORS(X)                                                                                    \
    X(EXPR_ADD)                                                                                              \
    X(EXPR_SUBTRACT)                                                                                         \
    X(EXPR_MULTIPLY)                                                                                         \
    X(EXPR_DIVIDE)                                                                                           \
    X(EXPR_DIVIDE_UNSIGNED)                                                                                  \
    X(EXPR_MODULO)                                                                                           \
    X(EXPR_BIT_AND)                                                                                          \
    X(EXPR_BIT_OR)                                                                                           \
    X(EXPR_BIT_XOR)                                                                                          \
    X(EXPR_SHIFT_LEFT)                                                                                       \
    X(EXPR_SHIFT_RIGHT)                                                                                      \
    X(EXPR_EQUAL)                                                                                            \
    X(EXPR_UNEQUAL)                                                                                          \
    X(EXPR_LESS)                                                                                             \
    X(EXPR_LESS_OR_EQUAL) X(EXPR_AND) X(EXPR_OR) X(EXPR_MIN) X(EXPR_MAX) X(EXPR_GAP) X(EXPR_HYPOT)

#define EXPR_ENUMERATOR(name) name,
typedef enum { EXPR_OPERATORS(EXPR_ENUMERATOR) } ExprOperator;

typedef enum {
    EXPR_CONSTANT, // number
    EXPR_VALUE,    // the caller's, in slot `number`
    EXPR_BINARY,   // a op b
    EXPR_IF,       // b where a is not 0, else c
    EXPR_LOOK_UP,  // tables[number + a] if 0 <= a < count, else 0
    EXPR_LOAD,     // the `type` at address a
    EXPR_WATCHED,  // the `type` in the watchpoints' row `number`
    EXPR_START,    // a, on the memory of the start
    EXPR_LOOP, // op over each b for which c holds, from `number`, as index `depth` counts up to MIN(a, count)
    EXPR_INDEX, // of the loop at `depth`, from 0
} ExprKind;

enum { EXPR_LOOP_DEPTH_LIMIT = 8 };

typedef struct {
    ExprKind kind;
    ExprOperator op;
    ExprType type;
    uint8_t depth;
    int32_t number;
    uint32_t count;
    uint32_t a, b, c; // earlier nodes; 0 where there is no such operand
} ExprNode;

struct Expr {
    ExprNode *nodes; // node 0 is the constant 0. Nodes may be shared, and some may be unused
    uint32_t node_count;
    uint32_t root;
    bool wide;          // it comes from a u32, and...
    uint32_t high_root; // ...this gives the bits above its 32
    int32_t *tables;
    char *text;
};

static inline int32_t expr_table_item(const Expr *expr, const ExprNode *look_up, int32_t index) {
    return (uint32_t)index < look_up->count ? expr->tables[look_up->number + index] : 0;
}

// Rounds down, as Lua does. Doubles hold these quotients closely enough, and unlike integers they divide in
// vectors.
static inline int32_t expr_divide(int32_t a, int32_t b) {
    const int32_t special = -(int32_t)((uint32_t)b + 1 <= 1); // all ones if b is 0 or -1
    const int32_t divisor = (b & ~special) | (special & 1);
    const int32_t quotient = (int32_t)((double)a / divisor);
    const int32_t rest = a - quotient * divisor;
    const int32_t rounded = quotient - ((rest != 0) & ((rest ^ divisor) < 0));
    return (rounded & ~special) | ((int32_t)((uint32_t)a * (uint32_t)b) & special);
}

// As in Lua, zeros are shifted in, and a negative count shifts the other way.
static inline int32_t expr_shift(uint32_t value, uint32_t left) {
    const uint32_t right = 0 - left;
    return (int32_t)((left < 32 ? value << (left & 31) : 0) | (right < 32 ? value >> (right & 31) : 0));
}

// What each operator means, for folding and for lanes alike. Sums and products wrap round.
__attribute__((always_inline)) static inline int32_t expr_apply(ExprOperator op, int32_t a, int32_t b) {
    const uint32_t x = (uint32_t)a;
    const uint32_t y = (uint32_t)b;
    switch (op) {
    case EXPR_ADD:
        return (int32_t)(x + y);
    case EXPR_SUBTRACT:
        return (int32_t)(x - y);
    case EXPR_MULTIPLY:
        return (int32_t)(x * y);
    case EXPR_DIVIDE:
        return expr_divide(a, b);
    case EXPR_DIVIDE_UNSIGNED:
        return y == 0 ? 0 : (int32_t)(x / y);
    case EXPR_MODULO:
        return (int32_t)(x - (uint32_t)expr_divide(a, b) * y);
    case EXPR_BIT_AND:
        return a & b;
    case EXPR_BIT_OR:
        return a | b;
    case EXPR_BIT_XOR:
        return a ^ b;
    case EXPR_SHIFT_LEFT:
        return expr_shift(x, y);
    case EXPR_SHIFT_RIGHT:
        return expr_shift(x, 0 - y);
    case EXPR_EQUAL:
        return a == b;
    case EXPR_UNEQUAL:
        return a != b;
    case EXPR_LESS:
        return a < b;
    case EXPR_LESS_OR_EQUAL:
        return a <= b;
    case EXPR_AND:
        return a != 0 ? b : 0;
    case EXPR_OR:
        return a != 0 ? a : b;
    case EXPR_MIN:
        return a < b ? a : b;
    case EXPR_MAX:
        return a > b ? a : b;
    case EXPR_GAP:
        return (int32_t)(a > b ? x - y : y - x);
    case EXPR_HYPOT:
        return (int32_t)fmin(sqrt((double)a * a + (double)b * b), INT32_MAX);
    }
    return 0;
}
