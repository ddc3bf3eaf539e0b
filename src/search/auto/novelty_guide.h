// An evaluator that favours the states which are first in their cells, wherever they are going. A beam under
// it spreads like a flood, and so finds ways that no map or score knows of.
#pragma once

#include "search/auto/cell_graph.h"
#include "search/pool.h"

// With an `area_shift`, a cell is also a pose, and a beam keeps one state in each. The areas that were
// reached last get most of the beam, and spend it on every pose in every cell. That finds the one exact jump.
typedef struct {
    uint32_t shifts[2];  // from x and y to a cell
    uint32_t area_shift; // from a cell to an area, or 0
    bool ignores_score;  // by areas only
} NoveltyStyle;

// Zeroed, it can be closed.
typedef struct {
    EvaluatorWrapper wrapper;
    NoveltyStyle style;
    uint64_t limit; // in bytes; past it, the cells are forgotten
    CellGraph cells;
    Buffer arrivals; // for each cell and area, the depth at which it was first reached, as a uint32_t
} NoveltyGuide;

// The inner evaluator's score must count steps of progress; each makes up for a few frames. It takes a small
// share of `map_memory`, besides the map.
Evaluator novelty_guide_open(NoveltyGuide *guide, const Evaluator *inner, NoveltyStyle style,
                             uint64_t map_memory);
void novelty_guide_close(NoveltyGuide *guide);
// Adds the cells that the workers and the other ranks have reached at this depth. Call it between frames.
bool novelty_guide_collect(NoveltyGuide *guide, const WorkerPool *pool, Cluster *cluster, uint32_t depth,
                           Error *error);
