#include "search/auto/arrivals.h"

void arrivals_free(Arrivals *arrivals) {
    cell_graph_free(&arrivals->cells);
    buffer_free(&arrivals->depths);
}

bool arrivals_add(Arrivals *arrivals, const Buffer *news, uint32_t depth, uint64_t limit, Error *error) {
    if (cell_graph_bytes(&arrivals->cells) > limit) {
        arrivals_free(arrivals);
    }
    for (size_t i = 0; i < news->size / sizeof(uint64_t); i++) {
        const uint32_t known = arrivals->cells.cells;
        if (!cell_graph_add(&arrivals->cells, ((const uint64_t *)news->data)[i], error)) {
            return false;
        }
        buffer_append(&arrivals->depths, &depth, arrivals->cells.cells > known ? sizeof depth : 0);
    }
    return buffer_ok(&arrivals->depths, error);
}
