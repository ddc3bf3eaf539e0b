#include "expr/wide.h"

static bool is_wide(const ExprBuilder *builder, uint32_t node) {
    return !builder->failed && builder->facts[node].wide;
}

// Nodes are shared, so the high word goes on a copy.
static uint32_t with_high(ExprBuilder *builder, uint32_t low, uint32_t high) {
    const uint32_t node = builder->failed ? 0 : builder_add(builder, builder->expr->nodes[low]);
    if (!builder->failed) {
        builder->facts[node].wide = true;
        builder->facts[node].high = high;
    }
    return node;
}

uint32_t wide_unsigned(ExprBuilder *builder, uint32_t node) {
    return with_high(builder, node, 0);
}

uint32_t wide_literal(ExprBuilder *builder, int64_t number) {
    const uint32_t node = builder_constant(builder, (int32_t)(uint32_t)number);
    if (!builder->failed) {
        builder->facts[node].written_positive = number >= 0;
    }
    return node;
}

static uint32_t high_word(ExprBuilder *builder, uint32_t node) {
    if (builder->failed || builder->facts[node].wide) {
        return builder->failed ? 0 : builder->facts[node].high;
    }
    const ExprNode *plain = &builder->expr->nodes[node];
    if (builder->facts[node].written_positive || (plain->kind == EXPR_LOAD && !plain->type.is_signed)) {
        return 0;
    }
    return builder_binary(builder, EXPR_SUBTRACT, 0, builder_binary(builder, EXPR_LESS, node, 0));
}

static bool is_natural(ExprBuilder *builder, uint32_t node) {
    int32_t high = 0;
    return builder_is_constant(builder, high_word(builder, node), &high) && high == 0;
}

// Turns the order of unsigned words into that of signed ones, and back.
static uint32_t flip(ExprBuilder *builder, uint32_t node) {
    return builder_binary(builder, EXPR_BIT_XOR, node, builder_constant(builder, INT32_MIN));
}

static uint32_t on_flipped(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    return builder_binary(builder, op, flip(builder, a), flip(builder, b));
}

static uint32_t on_high_words(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    return builder_binary(builder, op, high_word(builder, a), high_word(builder, b));
}

static uint32_t compare(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    return builder_if(builder, on_high_words(builder, EXPR_EQUAL, a, b), on_flipped(builder, op, a, b),
                      on_high_words(builder, EXPR_LESS, a, b));
}

static uint32_t add_or_subtract(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    const uint32_t low = builder_binary(builder, op, a, b);
    const uint32_t carry =
        op == EXPR_ADD ? on_flipped(builder, EXPR_LESS, low, b) : on_flipped(builder, EXPR_LESS, a, b);
    return with_high(builder, low, builder_binary(builder, op, on_high_words(builder, op, a, b), carry));
}

static uint32_t choose(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    if (is_natural(builder, a) && is_natural(builder, b)) {
        return wide_unsigned(builder, flip(builder, on_flipped(builder, op, a, b)));
    }
    const uint32_t less = compare(builder, EXPR_LESS, a, b);
    return op == EXPR_MIN ? wide_if(builder, less, a, b) : wide_if(builder, less, b, a);
}

// Unsigned where both operands are 0 to 2^32 - 1, and signed elsewhere.
static uint32_t divide(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    uint32_t natural = builder_binary(builder, EXPR_DIVIDE_UNSIGNED, a, b);
    if (op == EXPR_MODULO) {
        natural =
            builder_binary(builder, EXPR_SUBTRACT, a, builder_binary(builder, EXPR_MULTIPLY, natural, b));
    }
    return wide_if(builder, on_high_words(builder, EXPR_BIT_OR, a, b), builder_binary(builder, op, a, b),
                   wide_unsigned(builder, natural));
}

// A constant such as 1 << 31 stays as positive as its parts were written.
static uint32_t plain_binary(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    int32_t left = 0;
    int32_t right = 0;
    const bool positive = builder_is_constant(builder, a, &left) && builder_is_constant(builder, b, &right) &&
                          (left >= 0 || builder->facts[a].written_positive) &&
                          (right >= 0 || builder->facts[b].written_positive) &&
                          (op != EXPR_SUBTRACT || (uint32_t)left >= (uint32_t)right);
    return positive ? wide_literal(builder, (uint32_t)expr_apply(op, left, right))
                    : builder_binary(builder, op, a, b);
}

uint32_t wide_binary(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    if (!is_wide(builder, a) && !is_wide(builder, b)) {
        return plain_binary(builder, op, a, b);
    }
    switch (op) {
    case EXPR_ADD:
    case EXPR_SUBTRACT:
        return add_or_subtract(builder, op, a, b);
    case EXPR_LESS:
    case EXPR_LESS_OR_EQUAL:
        return compare(builder, op, a, b);
    case EXPR_MIN:
    case EXPR_MAX:
        return choose(builder, op, a, b);
    case EXPR_GAP:
        return wide_if(builder, compare(builder, EXPR_LESS, a, b),
                       add_or_subtract(builder, EXPR_SUBTRACT, b, a),
                       add_or_subtract(builder, EXPR_SUBTRACT, a, b));
    case EXPR_DIVIDE:
    case EXPR_MODULO:
        return divide(builder, op, a, b);
    case EXPR_AND:
        return with_high(builder, builder_binary(builder, op, a, b),
                         builder_if(builder, a, high_word(builder, b), 0));
    case EXPR_OR:
        return with_high(builder, builder_binary(builder, op, a, b),
                         builder_if(builder, a, high_word(builder, a), high_word(builder, b)));
    case EXPR_BIT_AND:
    case EXPR_BIT_OR:
    case EXPR_BIT_XOR:
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        return wide_unsigned(builder, builder_binary(builder, op, a, b));
    default: // equality compares 32 bits, and a product wraps round
        return builder_binary(builder, op, a, b);
    }
}

uint32_t wide_if(ExprBuilder *builder, uint32_t condition, uint32_t then, uint32_t otherwise) {
    const uint32_t low = builder_if(builder, condition, then, otherwise);
    if (!is_wide(builder, then) && !is_wide(builder, otherwise)) {
        return low;
    }
    return with_high(builder, low,
                     builder_if(builder, condition, high_word(builder, then), high_word(builder, otherwise)));
}

static uint32_t at_start(ExprBuilder *builder, uint32_t node) {
    return node == 0 ? 0 : builder_add(builder, (ExprNode){.kind = EXPR_START, .a = node});
}

uint32_t wide_start(ExprBuilder *builder, uint32_t inner) {
    const uint32_t low = at_start(builder, inner);
    return is_wide(builder, inner) ? with_high(builder, low, at_start(builder, high_word(builder, inner)))
                                   : low;
}

uint32_t wide_loop(ExprBuilder *builder, ExprNode loop) {
    if ((loop.op != EXPR_MIN && loop.op != EXPR_MAX) || !is_wide(builder, loop.b) ||
        !is_natural(builder, loop.b)) {
        return builder_add(builder, loop);
    }
    loop.b = flip(builder, loop.b);
    return wide_unsigned(builder, flip(builder, builder_add(builder, loop)));
}
