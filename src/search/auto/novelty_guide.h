// An evaluator that favours the states which are first in their cells, wherever they are going. A beam under
// it spreads like a flood, and so finds ways that no map or score knows of.
#pragma once

#include "search/auto/cell_graph.h"
#include "search/pool.h"

// Zeroed, it can be closed.
typedef struct {
    EvaluatorWrapper wrapper;
    uint32_t shifts[2];
    uint64_t limit; // in bytes; past it, the cells are forgotten
    CellGraph cells;
    Buffer arrivals; // for each cell, the depth at which it was first reached, as a uint32_t
} NoveltyGuide;

// The inner evaluator's score must count steps of progress; each makes up for a few frames. It takes a small
// share of `map_memory`, besides the map.
Evaluator novelty_guide_open(NoveltyGuide *guide, const Evaluator *inner, const uint32_t shifts[2],
                             uint64_t map_memory);
void novelty_guide_close(NoveltyGuide *guide);
// Adds the cells that the workers and the other ranks have reached at this depth. Call it between frames.
bool novelty_guide_collect(NoveltyGuide *guide, const WorkerPool *pool, Cluster *cluster, uint32_t depth,
                           Error *error);
