// The threads of a search, each with a machine, a seat at the judge and the means to hash a batch.
#pragma once

#include "base/workers.h"
#include "search/key.h"
#include "search/search.h"

typedef struct {
    uint32_t number;
    const SearchProblem *problem;
    Machine *machine;
    void *seat;
    Changes changes;
    Keyer *keyer;
    uint64_t steps;
    uint64_t lost; // steps on which a libretro core died
    bool failed;
    Error error;
} Hand;

typedef struct {
    Hand *hands;
    uint32_t count;
    uint32_t lanes;
    bool serial; // the lanes of a machine run one after another, so an empty one costs nothing
    uint32_t state_size;
    uint8_t *roles; // if the problem has none
    Workers *workers;
} Crew;

// Hires fewer hands than asked if they would not fit in their share of the memory.
bool crew_open(Crew *crew, const SearchProblem *problem, const SearchOptions *options, Error *error);
// Harmless on a zeroed crew.
void crew_close(Crew *crew);
// Sets what the result says about threads, lanes and crashes.
void crew_describe(const Crew *crew, SearchResult *result);
uint64_t crew_steps(const Crew *crew);
// How many of the states that are left a hand should take at once: a power of two, at most `lanes`.
uint32_t crew_bite(const Crew *crew, size_t left);

// It reports a failure in hand->error.
typedef bool HandJob(void *context, Hand *hand);

// Runs the job once for each hand: at the same time, or one by one if it is too small to be worth waking
// them.
bool crew_run(Crew *crew, HandJob *job, void *context, bool at_once, Error *error);

// Steps these lanes, and counts the steps.
StepResult hand_run(Hand *hand, const Input *inputs, LaneSet active);
// Judges the ruling's active lanes after a step. A crash is a failure. Returns the lanes that read a pad.
LaneSet hand_judge(Hand *hand, StepResult result, Ruling *ruling);
// Both of those.
LaneSet hand_step(Hand *hand, const Input *inputs, Ruling *ruling);
// Judges the problem's start state, in lane 0.
void hand_judge_start(Hand *hand, Ruling *ruling);
// Makes `base` the base of the hand's batch, and puts it in every lane.
void hand_rebase(Hand *hand, const uint8_t *base);
// Finds the changes of the active lanes, and their keys.
void hand_hash(Hand *hand, const Ruling *ruling, uint64_t *keys);
