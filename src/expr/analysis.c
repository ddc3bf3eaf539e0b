// What can be told about an expression without running it.
#include "expr/tree.h"

const char *expr_text(const Expr *expr) {
    return expr->text;
}

bool expr_is_constant(const Expr *expr, int32_t *constant) {
    const ExprNode *root = &expr->nodes[expr->root];
    if (root->kind == EXPR_CONSTANT) {
        *constant = root->number;
    }
    return root->kind == EXPR_CONSTANT;
}

bool expr_uses_slot(const Expr *expr, uint32_t slot) {
    for (uint32_t i = 0; i < expr->node_count; i++) {
        const ExprNode *node = &expr->nodes[i];
        if (node->kind == EXPR_VALUE && (uint32_t)node->number == slot) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const Expr *expr;
    void (*visit)(void *context, uint32_t address);
    void *context;
    int32_t indexes[EXPR_LOOP_DEPTH_LIMIT];
    bool complete;
} Walk;

typedef struct {
    int32_t value;
    bool known;
} Guess;

static Guess walk_node(Walk *walk, uint32_t index);

static void walk_loop(Walk *walk, const ExprNode *node) {
    walk_node(walk, node->a);
    const int32_t outer_index = walk->indexes[node->depth];
    for (uint32_t i = 0; i < node->count; i++) {
        walk->indexes[node->depth] = (int32_t)i;
        const Guess condition = walk_node(walk, node->c);
        if (!condition.known || condition.value != 0) {
            walk_node(walk, node->b);
        }
    }
    walk->indexes[node->depth] = outer_index;
}

// Visits the reads under a node, and gives its value where only constants and indexes decide it.
static Guess walk_node(Walk *walk, uint32_t index) {
    const ExprNode *node = &walk->expr->nodes[index];
    if (node->kind == EXPR_CONSTANT || node->kind == EXPR_INDEX) {
        return (Guess){node->kind == EXPR_INDEX ? walk->indexes[node->depth] : node->number, true};
    }
    if (node->kind == EXPR_LOOP) {
        walk_loop(walk, node);
        return (Guess){0};
    }
    const Guess a = walk_node(walk, node->a);
    const Guess b = walk_node(walk, node->b);
    const Guess c = walk_node(walk, node->c);
    switch (node->kind) {
    case EXPR_BINARY:
        return (Guess){expr_apply(node->op, a.value, b.value), a.known && b.known};
    case EXPR_IF:
        return !a.known ? a : a.value != 0 ? b : c;
    case EXPR_LOOK_UP:
        return (Guess){expr_table_item(walk->expr, node, a.value), a.known};
    case EXPR_WATCHED:
        walk->complete = false;
        return (Guess){0};
    case EXPR_LOAD:
        walk->complete &= a.known;
        for (uint32_t i = 0; a.known && i < node->type.size; i++) {
            walk->visit(walk->context, (uint32_t)a.value + i);
        }
        return (Guess){0};
    default:
        return (Guess){0};
    }
}

bool expr_visit_reads(const Expr *expr, void (*visit)(void *context, uint32_t address), void *context) {
    Walk walk = {.expr = expr, .visit = visit, .context = context, .complete = true};
    walk_node(&walk, expr->root);
    return walk.complete;
}

typedef struct {
    const Machine *machine;
    Error *error;
    bool good;
} ReadCheck;

static void check_read(void *context, uint32_t address) {
    ReadCheck *check = context;
    check->good = check->good && machine_check_address(check->machine, address, check->error);
}

bool expr_check_reads(const Expr *expr, const Machine *machine, Error *error) {
    ReadCheck check = {machine, error, true};
    if (expr) {
        expr_visit_reads(expr, check_read, &check);
    }
    return check.good || FAIL_IN(error, "in \"%s\"", expr_text(expr));
}
