// The search of one level, or of a whole problem that has none: a first route, and then passes that shorten
// it.
#pragma once

#include "search/auto/map_guide.h"
#include "search/auto/order.h"
#include "search/auto/run.h"

// Where the passes stand. Checkpoints hold it.
typedef struct {
    uint32_t width;
    uint32_t barren;          // how often the width has doubled since the last gain
    uint32_t rounds;          // each is a pass by the map, and some by other orders or by the user's score
    uint32_t hint_width;      // at which the user's score gets its next pass
    uint32_t novelty_width;   // likewise, a beam by novelty
    uint32_t novelty_misses;  // its passes that gained nothing
    uint32_t reviewed_frames; // of the last route whose subgoals were looked for
    uint32_t at_limit;        // the width can grow no more
    SlowLegs slow_legs;
} PassPlan;

// It points into itself, so it must not be moved.
typedef struct {
    AutoRun *run;
    const SearchProblem *problem;
    Tracer tracer;
    SearchEnd end;     // SEARCH_FOUND once there is a route
    Route best;        // until then, the way to the furthest state
    bool is_proven;    // no state was dropped, so the route is the shortest, or there is none
    uint32_t depth;    // of a search that found no route
    uint8_t *suspects; // rows that seemed to mark progress before there was a route

    // What a study of the first route has shown.
    Route studied;
    Subgoals subgoals;
    uint8_t *roles;
    DistanceMap map;
    MapGuide guide;
    uint8_t order[SUBGOAL_LIMIT]; // in which the best route passes the subgoals
    PassPlan plan;
} Solver;

// solver.c
// Frees the inputs that the route had.
bool route_copy(Route *route, const Input *inputs, uint32_t frames, Error *error);
// Close it either way.
bool solver_open(Solver *solver, AutoRun *run, const SearchProblem *problem, Error *error);
void solver_close(Solver *solver);
// Makes these inputs the best route, if they reach the goal, and no later than it does.
bool solver_offer(Solver *solver, const Input *inputs, uint32_t frames, Error *error);
// Learns from the best route what the passes need. The map starts empty.
bool solver_study(Solver *solver, Error *error);

// Studies the best route anew if it is much shorter than the last, and has other subgoals.
bool solver_review(Solver *solver, Error *error);

// first_route.c
// Sets `end`.
bool solver_find_route(Solver *solver, double deadline, Error *error);

// passes.c
typedef enum {
    EFFORT_QUICK, // only while narrow passes gain much
    EFFORT_USUAL,
    EFFORT_TIMED, // the user has said how long it may take
} Effort;

bool solver_may_gain(const Solver *solver, Effort effort);
bool solver_run_round(Solver *solver, double deadline, Error *error);
// A pass by this solver's map through `other`, which is the same level from another start. If that reaches
// the goal within `max_frames`, it gives the route, which the caller frees.
bool solver_try_start(Solver *solver, const SearchProblem *other, uint32_t width, uint32_t max_frames,
                      double deadline, Route *route, Error *error);
// Seeks a route whose last input comes earlier, with up to `coast` blank frames from there to the goal.
bool solver_coast(Solver *solver, uint32_t coast, double deadline, Error *error);
