// A plan is a round's next shots, up to the first that gains something. Plans are ranked in a fixed order.
#pragma once

#include "search/moves/trial.h"

// What has been done since the opening.
typedef struct {
    uint32_t frames;
    int32_t gain;
} Tally;

// Checkpoints store these as they are.
typedef struct {
    Shot shots[LOOKAHEAD_LIMIT];
    uint8_t count;
    uint8_t gains; // its last shot does, or reaches a goal
    uint8_t finishes;
    uint8_t
        contends; // it is ranked by its score. With no shot yet: it will be, even if the first gains nothing
    uint32_t stage;
    uint32_t prospects;
    Tally tally;     // at its end
    uint32_t frames; // its own
    double score;    // 100,000 (gain + prospects) / frames
} Plan;

// What is added to a plan's tally before it is scored.
typedef struct {
    int64_t frames;
    int64_t gain;
} Handicap;

// Adds a shot that succeeded.
Plan plan_extend(const Plan *plan, Shot shot, const MoveOutcome *outcome, Handicap handicap);
// What is left of a longer plan once its first shot has taken `frames`.
Plan plan_rest(const Plan *plan, uint32_t frames, Handicap handicap);

// For qsort; the better plan comes first. A later stage is best, then a plan that contends, by its score. The
// others go by their prospects, or else the best of all would be to do nothing, quickly.
int plan_compare(const void *first, const void *second);

// The best plans so far, best first. Of those that finish it keeps one, and of those that contend without a
// gain only a few, since there are always many of them, all much alike.
typedef struct {
    Plan *plans;
    uint32_t count;
    uint32_t room;
} Ranking;

void ranking_offer(Ranking *ranking, const Plan *plan);
