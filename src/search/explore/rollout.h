// Random play from a cell, in lanes, noting the cells that it finds on the way.
#pragma once

#include "base/random.h"
#include "search/explore/novelty.h"
#include "search/speeds.h"
#include "search/strategies.h"

enum { ROLLOUT_FRAME_LIMIT = 2048, ROLLOUT_FINDS = 4 };

typedef struct {
    const Cell *from;
    Random random;
    bool is_patient; // it may run over while the player stands still
    HeldInput holds[ROLLOUT_FRAME_LIMIT];
    uint64_t path; // a hash of the places that it passed; 0 if it soon failed
    uint32_t hold_count;
    uint32_t find_count;
    Cell *finds[ROLLOUT_FINDS]; // the latest few; the caller takes them
    Cell *finish;               // at the goal; likewise
    Cell *novel;                // the last state, if it has a new value; likewise
} ExploreRollout;

// What the rollouts of one round share. They only read it.
typedef struct {
    const SearchProblem *problem;
    const CellArchive *archive;
    uint32_t frames;      // of each rollout
    uint32_t frame_limit; // since the start
    uint32_t shifts[2];
    const SeenValues *seen; // may be NULL
} ExploreRound;

// Plays one rollout in each lane. If the evaluator reads the depth and limits the inputs, they must start at
// the same one.
bool rollouts_play(const ExploreRound *round, Worker *worker, ExploreRollout *rollouts, uint32_t count,
                   Speeds *speeds);

// The cell of a lane's state, with the name, frames and holds of `way`. The batch's base must be the start.
Cell *rollout_cell(Worker *worker, const Evaluation *evaluation, uint32_t lane, const Cell *way,
                   Error *error);
// Evaluates a cell again, and gives it the name that it would get now.
void rollout_rename(const ExploreRound *round, Worker *worker, Cell *cell);
// Offers the archive the cells along a route, whose inputs must be the problem's.
bool rollout_follow(const ExploreRound *round, Worker *worker, const Route *route, CellArchive *archive,
                    Error *error);
// The cell of the start state.
Cell *rollout_start_cell(const SearchProblem *problem, Worker *worker, Error *error);
