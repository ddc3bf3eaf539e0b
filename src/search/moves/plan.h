// A plan is a round's next shots, up to the first that gains something. Plans are ranked in a fixed order.
#pragma once

#include "search/moves/sweep.h"

// What has been done since the opening.
typedef struct {
    uint32_t frames;
    int32_t gain;
} MoveTotals;

typedef enum { PLAN_GOES_ON, PLAN_REACHES_GOAL, PLAN_ENDS_LEVEL } PlanEnd;

// Checkpoints store these as they are.
typedef struct {
    Shot shots[LOOKAHEAD_LIMIT];
    uint8_t count;
    uint8_t gains;    // its last shot does, or reaches a goal, or ends a level
    uint8_t end;      // a PlanEnd
    uint8_t contends; // it is ranked by its score. An empty plan: it will be, even with no gain
    uint32_t stage;
    union {
        uint32_t prospects;
        uint32_t exit_key; // if it ends a level: tells the states apart in which plans do that
    };
    MoveTotals totals; // at its end
    uint32_t frames;   // its own
    double score;      // 100,000 (gain + prospects) / frames
} ShotPlan;

// What is added to a plan's totals before it is scored.
typedef struct {
    int64_t frames;
    int64_t gain;
} ScoreOffset;

// Adds a shot that succeeded.
ShotPlan plan_extend(const ShotPlan *plan, Shot shot, const MoveOutcome *outcome, ScoreOffset offset);
// What is left of a longer plan once its first shot has taken `frames`.
ShotPlan plan_rest(const ShotPlan *plan, uint32_t frames, ScoreOffset offset);

// For qsort; the better plan comes first. A later stage is best, then the fastest end of the level, then a
// plan that contends, by its score. The others go by their prospects, or else the best of all would be to do
// nothing, quickly.
int plan_compare(const void *first, const void *second);

// The best plans so far, best first. Of those that reach the goal it keeps one. Different exits from the
// level get up to half of the room. Of those that contend without a gain it keeps only a few, since there are
// always many of them, all much alike.
typedef struct {
    ShotPlan *plans;
    uint32_t count;
    uint32_t room;
} ShotRanking;

void ranking_offer(ShotRanking *ranking, const ShotPlan *plan);
