// From the expression language to graph terms. A branch that is known not to be taken is not looked at, so it
// may use a variable that has no value.
#include "workbench/rng/key.h"
#include "workbench/rng/runner.h"

typedef struct {
    EventRunner *runner;
    const Expr *expr;
    int32_t indexes[EXPR_LOOP_DEPTH_LIMIT];
    Error *error;
} Translation;

static bool translate(Translation *task, uint32_t at, Term *term);

static bool read_variable(const EventRunner *runner, uint32_t slot, Term *term, Error *error) {
    const char *name = runner->rules->names[slot];
    const VariableKind holds = runner->variables[slot].holds;
    const ScriptValue *setting = script_field(runner->rules->settings, name);
    EventKey key;
    if (holds == HOLDS_NUMBER) {
        *term = runner_get(runner, slot);
        return true;
    }
    if (holds != HOLDS_NOTHING) {
        return FAIL(error, "'%s' is a list, not a number; test it with a pattern, as in want.%s=...", name,
                    name);
    }
    if (!setting || !key_read(setting, &key, error)) {
        return FAIL(error, "'%s' has no value in this event", name);
    }
    return key_fail_missing(&key, error);
}

static bool translate_binary(Translation *task, const ExprNode *node, Term *term) {
    RngGraph *graph = &task->runner->graph;
    Term a = 0;
    Term b = 0;
    if (!translate(task, node->a, &a)) {
        return false;
    }
    const bool settled =
        node->op == EXPR_AND ? a == 0 : node->op == EXPR_OR && a != 0 && graph_is_constant(graph, a);
    const bool ok = settled || translate(task, node->b, &b);
    *term = graph_binary(graph, node->op, a, b);
    return ok;
}

static bool translate_if(Translation *task, const ExprNode *node, Term *term) {
    RngGraph *graph = &task->runner->graph;
    Term parts[3] = {0};
    const bool ok =
        translate(task, node->a, &parts[0]) && (parts[0] == 0 || translate(task, node->b, &parts[1])) &&
        ((parts[0] != 0 && graph_is_constant(graph, parts[0])) || translate(task, node->c, &parts[2]));
    *term = graph_if(graph, parts[0], parts[1], parts[2]);
    return ok;
}

static bool translate_loop(Translation *task, const ExprNode *node, Term *term) {
    RngGraph *graph = &task->runner->graph;
    Term iterations = 0;
    bool ok = translate(task, node->a, &iterations);
    *term = graph_constant(graph, (uint32_t)node->number);
    for (int32_t i = 0; ok && (uint32_t)i < node->count && i < graph->nodes[iterations].high; i++) {
        Term body = 0;
        Term where = 0;
        task->indexes[node->depth] = i;
        ok = translate(task, node->b, &body) && translate(task, node->c, &where);
        const Term running = graph_binary(graph, EXPR_LESS, graph_constant(graph, (uint32_t)i), iterations);
        *term = graph_if(graph, graph_binary(graph, EXPR_AND, running, where),
                         graph_binary(graph, node->op, *term, body), *term);
    }
    return ok;
}

static bool translate(Translation *task, uint32_t at, Term *term) {
    const ExprNode *node = &task->expr->nodes[at];
    if (!runner_count_work(task->runner, task->error)) {
        return false;
    }
    switch (node->kind) {
    case EXPR_CONSTANT:
    case EXPR_INDEX:
        *term =
            graph_constant(&task->runner->graph,
                           (uint32_t)(node->kind == EXPR_INDEX ? task->indexes[node->depth] : node->number));
        return true;
    case EXPR_VALUE:
        return read_variable(task->runner, (uint32_t)node->number, term, task->error);
    case EXPR_BINARY:
        return translate_binary(task, node, term);
    case EXPR_IF:
        return translate_if(task, node, term);
    case EXPR_LOOP:
        return translate_loop(task, node, term);
    default:
        return FAIL(task->error, "'%s' reads memory or a table, which a scenario does not have",
                    expr_text(task->expr));
    }
}

bool runner_translate(EventRunner *runner, const Expr *expr, Term *term, Error *error) {
    return translate(&(Translation){.runner = runner, .expr = expr, .error = error}, expr->root, term);
}
