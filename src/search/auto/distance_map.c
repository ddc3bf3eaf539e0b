#include "search/auto/distance_map.h"

#include <stdlib.h>

#include "base/memory.h"

enum { UNTRIED_FRAMES = 24 };

#define FOR_EACH_TRIGGER(each, map)                                                                          \
    for (const MapTrigger *(each) = (const MapTrigger *)(map)->triggers.data;                                \
         (each) < (const MapTrigger *)((map)->triggers.data + (map)->triggers.size); (each)++)

void distance_map_free(DistanceMap *map) {
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        cell_graph_free(&map->layers[layer]);
        free(map->distances[layer]);
    }
    free(map->marks);
    seen_clear(&map->moves);
    buffer_free(&map->triggers);
    *map = (DistanceMap){0};
}

uint64_t distance_map_bytes(const DistanceMap *map, const Subgoals *subgoals) {
    uint64_t bytes = seen_count(&map->moves) * SEEN_BYTES_A_KEY + map->triggers.size * 2;
    for (const CellGraph *graph = map->layers; graph < map->layers + LAYERS; graph++) {
        bytes += cell_graph_bytes(graph) + (uint64_t)graph->cells * (subgoals->count + 1) * sizeof(uint16_t);
    }
    return bytes;
}

static bool find_ends(CellGraph *graph, uint64_t from, uint64_t to, GraphEdge *edge, Error *error) {
    const GraphSlot *slot = cell_graph_add(graph, from, error);
    edge->from = slot ? slot->cell : NO_CELL;
    slot = slot ? cell_graph_add(graph, to, error) : NULL;
    edge->to = slot ? slot->cell : NO_CELL;
    return slot != NULL;
}

bool distance_map_add(DistanceMap *map, const MapMove *move, Error *error) {
    MapTrigger trigger = {.trigger = move->trigger};
    if (seen_has(&map->moves, map_move_key(move))) {
        return true;
    }
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        const uint64_t key = map_edge_key(move->from[layer], move->to[layer], TRIGGER_NONE);
        // The goal may put the player anywhere, so that is no way to get about.
        const bool is_new = move->trigger != TRIGGER_GOAL && !seen_has(&map->moves, key);
        if (((is_new || move->trigger != TRIGGER_NONE) &&
             !find_ends(&map->layers[layer], move->from[layer], move->to[layer], &trigger.edges[layer],
                        error)) ||
            (is_new && !seen_add(&map->moves, key, error))) {
            return false;
        }
        buffer_append(&map->layers[layer].edges, &trigger.edges[layer], is_new ? sizeof(GraphEdge) : 0);
    }
    if (move->trigger == TRIGGER_NONE) {
        return true;
    }
    buffer_append(&map->triggers, &trigger, sizeof trigger);
    return seen_add(&map->moves, map_move_key(move), error) && buffer_ok(&map->triggers, error);
}

void distance_map_mark(DistanceMap *map, const MapMove *move) {
    const uint32_t cell = map_cell(map, LAYER_POSITION, move->to[LAYER_POSITION]);
    if (cell != NO_CELL) {
        map->marks[cell] = MAX(map->marks[cell], move->mark);
    }
}

// The frames to a subgoal, or to the goal if that is NULL, plus those that are left `after` it, if given.
static bool measure_to(const DistanceMap *map, uint32_t layer, const Subgoal *subgoal, const uint16_t *after,
                       uint16_t *distances, Error *error) {
    const uint32_t trigger = subgoal ? subgoal->trigger : TRIGGER_GOAL;
    uint32_t least = FAR;
    FOR_EACH_TRIGGER(each, map) {
        least = each->trigger == trigger && after ? MIN(least, after[each->edges[layer].to]) : least;
    }
    // Where nobody has gone on from, the way on is taken to be somewhat longer than the best that is known.
    const uint32_t unknown = layer == LAYER_POSITION ? least + UNTRIED_FRAMES : FAR;
    memset(distances, 0xFF, map->layers[layer].indexed * sizeof *distances);
    FOR_EACH_TRIGGER(each, map) {
        const GraphEdge edge = each->edges[layer];
        if (each->trigger == trigger) {
            const uint32_t rest = !after ? 0 : after[edge.to] != FAR ? after[edge.to] : unknown;
            const uint16_t cost = (uint16_t)MIN(rest + 1, FAR);
            distances[edge.from] = MIN(distances[edge.from], cost);
            // An item may be taken on any way into its cell.
            if (subgoal && subgoal->is_item) {
                distances[edge.to] = MIN(distances[edge.to], cost);
            }
        }
    }
    return cell_graph_measure(&map->layers[layer], distances, error);
}

