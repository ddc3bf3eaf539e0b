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

static inline void jobs_set(const Beam *beam, JobBatch *shift, uint32_t lane, uint32_t position,
                            uint32_t code) {
    shift->jobs[lane] = position * beam->problem->input_count + code;
    shift->parents[lane] = beam_order(beam)[position];
    shift->codes[lane] = code;
}

static inline void jobs_add(const Beam *beam, JobBatch *shift, uint32_t position, uint32_t code) {
    jobs_set(beam, shift, shift->count++, position, code);
}

static inline void jobs_add_line(const Beam *beam, JobBatch *shift) {
    const uint32_t lane = shift->count++;
    shift->jobs[lane] = beam->children.jobs - 1;
    shift->parents[lane] = (uint32_t)beam->frontier.line;
    shift->codes[lane] = beam->problem->input_count;
}

// Steps the jobs and makes their nodes. Returns the lanes that read a pad.
LaneSet jobs_run(Beam *beam, Worker *worker, const JobBatch *shift);
