// Finds the best plans from a position, by sweeping grids of shots and looking ahead.
#pragma once

#include "search/moves/journal.h"
#include "search/moves/move_log.h"
#include "search/moves/player.h"
#include "search/moves/shot_route.h"

// Pre-shots are followed up this many at a time, which bounds the states that are held.
enum { PLANNER_SLICE = 64 };

// Where a round begins.
typedef struct {
    MoveStart start;
    ShotRoute route;
    uint32_t prospects;
    uint32_t idle; // 0 after a gain; it rises with each move that does not help
    ShotPlan rest; // of the plan whose first shot led here; no shots if there is none
    ScoreOffset offset;
    bool may_idle; // a first shot that gains nothing contends with those that do
    ShotRanking ranking;
} MovePosition;

// Part of a plan, and where it leads.
typedef struct {
    MovePosition *position;
    ShotPlan plan;
    MoveStart start;
} PartialPlan;

typedef struct {
    uint64_t shots;
    uint64_t frames; // that they would take, each played from its own start
} SweepEffort;

// Why shots failed, in the last round.
typedef struct {
    uint64_t by_end[MOVE_NOT_ALLOWED + 1];
    MoveOutcome over_limit; // one of them
} SweepFailures;

typedef struct {
    MovePlayer *player;
    Journal journal;
    MoveLog log;
    SweepFailures failures;
    SweepEffort effort;
    SweepWatch watch;
    bool stopped; // by the watch

    SweepShot *shots;
    MoveOutcome *outcomes;
    size_t capacity; // of both; at least a grid or a population
    uint32_t lookahead;
    ShotRanking found; // by one sweep
    uint8_t *recalled; // two states, for playing a plan from the journal
} ShotPlanner;

// The memory that it takes, besides that for the caller's shots.
uint64_t planner_footprint(const MovePlayer *player);
// `room` is the most that any position's ranking holds, and `shots` the most that the caller will play at
// once. Close it even on failure.
bool planner_open(ShotPlanner *planner, MovePlayer *player, uint32_t room, size_t shots, Error *error);
void planner_close(ShotPlanner *planner);

// Those that follow return false on an error, and also, with no message, once the planner has stopped.

// Plays the first `count` of the planner's shots. `end_states` may be NULL.
bool planner_play(ShotPlanner *planner, size_t count, uint8_t *end_states);
// Fills the positions' rankings with plans of up to `lookahead` shots, which may be one more than the move's.
bool planner_explore(ShotPlanner *planner, MovePosition *positions, size_t count, uint32_t lookahead,
                     Error *error);

ShotPlan planner_empty_plan(const MovePosition *position);

static inline PartialPlan planner_begin_plan(MovePosition *position) {
    return (PartialPlan){position, planner_empty_plan(position), position->start};
}

// The plan that a partial plan and a successful shot make. It is shown to the log, and offered to `ranking`.
ShotPlan planner_consider(ShotPlanner *planner, const PartialPlan *partial, Shot shot,
                          const MoveOutcome *outcome, ShotRanking *ranking);
// Names, for the journal, what is being asked about a partial plan. `topic` tells different askers apart.
uint64_t planner_question(const PartialPlan *partial, uint64_t topic);
// Offers the journal's answer to that question to the position's ranking. False if it has none, or if the
// answer no longer holds, because the machine's timing has changed or a version 1 file is for another game.
bool planner_recall(ShotPlanner *planner, const PartialPlan *partial, uint64_t topic);
