// Finds the best plans from a position, by sweeping grids of shots and looking ahead.
#pragma once

#include "search/moves/journal.h"
#include "search/moves/player.h"
#include "search/moves/records.h"

// Pre-shots are followed up this many at a time, which bounds the states that are held.
enum { PLANNER_SLICE = 64 };

// Where a round begins.
typedef struct {
    Start start;
    Tally tally;
    Handicap handicap;
    bool may_idle;     // a first shot that gains nothing contends with those that do
    uint64_t identity; // a hash of the shots that led here
    Ranking ranking;
} Position;

// Part of a plan, and where it leads.
typedef struct {
    Position *position;
    Plan plan;
    Start start;
} Lead;

typedef struct {
    uint64_t shots;
    uint64_t frames; // that they would take, each played from its own start
} Effort;

// Why shots failed, in the last round.
typedef struct {
    uint64_t by_end[MOVE_NOT_ALLOWED + 1];
    MoveOutcome over_limit; // one of them
} Failures;

typedef struct {
    Player *player;
    Journal journal;
    Records records;
    Failures failures;
    Effort effort;
    TeamWatch watch;
    bool stopped; // by the watch

    Trial *trials;
    MoveOutcome *outcomes;
    size_t capacity; // of both; at least a grid or a population
    uint32_t lookahead;
    Ranking found; // by one sweep
} Planner;

// The memory that it takes, besides that for the caller's trials.
uint64_t planner_footprint(const Player *player);
// `room` is the most that any position's ranking holds, and `trials` the most that the caller will play at
// once. Close it even on failure.
bool planner_open(Planner *planner, Player *player, uint32_t room, size_t trials, Error *error);
void planner_close(Planner *planner);

// Those that follow return false on an error, and also, with no message, once the planner has stopped.

// Plays the first `count` of the planner's trials. `end_states` may be NULL.
bool planner_play(Planner *planner, size_t count, uint8_t *end_states);
// Fills the positions' rankings with plans of up to `lookahead` shots, which may be one more than the move's.
bool planner_explore(Planner *planner, Position *positions, size_t count, uint32_t lookahead, Error *error);

Lead planner_first_lead(Position *position);
// The plan that a lead and a successful shot make. It is shown to the records, and offered to `ranking`.
Plan planner_consider(Planner *planner, const Lead *lead, Shot shot, const MoveOutcome *outcome,
                      Ranking *ranking);
// Names, for the journal, what is being asked about a lead. `topic` tells different askers apart.
uint64_t planner_question(const Lead *lead, uint64_t topic);
