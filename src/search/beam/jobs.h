// One batch of a level's jobs.
#pragma once

#include "search/beam/beam.h"

typedef struct {
    uint32_t count;
    LaneSet unless_lag;             // lanes that make a child only if they read a pad
    const Fork *fork;               // if not NULL, the frame goes on from there
    uint32_t branches[LANES_LIMIT]; // each lane's parent in the fork
    uint32_t jobs[LANES_LIMIT];
    uint32_t parents[LANES_LIMIT];
    uint32_t codes[LANES_LIMIT]; // the input's index; input_count for the reference's input
} JobBatch;

static inline const uint32_t *beam_order(const Beam *beam) {
    return beam->order.bytes;
}

static inline void jobs_set(const Beam *beam, JobBatch *job_batch, uint32_t lane, uint32_t position,
                            uint32_t code) {
    job_batch->jobs[lane] = position * beam->problem->input_count + code;
    job_batch->parents[lane] = beam_order(beam)[position];
    job_batch->codes[lane] = code;
}

static inline void jobs_add(const Beam *beam, JobBatch *job_batch, uint32_t position, uint32_t code) {
    jobs_set(beam, job_batch, job_batch->count++, position, code);
}

static inline void jobs_add_reference(const Beam *beam, JobBatch *job_batch) {
    const uint32_t lane = job_batch->count++;
    job_batch->jobs[lane] = beam->children.jobs - 1;
    job_batch->parents[lane] = (uint32_t)beam->frontier.reference;
    job_batch->codes[lane] = beam->problem->input_count;
}

// Steps the jobs and makes their nodes. Returns the lanes that read a pad.
LaneSet jobs_run(Beam *beam, Worker *worker, const JobBatch *job_batch);
