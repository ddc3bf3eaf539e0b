// What a scenario computes, as a graph with no loops. Its inputs are the starting state or the waits.
//
// Nodes are simplified as they are made: constants fold, steps merge into jumps, and each node knows its
// range. So with no inputs, building the graph runs the scenario; and a draw that nothing looks at costs a
// search nothing. A node's operands are earlier nodes. A number is 32 bits, zero-extended; only a state can
// be wider.
#pragma once

#include "expr/tree.h"
#include "workbench/rng/deal.h"

enum { GRAPH_NODES_LIMIT = 1 << 22, GRAPH_POOLS_LIMIT = 32 };

// A node's index. Each small constant is its own index.
typedef uint32_t Term;

typedef enum {
    NODE_CONSTANT,  // number
    NODE_INPUT,     // input `number`
    NODE_ADVANCE,   // state a, `number` steps on
    NODE_VALUE,     // what a draw of 0..number gives, if a is the state after its step
    NODE_BINARY,    // a op b
    NODE_IF,        // b where a is not 0, else c
    NODE_PICK,      // items[first + a] if 0 <= a < number, else 0
    NODE_DEAL,      // the last of c entries from pool `number`, from state a with the values b already seen
    NODE_DEAL_PART, // the two nodes after deal a: its state and its number of draws
} RngNodeKind;

typedef struct {
    uint64_t number;
    Term a, b, c; // 0 where there is none
    uint32_t first;
    int32_t low, high;
    uint32_t cost; // of its costliest chain of operands
    uint8_t kind;
    uint8_t op;
} RngNode;

// Running out of room is sticky: terms become 0, and graph_ok() tells.
typedef struct {
    Generator generator;
    RngNode *nodes;
    size_t count, capacity;
    Term *items;
    size_t item_count, item_capacity;
    DrawPool pools[GRAPH_POOLS_LIMIT];
    size_t pool_count;
    Error failure;
} RngGraph;

typedef struct {
    Term entry, state, draws;
} DealTerms;

void graph_open(RngGraph *graph, const Generator *generator);
void graph_close(RngGraph *graph);
bool graph_ok(const RngGraph *graph, Error *error);

static inline bool graph_is_constant(const RngGraph *graph, Term term) {
    return graph->nodes[term].kind == NODE_CONSTANT;
}

// As expr_apply, but equality sees the whole of a state.
static inline uint32_t graph_apply(ExprOperator op, uint64_t a, uint64_t b) {
    return op == EXPR_EQUAL     ? a == b
           : op == EXPR_UNEQUAL ? a != b
                                : (uint32_t)expr_apply(op, (int32_t)a, (int32_t)b);
}

Term graph_constant(RngGraph *graph, uint64_t number);
Term graph_input(RngGraph *graph, uint32_t index, int32_t low, int32_t high);
Term graph_step(RngGraph *graph, Term state);
Term graph_value(RngGraph *graph, Term state, uint32_t max);
Term graph_binary(RngGraph *graph, ExprOperator op, Term a, Term b);
Term graph_if(RngGraph *graph, Term test, Term then, Term otherwise);
Term graph_pick(RngGraph *graph, Term index, const Term *items, size_t count);
// `count` must be at least 1.
DealTerms graph_deal(RngGraph *graph, const DrawPool *pool, Term state, Term seen, Term count);
