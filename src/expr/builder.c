#include "expr/builder.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { NODE_LIMIT = 1 << 17, COST_LIMIT = 1 << 26, TABLE_LIMIT = 1 << 22 };

void builder_begin(ExprBuilder *builder, const char *text, Error *error) {
    *builder = (ExprBuilder){.expr = memory_new(1, sizeof(Expr), error), .error = error};
    builder->failed = !builder->expr || !(builder->expr->text = memory_format(error, "%s", text));
    builder_constant(builder, 0);
}

Expr *builder_end(ExprBuilder *builder, uint32_t root) {
    const NodeFacts facts = builder->failed ? (NodeFacts){0} : builder->facts[root];
    free(builder->facts);
    if (builder->failed) {
        expr_free(builder->expr);
        return NULL;
    }
    builder->expr->root = root;
    builder->expr->wide = facts.wide;
    builder->expr->high_root = facts.high;
    return builder->expr;
}

static NodeFacts facts_of(const ExprBuilder *builder, const ExprNode *node) {
    NodeFacts facts = {0};
    const uint32_t operands[] = {node->a, node->b, node->c};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const NodeFacts operand = operands[i] > 0 ? builder->facts[operands[i]] : (NodeFacts){0};
        facts.cost += operand.cost;
        facts.height = MAX(facts.height, operand.height);
    }
    facts.cost = (facts.cost + 1) * (node->kind == EXPR_LOOP ? MAX(node->count, 1) : 1);
    facts.height++;
    return facts;
}

uint32_t builder_add(ExprBuilder *builder, ExprNode node) {
    if (builder->failed) {
        return 0;
    }
    Expr *expr = builder->expr;
    const size_t count = expr->node_count + 1;
    const NodeFacts facts = facts_of(builder, &node);
    if (facts.cost > COST_LIMIT) {
        return BUILDER_FAIL(builder, "it takes more than %d operations; narrow its ranges", COST_LIMIT);
    }
    if (count > NODE_LIMIT || facts.height > EXPR_HEIGHT_LIMIT) {
        return BUILDER_FAIL(builder, "it is too long; use sum() or a table for what repeats");
    }
    if (!memory_reserve(&expr->nodes, &builder->node_capacity, count, sizeof node, builder->error) ||
        !memory_reserve(&builder->facts, &builder->fact_capacity, count, sizeof facts, builder->error)) {
        builder->failed = true;
        return 0;
    }
    expr->nodes[expr->node_count] = node;
    builder->facts[expr->node_count] = facts;
    return expr->node_count++;
}

uint32_t builder_constant(ExprBuilder *builder, int32_t constant) {
    return builder_add(builder, (ExprNode){.kind = EXPR_CONSTANT, .number = constant});
}

bool builder_is_constant(const ExprBuilder *builder, uint32_t node, int32_t *constant) {
    if (builder->failed || builder->expr->nodes[node].kind != EXPR_CONSTANT) {
        return false;
    }
    *constant = builder->expr->nodes[node].number;
    return true;
}

uint32_t builder_binary(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b) {
    int32_t left = 0;
    int32_t right = 0;
    const bool left_known = builder_is_constant(builder, a, &left);
    const bool right_known = builder_is_constant(builder, b, &right);
    if (left_known && right_known) {
        return builder_constant(builder, expr_apply(op, left, right));
    }
    if (left_known && (op == EXPR_AND || op == EXPR_OR)) {
        return (left != 0) == (op == EXPR_AND) ? b : a;
    }
    if (right_known && (right == 1 ? op == EXPR_MULTIPLY : right == 0 && op == EXPR_ADD)) {
        return a;
    }
    return builder_add(builder, (ExprNode){.kind = EXPR_BINARY, .op = op, .a = a, .b = b});
}

uint32_t builder_if(ExprBuilder *builder, uint32_t condition, uint32_t then, uint32_t otherwise) {
    int32_t known = 0;
    if (builder_is_constant(builder, condition, &known)) {
        return known != 0 ? then : otherwise;
    }
    if (then == otherwise) {
        return then;
    }
    return builder_add(builder, (ExprNode){.kind = EXPR_IF, .a = condition, .b = then, .c = otherwise});
}

uint32_t builder_look_up(ExprBuilder *builder, const int32_t *items, uint32_t count, uint32_t index) {
    int32_t known = 0;
    if (builder->failed || count == 0 || builder_is_constant(builder, index, &known)) {
        return builder_constant(builder, (uint32_t)known < count ? items[known] : 0);
    }
    const size_t first = builder->table_size;
    builder->table_size += count;
    if (builder->table_size > TABLE_LIMIT) {
        return BUILDER_FAIL(builder, "its tables come to more than %d numbers", TABLE_LIMIT);
    }
    if (!memory_reserve(&builder->expr->tables, &builder->table_capacity, builder->table_size, sizeof *items,
                        builder->error)) {
        builder->failed = true;
        return 0;
    }
    memcpy(builder->expr->tables + first, items, count * sizeof *items);
    return builder_add(
        builder, (ExprNode){.kind = EXPR_LOOK_UP, .number = (int32_t)first, .count = count, .a = index});
}

void expr_free(Expr *expr) {
    if (expr) {
        free(expr->nodes);
        free(expr->tables);
        free(expr->text);
        free(expr);
    }
}
