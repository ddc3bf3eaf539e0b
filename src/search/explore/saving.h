// The checkpoint of the exploring strategy: the way to each cell, from which its state is made again.
#pragma once

#include "search/checkpoint.h"
#include "search/explore/cells.h"
#include "search/pool.h"

typedef struct {
    uint64_t round;
    uint64_t grew_at; // the last round that found a new cell
    uint64_t places;  // that the cells were in, at the last choice among them
    Speeds speeds;
} ExploreRecord;

CheckpointName explore_checkpoint(const SearchProblem *problem, const SearchOptions *options);

// `finish` is the cell at the goal, or NULL.
bool explore_save(const CheckpointName *name, const ExploreRecord *record, const CellArchive *archive,
                  const Cell *finish, Error *error);
bool explore_load(const CheckpointName *name, const SearchProblem *problem, WorkerPool *pool,
                  ExploreRecord *record, CellArchive *archive, Cell **finish, Error *error);
