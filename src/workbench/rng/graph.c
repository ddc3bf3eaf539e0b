#include "workbench/rng/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { SMALL_CONSTANTS = 256, DEAL_COST_A_CARD = 8 };

typedef struct {
    int64_t low, high;
} Range;

static const Range any_number = {INT32_MIN, INT32_MAX};

static Range range_of(const RngGraph *graph, Term term) {
    return (Range){graph->nodes[term].low, graph->nodes[term].high};
}

static Range range_union(Range a, Range b) {
    return (Range){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static bool never_zero(Range range) {
    return range.low > 0 || range.high < 0;
}

static bool has_room(RngGraph *graph, size_t count) {
    return graph->failure.text[0] == '\0' &&
           (count <= GRAPH_NODES_LIMIT ||
            FAIL(&graph->failure, "the scenario is too long: it takes more than %d operations",
                 GRAPH_NODES_LIMIT));
}

static Term add(RngGraph *graph, RngNode node, Range range) {
    if (!has_room(graph, graph->count + 1) ||
        !memory_reserve(&graph->nodes, &graph->capacity, graph->count + 1, sizeof node, &graph->failure)) {
        return 0;
    }
    range = range.low < INT32_MIN || range.high > INT32_MAX ? any_number : range;
    node.low = (int32_t)range.low;
    node.high = (int32_t)range.high;
    if (node.kind != NODE_CONSTANT) {
        node.cost +=
            1 + MAX(graph->nodes[node.a].cost, MAX(graph->nodes[node.b].cost, graph->nodes[node.c].cost));
    }
    graph->nodes[graph->count] = node;
    return (Term)graph->count++;
}

Term graph_constant(RngGraph *graph, uint64_t number) {
    if (number < MIN(SMALL_CONSTANTS, graph->count)) {
        return (Term)number;
    }
    return add(graph, (RngNode){.kind = NODE_CONSTANT, .number = number},
               (Range){(int32_t)number, (int32_t)number});
}

void graph_open(RngGraph *graph, const Generator *generator) {
    *graph = (RngGraph){.generator = *generator};
    for (uint32_t number = 0; number < SMALL_CONSTANTS; number++) {
        graph_constant(graph, number);
    }
}

void graph_close(RngGraph *graph) {
    free(graph->nodes);
    free(graph->items);
}

bool graph_ok(const RngGraph *graph, Error *error) {
    return graph->failure.text[0] == '\0' || FAIL(error, "%s", graph->failure.text);
}

Term graph_input(RngGraph *graph, uint32_t index, int32_t low, int32_t high) {
    return add(graph, (RngNode){.kind = NODE_INPUT, .number = index}, (Range){low, high});
}

Term graph_step(RngGraph *graph, Term state) {
    const RngNode node = graph->nodes[state];
    if (node.kind == NODE_CONSTANT) {
        return graph_constant(graph, generator_next(&graph->generator, node.number));
    }
    const bool merges = node.kind == NODE_ADVANCE;
    return add(
        graph,
        (RngNode){.kind = NODE_ADVANCE, .a = merges ? node.a : state, .number = merges ? node.number + 1 : 1},
        any_number);
}

Term graph_value(RngGraph *graph, Term state, uint32_t max) {
    if (max == 0 || graph_is_constant(graph, state)) {
        return graph_constant(graph, generator_value(&graph->generator, graph->nodes[state].number, max));
    }
    return add(graph, (RngNode){.kind = NODE_VALUE, .a = state, .number = max}, (Range){0, max});
}

// For operands that are never negative.
static Range natural_range(ExprOperator op, Range a, Range b) {
    switch (op) {
    case EXPR_MULTIPLY:
        return (Range){a.low * b.low, a.high * b.high};
    case EXPR_DIVIDE:
        return (Range){0, a.high};
    case EXPR_SHIFT_LEFT:
        return b.high < 32 ? (Range){a.low << b.low, a.high << b.high} : any_number;
    case EXPR_SHIFT_RIGHT:
        return (Range){a.low >> MIN(b.high, 32), a.high >> MIN(b.low, 32)};
    case EXPR_BIT_OR:
    case EXPR_BIT_XOR:
        return (Range){0, (int64_t)bits_mask(bits_needed((uint64_t)(a.high | b.high)))};
    default:
        return any_number;
    }
}

static Range binary_range(ExprOperator op, Range a, Range b) {
    const bool apart = a.high < b.low || b.high < a.low;
    switch (op) {
    case EXPR_ADD:
        return (Range){a.low + b.low, a.high + b.high};
    case EXPR_SUBTRACT:
        return (Range){a.low - b.high, a.high - b.low};
    case EXPR_MODULO:
        return b.low > 0 ? (Range){0, b.high - 1} : any_number;
    case EXPR_BIT_AND:
        return b.low < 0 ? any_number : (Range){0, a.low < 0 ? b.high : MIN(a.high, b.high)};
    case EXPR_EQUAL:
        return (Range){0, !apart};
    case EXPR_UNEQUAL:
        return (Range){apart, 1};
    case EXPR_LESS:
        return (Range){a.high < b.low, a.low < b.high};
    case EXPR_LESS_OR_EQUAL:
        return (Range){a.high <= b.low, a.low <= b.high};
    case EXPR_AND:
        return range_union(b, (Range){0, 0});
    case EXPR_OR:
    case EXPR_MIN:
    case EXPR_MAX:
        return range_union(a, b);
    default:
        return a.low >= 0 && b.low >= 0 ? natural_range(op, a, b) : any_number;
    }
}

// Whether `pick` chooses among constants, none of which is `constant`.
static bool never_picks(const RngGraph *graph, Term pick, Term constant) {
    const RngNode *node = &graph->nodes[pick];
    bool never = node->kind == NODE_PICK && constant != 0 && graph_is_constant(graph, constant);
    for (size_t i = 0; never && i < node->number; i++) {
        const RngNode *item = &graph->nodes[graph->items[node->first + i]];
        never = item->kind == NODE_CONSTANT && item->number != graph->nodes[constant].number;
    }
    return never;
}

Term graph_binary(RngGraph *graph, ExprOperator op, Term a, Term b) {
    if (graph_is_constant(graph, a) && graph_is_constant(graph, b)) {
        return graph_constant(graph, graph_apply(op, graph->nodes[a].number, graph->nodes[b].number));
    }
    if ((op == EXPR_AND || op == EXPR_OR) && (a == 0 || never_zero(range_of(graph, a)))) {
        return (a == 0) == (op == EXPR_AND) ? a : b;
    }
    if ((op == EXPR_ADD || op == EXPR_OR) && (a == 0 || b == 0)) {
        return a == 0 ? b : a;
    }
    const Range range = op == EXPR_EQUAL && never_picks(graph, a, b)
                            ? (Range){0, 0}
                            : binary_range(op, range_of(graph, a), range_of(graph, b));
    if (range.low == range.high) {
        return graph_constant(graph, (uint32_t)range.low);
    }
    return add(graph, (RngNode){.kind = NODE_BINARY, .op = (uint8_t)op, .a = a, .b = b}, range);
}

Term graph_if(RngGraph *graph, Term test, Term then, Term otherwise) {
    if (test == 0 || then == otherwise || never_zero(range_of(graph, test))) {
        return test == 0 ? otherwise : then;
    }
    return add(graph, (RngNode){.kind = NODE_IF, .a = test, .b = then, .c = otherwise},
               range_union(range_of(graph, then), range_of(graph, otherwise)));
}

Term graph_pick(RngGraph *graph, Term index, const Term *items, size_t count) {
    const Range indexes = range_of(graph, index);
    if (count == 0 || graph_is_constant(graph, index)) {
        return (uint64_t)indexes.low < count ? items[indexes.low] : 0;
    }
    const size_t needed = graph->item_count + count;
    if (!has_room(graph, needed) ||
        !memory_reserve(&graph->items, &graph->item_capacity, needed, sizeof *items, &graph->failure)) {
        return 0;
    }
    RngNode node = {.kind = NODE_PICK, .a = index, .first = (uint32_t)graph->item_count, .number = count};
    Range range = range_of(graph, indexes.low < 0 || (size_t)indexes.high >= count ? 0 : items[0]);
    for (size_t i = 0; i < count; i++) {
        graph->items[graph->item_count++] = items[i];
        range = range_union(range, range_of(graph, items[i]));
        node.cost = MAX(node.cost, graph->nodes[items[i]].cost);
    }
    return add(graph, node, range);
}

static size_t pool_index(RngGraph *graph, const DrawPool *pool) {
    for (size_t i = 0; i < graph->pool_count; i++) {
        if (memcmp(&graph->pools[i], pool, sizeof *pool) == 0) {
            return i;
        }
    }
    if (graph->pool_count == GRAPH_POOLS_LIMIT) {
        error_set(&graph->failure, "a scenario deals from at most %d different tables", GRAPH_POOLS_LIMIT);
        return 0;
    }
    graph->pools[graph->pool_count] = *pool;
    return graph->pool_count++;
}

static DealTerms deal_now(RngGraph *graph, const DrawPool *pool, uint64_t state, uint32_t seen,
                          uint32_t count) {
    Deal deal = {.state = state, .seen = seen};
    while (deal_goes_on(&deal, count)) {
        deal_draw(&graph->generator, pool, &deal);
    }
    if (deal.dealt < count) {
        error_set(&graph->failure, "the generator is stuck: %d draws from state %s give nothing new",
                  DEAL_DRAWS_LIMIT, generator_state_text(&graph->generator, state).text);
    }
    return (DealTerms){deal.entry, graph_constant(graph, deal.state), graph_constant(graph, deal.draws)};
}

DealTerms graph_deal(RngGraph *graph, const DrawPool *pool, Term state, Term seen, Term count) {
    if (seen == 0 && count == 1) {
        const Term next = graph_step(graph, state);
        return (DealTerms){graph_value(graph, next, pool->max), next, 1};
    }
    const RngNode *nodes = graph->nodes;
    const Range counts = range_of(graph, count);
    if (graph_is_constant(graph, state) && graph_is_constant(graph, seen) &&
        graph_is_constant(graph, count)) {
        return deal_now(graph, pool, nodes[state].number, (uint32_t)nodes[seen].number, (uint32_t)counts.low);
    }
    const RngNode node = {.kind = NODE_DEAL,
                          .a = state,
                          .b = seen,
                          .c = count,
                          .number = pool_index(graph, pool),
                          .cost = DEAL_COST_A_CARD * (uint32_t)counts.high};
    DealTerms terms = {.entry = add(graph, node, (Range){0, pool->max})};
    terms.state = add(graph, (RngNode){.kind = NODE_DEAL_PART, .a = terms.entry}, any_number);
    terms.draws = add(graph, (RngNode){.kind = NODE_DEAL_PART, .a = terms.entry},
                      (Range){counts.low, DEAL_DRAWS_LIMIT});
    return terms;
}
