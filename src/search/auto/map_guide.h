// An evaluator that scores states by the distance map, and adds their moves to it.
#pragma once

#include "search/auto/arrivals.h"
#include "search/auto/distance_map.h"
#include "search/auto/twins.h"
#include "search/cluster.h"

typedef enum {
    GUIDE_BY_MAP,
    GUIDE_BY_NOVELTY,       // the states that are first in their cells lead, wherever they are going
    GUIDE_BY_HINT,          // the inner evaluator's score stands
    GUIDE_WITHOUT_LEARNING, // for a beam that coasts, whose steps have no parents
    GUIDE_ONLY_LEARNING,    // for a map that has not been measured
} GuideMode;

typedef struct {
    EvaluatorWrapper wrapper;
    GuideMode mode;
    const Subgoals *subgoals;
    DistanceMap *map;
    uint64_t map_limit; // in bytes; past it, only whole routes are added
    bool is_full;
    Arrivals arrivals;  // of a pass by novelty; the caller frees them after it
    uint32_t shifts[2]; // from x and y to a cell
    Pose pose;
    uint64_t start[LAYERS]; // the cells where the last route that was added starts
} MapGuide;

// A cell's size follows how fast the route moves.
void map_guide_open(MapGuide *guide, DistanceMap *map, const Subgoals *subgoals, const RouteTrace *route,
                    uint64_t map_limit);
// A guide serves one evaluator at a time, and the map must stay measured while it does.
Evaluator map_guide_evaluator(MapGuide *guide, const Evaluator *inner, GuideMode mode);
// Adds the moves that these workers and the other ranks have seen since the last call. Call it between
// frames.
bool map_guide_collect(MapGuide *guide, const Worker *workers, uint32_t count, Cluster *cluster,
                       uint32_t depth, Error *error);
// Adds the moves of a route. Lists the subgoals in the order in which it passes them.
bool map_guide_add_route(MapGuide *guide, Tracer *tracer, const Route *route, uint8_t *order, Error *error);
