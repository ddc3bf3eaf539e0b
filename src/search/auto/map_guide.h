// An evaluator that scores states by the distance map, and adds their moves to it.
#pragma once

#include "search/auto/distance_map.h"
#include "search/auto/fuel.h"
#include "search/auto/pose.h"
#include "search/cluster.h"

typedef enum {
    GUIDE_BY_MAP,
    GUIDE_BY_COUNT,         // the score is the number of subgoals passed
    GUIDE_BY_HINT,          // the inner evaluator's score stands
    GUIDE_WITHOUT_LEARNING, // for a beam that coasts, whose steps have no parents
    GUIDE_ONLY_LEARNING,    // for a map that has not been measured
} GuideMode;

// No one way of reading the map is the best for all games.
typedef struct {
    int32_t caution;   // quarters of the score that follow the layer by speed, and not that by position
    int32_t smoothing; // quarters that follow the parent's score, which shows leads of less than a frame
    int32_t grain; // a power of two, in sixteenths of a frame. Places whose scores tie share the beam evenly
} GuideStyle;

typedef struct {
    EvaluatorWrapper wrapper;
    GuideMode mode;
    const Subgoals *subgoals;
    DistanceMap *map;
    uint64_t map_limit; // in bytes; past it, only whole routes are added
    bool is_full;
    // In the last pass by the map: the depth at which a state had first passed each number of subgoals in
    // order.
    uint32_t passed_at[SUBGOAL_LIMIT + 1];
    Fuel fuel;
    GuideStyle style;
    uint32_t contexts[64]; // hashes of the context bytes, along the first route that was added
    uint32_t context_count;
    bool learns_contexts;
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
                       Error *error);
// Adds the moves of a route. Lists the subgoals in the order in which it passes them.
bool map_guide_add_route(MapGuide *guide, Tracer *tracer, const Route *route, uint8_t *order, Error *error);
