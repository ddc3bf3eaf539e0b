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
    uint32_t count;
    uint32_t stage;
    Tally tally; // at its end
    uint16_t prospects;
    uint8_t gains; // its last shot does, or reaches a goal
    uint8_t finishes;
    uint32_t frames; // its own
    double score;
} Plan;

// The scale of the scores in the log: 100,000 (gain + prospects) / frames.
double plan_score(int64_t gain, uint32_t prospects, uint32_t frames);

// Adds a shot that succeeded. The score counts from `since`.
Plan plan_extend(const Plan *plan, Shot shot, const Outcome *outcome, Tally since);
// What is left of a longer plan once its first shot has taken `frames`.
Plan plan_rest(const Plan *plan, uint32_t frames, Tally since);

// For qsort; the better plan comes first. A later stage is best, then a plan that gains, by its score. Plans
// that gain nothing go by their prospects, or else the fastest of all would be to do nothing.
int plan_compare(const void *first, const void *second);

// The best plans so far, best first. Only the fastest plan that finishes is kept.
typedef struct {
    Plan *plans;
    uint32_t count;
    uint32_t room;
} Ranking;

void ranking_offer(Ranking *ranking, const Plan *plan);
