// When a pass first came to each cell. Workers look it up at once, and the new cells are added between
// frames.
#pragma once

#include "search/auto/cell_graph.h"

// Zeroed, it is empty.
typedef struct {
    CellGraph cells;
    Buffer depths; // a uint32_t for each
} Arrivals;

void arrivals_free(Arrivals *arrivals);

// How many frames ago a state first came to the cell. If none has, appends the key to `news`.
static inline uint32_t arrivals_lateness(const Arrivals *arrivals, uint64_t key, uint32_t depth,
                                         Buffer *news) {
    const GraphSlot *slot = arrivals->cells.slots ? cell_graph_slot(&arrivals->cells, key) : NULL;
    if (slot && slot->key != 0) {
        return depth - ((const uint32_t *)arrivals->depths.data)[slot->cell];
    }
    buffer_append(news, &key, sizeof key);
    return 0;
}

// Once it takes more than `limit` bytes, it starts afresh.
bool arrivals_add(Arrivals *arrivals, const Buffer *news, uint32_t depth, uint64_t limit, Error *error);
