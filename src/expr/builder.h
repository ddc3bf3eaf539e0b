// Makes an expression's nodes, folding constants and holding it to limits. Failure is sticky: after the
// first, every call returns node 0 and the first message stays.
#pragma once

#include "expr/tree.h"

// It bounds the depth of recursion, in the parser and at run time.
enum { EXPR_HEIGHT_LIMIT = 400 };

typedef struct {
    uint64_t cost; // nodes visited in one run
    uint32_t height;
    // See wide.h.
    bool wide;
    bool written_positive;
    uint32_t high;
} NodeFacts;

typedef struct {
    Expr *expr;
    NodeFacts *facts;
    size_t node_capacity;
    size_t fact_capacity;
    size_t table_size;
    size_t table_capacity;
    Error *error;
    bool failed;
} ExprBuilder;

#define BUILDER_FAIL(builder, ...)                                                                           \
    ((builder)->failed ? 0U : (error_set((builder)->error, __VA_ARGS__), (builder)->failed = true, 0U))

void builder_begin(ExprBuilder *builder, const char *text, Error *error);
// NULL if anything failed.
Expr *builder_end(ExprBuilder *builder, uint32_t root);

uint32_t builder_add(ExprBuilder *builder, ExprNode node);
uint32_t builder_constant(ExprBuilder *builder, int32_t constant);
uint32_t builder_binary(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b);
uint32_t builder_if(ExprBuilder *builder, uint32_t condition, uint32_t then, uint32_t otherwise);
uint32_t builder_look_up(ExprBuilder *builder, const int32_t *items, uint32_t count, uint32_t index);

bool builder_is_constant(const ExprBuilder *builder, uint32_t node, int32_t *constant);
