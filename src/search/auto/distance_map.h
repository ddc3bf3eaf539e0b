// The distance map: every move from cell to cell that any step has made, and from those the frames that are
// left to the goal. Moves of different states combine, so the map knows ways that no one state has gone.
//
// It has two layers. Cells by position are soon all known, but promise too much, as if the player could turn
// on the spot. Cells by position and speed are nearer the truth, but many are never visited.
//
// A distance leads through the subgoals that are left, in a given order. The moves are the same whichever
// are left, so what one lap has taught serves for the next.
#pragma once

#include "search/auto/cell_graph.h"
#include "search/auto/subgoals.h"
#include "search/seen.h"

enum { LAYER_POSITION, LAYER_SPEED, LAYERS };
enum { TRIGGER_NONE, TRIGGER_GOAL = UINT8_MAX };

typedef struct {
    uint64_t from[LAYERS];
    uint64_t to[LAYERS];
    uint32_t mark;   // for the position's cell, if it is higher than the one there
    uint8_t trigger; // of the subgoal that it passed
    uint8_t unused[3];
} MapMove;

typedef struct {
    uint32_t trigger;
    GraphEdge edges[LAYERS];
} MapTrigger;

// Zeroed, it is empty.
typedef struct {
    CellGraph layers[LAYERS];
    Seen moves;
    Buffer triggers;

    // As of distance_map_measure. For each layer, a row of distances for each number of subgoals passed.
    uint8_t order[SUBGOAL_LIMIT];
    uint16_t *distances[LAYERS];
    uint32_t *marks; // for each cell by position; they start at 0
} DistanceMap;

void distance_map_free(DistanceMap *map);
// With the distances that distance_map_measure would need.
uint64_t distance_map_bytes(const DistanceMap *map, const Subgoals *subgoals);

static inline uint64_t map_edge_key(uint64_t from, uint64_t to, uint32_t trigger) {
    return (from * 0x9E3779B97F4A7C15U + to + 2 * (uint64_t)trigger) | 1;
}

// It is in `moves` once the move has been added.
static inline uint64_t map_move_key(const MapMove *move) {
    return map_edge_key(move->from[LAYER_SPEED], move->to[LAYER_SPEED], move->trigger);
}

// Asks for the memory that looking a move up will read.
static inline __attribute__((always_inline)) void map_prefetch(const DistanceMap *map, const MapMove *move) {
    seen_prefetch(&map->moves, map_move_key(move));
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        cell_graph_prefetch(&map->layers[layer], move->to[layer]);
    }
}

bool distance_map_add(DistanceMap *map, const MapMove *move, Error *error);
// Only raises the mark of the cell that the move leads to.
void distance_map_mark(DistanceMap *map, const MapMove *move);

// `order` lists the subgoals' numbers.
bool distance_map_measure(DistanceMap *map, const Subgoals *subgoals, const uint8_t *order, Error *error);

// The number of a cell that has been measured, or NO_CELL.
static inline uint32_t map_cell(const DistanceMap *map, uint32_t layer, uint64_t key) {
    const CellGraph *graph = &map->layers[layer];
    const GraphSlot *slot = graph->indexed > 0 ? cell_graph_slot(graph, key) : NULL;
    return slot && slot->key != 0 && slot->cell < graph->indexed ? slot->cell : NO_CELL;
}

static inline uint16_t map_distance(const DistanceMap *map, uint32_t layer, uint32_t cell, uint32_t passed) {
    return cell != NO_CELL ? map->distances[layer][(size_t)passed * map->layers[layer].indexed + cell] : FAR;
}

// Fills a square table with a row and a column for each subgoal, and one more of each: the frames from each
// subgoal, or from the cell `start`, to each subgoal, or to the goal.
bool distance_map_gaps(DistanceMap *map, const Subgoals *subgoals, uint32_t layer, uint64_t start,
                       uint16_t *gaps, Error *error);
