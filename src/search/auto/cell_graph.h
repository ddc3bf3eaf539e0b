// Cells and the one-frame moves that have been seen between them, and distances along those moves.
#pragma once

#include "base/buffer.h"

enum { NO_CELL = UINT32_MAX, FAR = UINT16_MAX };

typedef struct {
    uint32_t from;
    uint32_t to;
} GraphEdge;

typedef struct {
    uint64_t key; // 0 in an empty slot
    uint32_t cell;
} GraphSlot;

// Zeroed, it is empty. Cells are numbered as they come.
typedef struct {
    GraphSlot *slots;
    size_t capacity; // a power of two
    uint32_t cells;
    Buffer edges;

    // As of cell_graph_index: for each cell, the cells that lead to it.
    uint32_t indexed;
    uint32_t *firsts;
    uint32_t *sources;
} CellGraph;

void cell_graph_free(CellGraph *graph);
uint64_t cell_graph_bytes(const CellGraph *graph);

// The slot that holds the key, or an empty one. The graph must have a cell.
static inline GraphSlot *cell_graph_slot(const CellGraph *graph, uint64_t key) {
    size_t at = key & (graph->capacity - 1);
    while (graph->slots[at].key != 0 && graph->slots[at].key != key) {
        at = (at + 1) & (graph->capacity - 1);
    }
    return &graph->slots[at];
}

// As seen_prefetch.
static inline __attribute__((always_inline)) void cell_graph_prefetch(const CellGraph *graph, uint64_t key) {
    if (graph->slots) {
        __builtin_prefetch(&graph->slots[key & (graph->capacity - 1)]);
    }
}

// Adds the cell if it is new. The slot is good until the next call.
GraphSlot *cell_graph_add(CellGraph *graph, uint64_t key, Error *error);

// The cells' keys, by number. The caller frees them.
uint64_t *cell_graph_keys(const CellGraph *graph, Error *error);

bool cell_graph_index(CellGraph *graph, Error *error);
// `distances` has one for each indexed cell: FAR, or what it costs to stop there. Lowers each to the cost of
// the best place to stop, plus the frames to get there.
bool cell_graph_measure(const CellGraph *graph, uint16_t *distances, Error *error);
