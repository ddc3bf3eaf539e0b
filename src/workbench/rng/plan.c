#include "workbench/rng/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    uint32_t cost;
    Term term;
} Test;

typedef struct {
    Test *at;
    size_t count, capacity;
} Tests;

static bool add_test(Tests *tests, const RngGraph *graph, Term term, Error *error) {
    if (!memory_reserve(&tests->at, &tests->capacity, tests->count + 1, sizeof *tests->at, error)) {
        return false;
    }
    tests->at[tests->count++] = (Test){graph->nodes[term].cost, term};
    return true;
}

// Finds two tests that both hold exactly when this one does: of `a and b`, `not (a or b)` or `a + b == 0`.
static bool split(RngGraph *graph, Term term, Term *parts) {
    const RngNode node = graph->nodes[term];
    const RngNode inner = graph->nodes[node.a];
    if (node.kind == NODE_BINARY && node.op == EXPR_AND) {
        parts[0] = node.a;
        parts[1] = node.b;
        return true;
    }
    const bool natural = graph->nodes[inner.a].low >= 0 && graph->nodes[inner.b].low >= 0;
    if (node.kind == NODE_BINARY && node.op == EXPR_EQUAL && node.b == 0 && inner.kind == NODE_BINARY &&
        (inner.op == EXPR_OR || (inner.op == EXPR_ADD && natural))) {
        parts[0] = graph_binary(graph, EXPR_EQUAL, inner.a, 0);
        parts[1] = graph_binary(graph, EXPR_EQUAL, inner.b, 0);
        return true;
    }
    return false;
}

static int compare_tests(const void *left, const void *right) {
    const Test *a = left;
    const Test *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->term > b->term) - (a->term < b->term);
}

// The last stage takes all the tests that get none of their own.
static bool choose_stages(RngPlan *plan, RngGraph *graph, Term condition, Error *error) {
    Tests tests = {0};
    bool ok = add_test(&tests, graph, condition, error);
    for (size_t i = 0; ok && i < tests.count && tests.count < graph->count;) {
        Term parts[2];
        if (split(graph, tests.at[i].term, parts)) {
            tests.at[i] = (Test){graph->nodes[parts[0]].cost, parts[0]};
            ok = add_test(&tests, graph, parts[1], error);
        } else {
            i++;
        }
    }
    if (ok) {
        qsort(tests.at, tests.count, sizeof *tests.at, compare_tests);
        plan->stage_count = MIN(tests.count, PLAN_STAGES_LIMIT);
    }
    for (size_t i = 0; ok && i < tests.count; i++) {
        RngPlanStage *stage = &plan->stages[MIN(i, PLAN_STAGES_LIMIT - 1)];
        stage->test =
            graph_binary(graph, EXPR_AND, i < PLAN_STAGES_LIMIT ? 1 : stage->test, tests.at[i].term);
    }
    free(tests.at);
    return ok && graph_ok(graph, error);
}

// Bit n of a node's mark is set if stage n needs it.
static void mark_needs(const RngPlan *plan, uint32_t *marks) {
    const RngGraph *graph = plan->graph;
    for (size_t i = 0; i < plan->stage_count; i++) {
        marks[plan->stages[i].test] |= 1U << i;
    }
    for (size_t term = graph->count; term-- > 0;) {
        const RngNode *node = &graph->nodes[term];
        marks[node->a] |= marks[term];
        marks[node->b] |= marks[term];
        marks[node->c] |= marks[term];
        for (size_t i = 0; node->kind == NODE_PICK && i < node->number; i++) {
            marks[graph->items[node->first + i]] |= marks[term];
        }
        if (node->kind == NODE_DEAL) { // it writes its parts too
            marks[term + 1] |= marks[term];
            marks[term + 2] |= marks[term];
        }
    }
}

static bool make_room(RngPlan *plan, const uint32_t *marks, Error *error) {
    const RngGraph *graph = plan->graph;
    size_t live = 0;
    size_t advances = 0;
    for (size_t term = 0; term < graph->count; term++) {
        live += marks[term] != 0;
        advances +=
            marks[term] != 0 && graph->nodes[term].kind == NODE_ADVANCE && graph->nodes[term].number > 1;
    }
    bool ok = (plan->nodes = memory_new(live, sizeof *plan->nodes, error)) &&
              (plan->items = memory_new(graph->item_count, sizeof *plan->items, error)) &&
              (plan->jumps = memory_new(advances + 1, sizeof *plan->jumps, error));
    for (size_t i = 0; ok && i < plan->stage_count; i++) {
        ok = (plan->stages[i].terms = memory_new(live, sizeof(Term), error)) != NULL;
    }
    return ok;
}

