#include "search/auto/cell_graph.h"

#include <stdlib.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 4096, AHEAD = 6 };

void cell_graph_free(CellGraph *graph) {
    free(graph->slots);
    free(graph->firsts);
    free(graph->sources);
    buffer_free(&graph->edges);
    *graph = (CellGraph){0};
}

uint64_t cell_graph_bytes(const CellGraph *graph) {
    return graph->capacity * sizeof *graph->slots + graph->edges.size * 2 +
           graph->cells * 2 * sizeof(uint32_t);
}

static bool grow(CellGraph *graph, Error *error) {
    CellGraph larger = {.capacity = MAX(graph->capacity * 2, FIRST_CAPACITY)};
    larger.slots = memory_new(larger.capacity, sizeof *larger.slots, error);
    if (!larger.slots) {
        return false;
    }
    for (const GraphSlot *slot = graph->slots; slot && slot < graph->slots + graph->capacity; slot++) {
        if (slot->key != 0) {
            *cell_graph_slot(&larger, slot->key) = *slot;
        }
    }
    free(graph->slots);
    graph->slots = larger.slots;
    graph->capacity = larger.capacity;
    return true;
}

GraphSlot *cell_graph_add(CellGraph *graph, uint64_t key, Error *error) {
    GraphSlot *slot = graph->slots ? cell_graph_slot(graph, key) : NULL;
    if (slot && slot->key != 0) {
        return slot;
    }
    if ((!slot || graph->cells >= graph->capacity / 8 * 5) && !grow(graph, error)) {
        return NULL;
    }
    slot = cell_graph_slot(graph, key);
    *slot = (GraphSlot){key, graph->cells++};
    return slot;
}

uint64_t *cell_graph_keys(const CellGraph *graph, Error *error) {
    uint64_t *keys = memory_new(graph->cells, sizeof *keys, error);
    for (size_t i = 0; keys && i < graph->capacity; i++) {
        if (graph->slots[i].key != 0) {
            keys[graph->slots[i].cell] = graph->slots[i].key;
        }
    }
    return keys;
}

bool cell_graph_index(CellGraph *graph, Error *error) {
    const GraphEdge *edges = (const GraphEdge *)graph->edges.data;
    const size_t count = graph->edges.size / sizeof *edges;
    free(graph->firsts);
    free(graph->sources);
    graph->indexed = 0;
    graph->firsts = memory_new((size_t)graph->cells + 1, sizeof *graph->firsts, error);
    graph->sources = memory_new(count, sizeof *graph->sources, error);
    if (!graph->firsts || !graph->sources || !buffer_ok(&graph->edges, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        graph->firsts[edges[i].to]++;
    }
    for (uint32_t cell = 1; cell <= graph->cells; cell++) {
        graph->firsts[cell] += graph->firsts[cell - 1];
    }
    for (size_t i = 0; i < count; i++) {
        graph->sources[--graph->firsts[edges[i].to]] = edges[i].from;
    }
    graph->indexed = graph->cells;
    return true;
}

static int compare_words(const void *one, const void *other) {
    const uint64_t a = *(const uint64_t *)one;
    const uint64_t b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

// Breadth first, backwards. Each stop joins the queue when the search has reached its cost.
static void spread(const CellGraph *graph, uint16_t *distances, const uint64_t *stops, size_t stop_count,
                   uint32_t *queue) {
    const uint32_t *firsts = graph->firsts;
    const uint32_t *sources = graph->sources;
    size_t head = 0;
    size_t tail = 0;
    size_t next = 0;
    for (uint32_t distance = 0; distance + 1 < FAR && (head < tail || next < stop_count); distance++) {
        for (; next < stop_count && stops[next] >> 32 == distance; next++) {
            if (distances[(uint32_t)stops[next]] == distance) {
                queue[tail++] = (uint32_t)stops[next];
            }
        }
        for (const size_t end = tail; head < end; head++) {
            if (head + 2 * AHEAD < tail) {
                __builtin_prefetch(&firsts[queue[head + 2 * AHEAD]]);
                __builtin_prefetch(&sources[firsts[queue[head + AHEAD]]]);
            }
            // Whether a source is new cannot be predicted, so there is no branch.
            for (uint32_t i = firsts[queue[head]], last = firsts[queue[head] + 1]; i < last; i++) {
                const uint32_t source = queue[tail] = sources[i];
                tail += distances[source] > distance + 1;
                distances[source] = (uint16_t)MIN(distances[source], distance + 1);
            }
        }
    }
}

bool cell_graph_measure(const CellGraph *graph, uint16_t *distances, Error *error) {
    Buffer stops = {0};
    for (uint32_t cell = 0; cell < graph->indexed; cell++) {
        if (distances[cell] != FAR) {
            const uint64_t stop = (uint64_t)distances[cell] << 32 | cell;
            buffer_append(&stops, &stop, sizeof stop);
        }
    }
    uint32_t *queue = memory_new((size_t)graph->indexed + 1, sizeof *queue, error);
    const bool measured = queue && buffer_ok(&stops, error);
    if (measured && stops.size > 0) {
        qsort(stops.data, stops.size / sizeof(uint64_t), sizeof(uint64_t), compare_words);
        spread(graph, distances, (const uint64_t *)stops.data, stops.size / sizeof(uint64_t), queue);
    }
    free(queue);
    buffer_free(&stops);
    return measured;
}