static bool measure_end(const DistanceMap *map, const Subgoals *subgoals, uint32_t layer, uint16_t *distances,
                        Error *error) {
    memset(distances, 0, map->layers[layer].indexed * sizeof *distances);
    return subgoals->ends_alone || measure_to(map, layer, NULL, NULL, distances, error);
}

static bool index_layer(DistanceMap *map, uint32_t layer, Error *error) {
    CellGraph *graph = &map->layers[layer];
    const bool is_current = graph->firsts && graph->indexed == graph->cells &&
                            graph->firsts[graph->cells] == graph->edges.size / sizeof(GraphEdge);
    return is_current || cell_graph_index(graph, error);
}

bool distance_map_measure(DistanceMap *map, const Subgoals *subgoals, const uint8_t *order, Error *error) {
    memcpy(map->order, order, subgoals->count);
    free(map->marks);
    map->marks = memory_new(map->layers[LAYER_POSITION].cells, sizeof *map->marks, error);
    if (!map->marks) {
        return false;
    }
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        const size_t cells = map->layers[layer].cells;
        free(map->distances[layer]);
        uint16_t *distances = map->distances[layer] =
            memory_new(cells * (subgoals->count + 1), sizeof *distances, error);
        if (!distances || !index_layer(map, layer, error) ||
            !measure_end(map, subgoals, layer, distances + subgoals->count * cells, error)) {
            return false;
        }
        for (size_t passed = subgoals->count; passed-- > 0;) {
            if (!measure_to(map, layer, &subgoals->items[order[passed]], distances + (passed + 1) * cells,
                            distances + passed * cells, error)) {
                return false;
            }
        }
    }
    return true;
}

// From each subgoal, the mean over the cells where it has been passed.
static void fill_column(const DistanceMap *map, const Subgoals *subgoals, uint32_t layer,
                        const uint16_t *distances, uint16_t *column) {
    uint64_t sums[UINT8_MAX + 1] = {0};
    uint32_t counts[UINT8_MAX + 1] = {0};
    FOR_EACH_TRIGGER(each, map) {
        const uint16_t distance = distances[each->edges[layer].to];
        sums[each->trigger] += distance != FAR ? distance : 0;
        counts[each->trigger] += distance != FAR;
    }
    for (uint32_t from = 0; from < subgoals->count; from++) {
        const uint8_t trigger = subgoals->items[from].trigger;
        column[from * (subgoals->count + 1)] =
            counts[trigger] > 0 ? (uint16_t)(sums[trigger] / counts[trigger]) : FAR;
    }
}

static bool measure_column(const DistanceMap *map, const Subgoals *subgoals, uint32_t layer, uint32_t to,
                           uint16_t *distances, uint16_t *gaps, Error *error) {
    const bool measured = to < subgoals->count
                              ? measure_to(map, layer, &subgoals->items[to], NULL, distances, error)
                              : measure_end(map, subgoals, layer, distances, error);
    fill_column(map, subgoals, layer, distances, gaps + to);
    return measured;
}

bool distance_map_gaps(DistanceMap *map, const Subgoals *subgoals, uint32_t layer, uint64_t start,
                       uint16_t *gaps, Error *error) {
    const uint32_t count = subgoals->count;
    const uint32_t start_cell = cell_graph_slot(&map->layers[layer], start)->cell;
    uint16_t *distances = memory_new(map->layers[layer].cells, sizeof *distances, error);
    bool filled = distances && index_layer(map, layer, error);
    for (uint32_t to = 0; filled && to <= count; to++) {
        filled = measure_column(map, subgoals, layer, to, distances, gaps, error);
        gaps[count * (count + 1) + to] = distances[start_cell];
    }
    free(distances);
    return filled;
}