static void copy_live_nodes(RngPlan *plan, const uint32_t *marks, Term *places) {
    const RngGraph *graph = plan->graph;
    const Generator *generator = &graph->generator;
    uint32_t jump_count = 1;
    plan->jumps[0] = generator->step;
    for (size_t term = 0; term < graph->count; term++) {
        if (marks[term] == 0) {
            continue;
        }
        RngNode *node = &plan->nodes[plan->count];
        *node = graph->nodes[term];
        node->a = places[node->a];
        node->b = places[node->b];
        node->c = places[node->c];
        for (size_t i = 0; node->kind == NODE_PICK && i < node->number; i++) {
            plan->items[node->first + i] = places[graph->items[node->first + i]];
        }
        if (node->kind == NODE_ADVANCE && node->number > 1) {
            node->first = jump_count++;
            plan->jumps[node->first] = generator_repeat(generator, &generator->step, node->number);
        }
        places[term] = (Term)plan->count++;
        for (uint32_t left = node->kind == NODE_CONSTANT || node->kind == NODE_DEAL_PART ? 0 : marks[term];
             left != 0; left &= left - 1) {
            RngPlanStage *stage = &plan->stages[__builtin_ctz(left)];
            stage->terms[stage->count++] = places[term];
        }
    }
    for (size_t i = 0; i < plan->stage_count; i++) {
        plan->stages[i].test = places[plan->stages[i].test];
    }
}

bool rng_plan_make(RngPlan *plan, RngGraph *graph, Term condition, Error *error) {
    *plan = (RngPlan){.graph = graph};
    uint32_t *marks = choose_stages(plan, graph, condition, error)
                          ? memory_new(2 * graph->count, sizeof *marks, error)
                          : NULL;
    if (!marks) {
        return false;
    }
    mark_needs(plan, marks);
    const bool ok = make_room(plan, marks, error);
    if (ok) {
        copy_live_nodes(plan, marks, marks + graph->count);
    }
    free(marks);
    return ok;
}

void rng_plan_free(RngPlan *plan) {
    for (size_t i = 0; i < plan->stage_count; i++) {
        free(plan->stages[i].terms);
    }
    free(plan->nodes);
    free(plan->items);
    free(plan->jumps);
}

uint64_t *rng_plan_values(const RngPlan *plan, Error *error) {
    uint64_t *values = memory_new(plan->count, sizeof *values, error);
    for (size_t term = 0; values && term < plan->count; term++) {
        values[term] = plan->nodes[term].number;
    }
    return values;
}

static bool run_deal(const RngPlan *plan, uint64_t *values, Term term) {
    const RngNode *node = &plan->nodes[term];
    Deal deal = {.state = values[node->a], .seen = (uint32_t)values[node->b]};
    while (deal_goes_on(&deal, (uint32_t)values[node->c])) {
        deal_draw(&plan->graph->generator, &plan->graph->pools[node->number], &deal);
    }
    values[term] = deal.entry;
    values[term + 1] = deal.state;
    values[term + 2] = deal.draws;
    return deal.dealt == values[node->c];
}

// False if the generator is stuck, which the game would be too.
static bool run_node(const RngPlan *plan, uint64_t *values, const uint64_t *inputs, Term term) {
    const Generator *generator = &plan->graph->generator;
    const RngNode *node = &plan->nodes[term];
    const uint64_t a = values[node->a];
    switch (node->kind) {
    case NODE_INPUT:
        values[term] = inputs[node->number];
        return true;
    case NODE_ADVANCE:
        values[term] = generator_apply(generator, &plan->jumps[node->first], a);
        return true;
    case NODE_VALUE:
        values[term] = generator_value(generator, a, (uint32_t)node->number);
        return true;
    case NODE_BINARY:
        values[term] = graph_apply(node->op, a, values[node->b]);
        return true;
    case NODE_IF:
        values[term] = values[a != 0 ? node->b : node->c];
        return true;
    case NODE_PICK:
        values[term] = a < node->number ? values[plan->items[node->first + a]] : 0;
        return true;
    default:
        return run_deal(plan, values, term);
    }
}

bool rng_plan_passes(const RngPlan *plan, uint64_t *values, const uint64_t *inputs) {
    for (const RngPlanStage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        for (size_t i = 0; i < stage->count; i++) {
            if (!run_node(plan, values, inputs, stage->terms[i])) {
                return false;
            }
        }
        if (values[stage->test] == 0) {
            return false;
        }
    }
    return true;
}
