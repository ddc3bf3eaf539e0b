// Any text as an expression or an address. What compiles must give each lane what it gives that lane alone.

#include "base/buffer.h"
#include "expr/tree.h"
#include "fuzz.h"

enum { LANES = 19, MOST_ROUNDS = 2000 };

static ExprScope *make_scope(Error *error) {
    ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY_AND_START, error);
    const bool made = scope && expr_scope_add_value(scope, "v", error) &&
                      expr_scope_add_table(scope, "t", (const int32_t[]){3, -1, 4}, 3, error) &&
                      expr_scope_add_symbol(scope, "s", 2, 4, (ExprType){.size = 2}, error) &&
                      expr_scope_add_formula(scope, "f(a, b)", "a * b + s[a]", error);
    assert(made);
    return scope;
}

// The limit on an expression's cost allows more than a fuzzer can wait for.
static bool is_quick(const Expr *expr) {
    uint64_t rounds = 1;
    for (uint32_t i = 0; i < expr->node_count && rounds <= MOST_ROUNDS; i++) {
        rounds *= expr->nodes[i].kind == EXPR_LOOP ? expr->nodes[i].count + 1ULL : 1;
    }
    return rounds <= MOST_ROUNDS;
}

static void ignore_read(void *context, uint32_t address) {
    (void)context;
    (void)address;
}

static void run(const Expr *expr, const uint8_t *memory, size_t size) {
    static const int32_t values[LANES] = {0, 1, -1, 2, 3, 31, 32, -32, 255, INT32_MAX, INT32_MIN};
    const ExprContext context = {
        .bytes = memory, .size = size, .lanes = LANES, .values = &(ExprValue){.lanes = values}};
    int32_t results[LANES];
    expr_run(expr, &context, results);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        assert(results[lane] == expr_lane_value(expr, &context, lane));
    }
    expr_visit_reads(expr, ignore_read, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Buffer text = {0};
    buffer_append(&text, data, size);
    ExprScope *scope = make_scope(&error);
    Expr *expr = expr_compile(scope, buffer_text(&text), &error);
    if (expr && is_quick(expr)) {
        run(expr, data, size);
    }
    uint32_t first = 0;
    uint32_t last = 0;
    if (expr_address_range(scope, span_of(buffer_text(&text)), &first, &last, &error)) {
        assert(first <= last);
    }
    expr_free(expr);
    expr_scope_free(scope);
    buffer_free(&text);
    return 0;
}
