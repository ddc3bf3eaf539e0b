// What travels between ranks. With one rank nothing does, and a job has one slice.
#pragma once

#include "search/beam/beam.h"

// A part of a job. What the workers have put in their outboxes during one slice travels during the next.
typedef struct {
    Beam *beam;
    size_t number;
    size_t count;
    const void *context; // the job's
} JobSlice;

typedef struct {
    WorkerJob *run;                                                     // its context is a JobSlice
    bool (*take)(const JobSlice *done, const Buffer *in, Error *error); // what one rank has sent
    size_t nodes;                                                       // for beam_run
    const void *context;
} SlicedJob;

static inline size_t slice_start(const JobSlice *slice, size_t things) {
    return things * slice->number / slice->count;
}

static inline size_t slice_end(const JobSlice *slice, size_t things) {
    return things * (slice->number + 1) / slice->count;
}

// Lets the slice before move on. A worker calls it now and then.
void slice_poll(const JobSlice *slice, const Worker *worker);
// How many slices a job has in this level. It is the same on all ranks.
size_t exchange_slices(const Beam *beam);
bool exchange_run(Beam *beam, const SlicedJob *job, Error *error);

typedef enum { BY_KEY, BY_PLACE, BY_TWINS } OwnerRule; // which hash of a node names its rank

// Moves the living children in a range that belong to other ranks into the worker's outboxes.
void exchange_pack(const Beam *beam, const Worker *worker, size_t first, size_t end, OwnerRule rule);
// Takes in nodes, in the places of dead children below `settled` or else at the end.
bool exchange_take(Beam *beam, const Buffer *in, size_t settled, OwnerRule rule, Error *error);
bool exchange_children(Beam *beam, OwnerRule rule, Error *error);

// A record that another rank has asked for.
typedef struct {
    uint32_t rank;
    uint32_t index; // in its frontier
} RemoteRecord;

// Asks for the bytes of the new frontier's nodes that were made elsewhere. Gives each surviving job a slot:
// those that other ranks ask for come after the frontier's own, in the order of `remote_records`.
bool exchange_requests(Beam *beam, Error *error);
