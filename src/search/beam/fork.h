// Many games spend half a frame on sprites and music before they look at the pad. A fork runs that part once
// for each parent, and keeps the results for its children to go on from. It changes only the speed.
#pragma once

#include "search/arena.h"
#include "search/pool.h"

// A zeroed one is ready.
typedef struct {
    Arena delta; // of the parents' batch
    Halfway halfway;
    uint64_t instructions; // that the shared part took
    uint32_t rest;         // how many more times not to try
} Fork;

// Whether parents with that many jobs are worth a try.
bool fork_is_due(Fork *fork, const Worker *worker, uint32_t jobs);
// Give it the jobs of the parents that paused. After a fork that did not pay, the next few are not due.
void fork_review(Fork *fork, const Worker *worker, uint32_t jobs);
// The parents are in the first `count` lanes of the worker's batch. Sets `*made` unless one of them cannot be
// forked.
bool fork_make(Fork *fork, Worker *worker, uint32_t count, size_t slack, bool *made);
// Puts the parent from lane parents[n] in lane n, and steps those lanes to the end of the frame.
StepResult fork_step(const Fork *fork, Worker *worker, const uint32_t *parents, const Input *inputs,
                     uint32_t count);
