// Makes states again from the inputs that led to them. Checkpoints hold only inputs, so they outlast any
// change to a machine's rows or timing.
#pragma once

#include "search/checkpoint.h"
#include "search/pool.h"

// A route is given as codes: a place in the problem's inputs, or `input_count` for the reference's input in
// that frame. Routes that begin alike should lie together, because their common frames are played only once.
typedef struct {
    const SearchProblem *problem;
    size_t count;
    uint32_t longest;    // route, in frames
    const uint8_t *base; // of the batches that `arrive` sees
    Route reference;
    void *context;
    // Fills a route's codes, and returns how many there are. It is called once for each, on any thread.
    uint32_t (*codes)(void *context, size_t index, uint16_t *codes);
    // Route first + n is at its end, or at the goal, in each active lane n. A route that fails on the way, or
    // uses an input where that is not allowed, never arrives.
    bool (*arrive)(void *context, Worker *worker, size_t first, const Evaluation *evaluation);
} Rebuild;

bool rebuild_states(WorkerPool *pool, const Rebuild *rebuild, Error *error);

// Fills the inputs and frames of one of the routes. The caller frees the inputs.
bool rebuild_route(const Rebuild *rebuild, size_t index, Route *route, Error *error);

// Plays a route and its coast in lane 0, as far as the goal. Returns false if it fails on the way.
bool rebuild_one(const SearchProblem *problem, Worker *worker, const Route *route, Evaluation *evaluation);

// A state of a version 1 checkpoint. It begins with the work RAM.
typedef struct {
    const uint8_t *bytes;
    const uint8_t *assumed; // if not NULL, the bytes that equal these were not in the file
    uint32_t size;
    uint32_t stage;
    int32_t score;
    int32_t x;
    int32_t y;
} StoredState;

// A version 1 fingerprint covers bytes that only the release which wrote it can make. So such a checkpoint is
// recognised by one of its states: this compares it with what rebuild_one has just made of its inputs.
bool rebuild_recognises(const Worker *worker, const Evaluation *evaluation, const StoredState *stored);
// For a stored route that now fails, or reaches the goal elsewhere. In version 1 that is a sign of another
// problem, unless the machine's timing has changed since.
bool rebuild_excuses(const CheckpointReader *reader, const Machine *machine, Error *error);
