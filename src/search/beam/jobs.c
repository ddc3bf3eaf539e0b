#include "search/beam/jobs.h"

#include <string.h>

#include "base/random.h"

#define REFERENCE_SALT 0x5851F42D4C957F2DU // keeps the reference line from merging with its twins

// Putting this many bytes in the cache and taking them out costs about as much as one instruction of a batch.
enum { BYTES_AN_INSTRUCTION = 32 };

static void find_inputs(const Beam *beam, const JobBatch *job_batch, Input *inputs) {
    const Input *choices = beam->problem->inputs;
    const uint32_t line_code = beam->problem->input_count;
    for (uint32_t lane = 0; lane < job_batch->count; lane++) {
        const uint32_t code = job_batch->codes[lane];
        inputs[lane] = code < line_code ? choices[code] : beam_reference(beam).inputs[beam->pass.depth];
    }
}

static StepResult run(Beam *beam, Worker *worker, const JobBatch *job_batch, Input *inputs) {
    find_inputs(beam, job_batch, inputs);
    if (job_batch->fork) {
        return fork_step(job_batch->fork, worker, job_batch->branches, inputs, job_batch->count);
    }
    beam_load(beam, worker, job_batch->parents, job_batch->count);
    return worker_run(worker, inputs, lanes_first(job_batch->count));
}

static LaneSet step(Beam *beam, Worker *worker, const JobBatch *job_batch, Evaluation *evaluation) {
    const BeamNode *nodes = frontier_nodes(&beam->frontier);
    for (uint32_t lane = 0; lane < job_batch->count; lane++) {
        evaluation->stage[lane] = nodes[job_batch->parents[lane]].stage;
        evaluation->carried[lane] = nodes[job_batch->parents[lane]].carried;
        __builtin_prefetch(&children_nodes(beam)[job_batch->jobs[lane]], 1, 2);
    }
    for (uint32_t lane = 0; beam->problem->evaluator.reads_parents && lane < job_batch->count; lane++) {
        const BeamNode *parent = &nodes[job_batch->parents[lane]];
        evaluation->parents.score[lane] = parent->score;
        evaluation->parents.x[lane] = parent->x;
        evaluation->parents.y[lane] = parent->y;
    }
    evaluation->active = lanes_first(job_batch->count);
    evaluation->depth = beam->pass.depth + 1;
    Input inputs[LANES_LIMIT] = {0};
    evaluation->inputs = inputs;
    const LaneSet polled = worker_evaluate(worker, run(beam, worker, job_batch, inputs), evaluation);
    evaluation->inputs = NULL;
    return polled;
}

void beam_step_jobs(Beam *beam, Worker *worker, const uint32_t *jobs, uint32_t count) {
    const uint32_t input_count = beam->problem->input_count;
    JobBatch job_batch = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        if (jobs[lane] + 1 == beam->children.jobs) {
            jobs_add_reference(beam, &job_batch);
        } else {
            jobs_add(beam, &job_batch, jobs[lane] / input_count, jobs[lane] % input_count);
        }
    }
    run(beam, worker, &job_batch, (Input[LANES_LIMIT]){0});
    worker->steps -= count; // they have been counted once
}

// Whether keeping a batch costs less than stepping its survivors again, if as many survive as in the last
// level.
static bool is_worth_caching(const Beam *beam, size_t bytes, uint64_t instructions) {
    return beam->pool->traits.serial ||
           bytes * beam->counts.passed <= instructions * BYTES_AN_INSTRUCTION * beam->frontier.total;
}

static bool cache_batch(Beam *beam, const Worker *worker, const JobBatch *job_batch, uint64_t instructions) {
    Children *children = &beam->children;
    const Batch *batch = &worker->machine->batch;
    const size_t bytes = sizeof(BatchDelta) + job_batch->count * sizeof *job_batch->jobs +
                         delta_size(&worker->changes, batch->lanes);
    const size_t size = (bytes + 7) / 8 * 8;
    if (!is_worth_caching(beam, size, instructions)) {
        return false;
    }
    const size_t at = atomic_fetch_add_explicit(&beam->cache_used, size, memory_order_relaxed);
    if (at + size > children->cache_limit) {
        return false;
    }
    BeamWorker *beam_worker = &beam->workers[worker->number];
    BatchDelta *cached = (BatchDelta *)((uint8_t *)children->cache.bytes + at);
    cached->next = cached;
    cached->size = (uint32_t)size;
    cached->count = job_batch->count;
    memcpy(cached->jobs, job_batch->jobs, job_batch->count * sizeof *job_batch->jobs);
    delta_write((Delta *)(cached->jobs + job_batch->count), &worker->changes, batch);
    *(beam_worker->cached_count++ > 0 ? &beam_worker->last_cached->next : &beam_worker->first_cached) =
        cached;
    beam_worker->last_cached = cached;
    return true;
}

static void locate(BeamNode *child, const BeamNode *parent, const Evaluation *evaluation, uint32_t lane,
                   LevelCounts *counts) {
    child->x = evaluation->x[lane];
    child->y = evaluation->y[lane];
    child->zone = (uint32_t)evaluation->zone[lane];
    const uint32_t dx = (uint32_t)child->x - (uint32_t)parent->x;
    const uint32_t dy = (uint32_t)child->y - (uint32_t)parent->y;
    const uint64_t position = (uint64_t)(uint32_t)child->x << 32 | (uint32_t)child->y;
    const uint64_t motion = ((uint64_t)dx << 32 | dy) + ((uint64_t)(uint32_t)evaluation->pose[lane] << 16);
    child->spot = (uint16_t)random_mix(position * REFERENCE_SALT + motion);
    speeds_note(&counts->speeds, 0, dx);
    speeds_note(&counts->speeds, 1, dy);
}

static void make_nodes(const Beam *beam, const JobBatch *job_batch, const Evaluation *evaluation,
                       const uint64_t *keys, LevelCounts *counts) {
    // Copies, because the compiler must assume that each store to a tag may change what a pointer leads to.
    const History history = beam->history;
    const BeamNode *parents = frontier_nodes(&beam->frontier);
    BeamNode *children = children_nodes(beam);
    uint8_t *tags = children_tags(beam);
    const uint16_t rank = (uint16_t)beam->cluster->rank;
    const bool has_position = beam->problem->evaluator.has_position;
    FOR_EACH_LANE(lane, evaluation->active) {
        const BeamNode *parent = &parents[job_batch->parents[lane]];
        const uint32_t job = job_batch->jobs[lane];
        children[job] = (BeamNode){.key = keys[lane],
                                   .tie = history_next_tie(&history, parent, job_batch->codes[lane]),
                                   .trail = history_extend(&history, parent->trail, job_batch->codes[lane]),
                                   .carried = evaluation->carried[lane],
                                   .score = evaluation->score[lane],
                                   .anchor = parent->anchor,
                                   .job = job,
                                   .rank = rank,
                                   .stage = evaluation->stage[lane]};
        if (has_position) {
            locate(&children[job], parent, evaluation, lane, counts);
        }
        tags[job] = tag_of(keys[lane]);
    }
    counts->passed += lanes_count(evaluation->active);
}

static void note_outcomes(const Beam *beam, const JobBatch *job_batch, LaneSet polled, LaneSet passed,
                          const uint64_t *keys) {
    uint32_t *outcomes = twins_outcomes(beam, 0);
    const size_t inputs = beam->problem->input_count;
    for (uint32_t lane = 0, count = job_batch->count; lane < count; lane++) {
        const uint32_t outcome = passed >> lane & 1 ? (uint32_t)keys[lane] | (TWIN_FAILED + 1) : TWIN_FAILED;
        outcomes[job_batch->parents[lane] * inputs + job_batch->codes[lane]] =
            polled >> lane & 1 ? outcome : TWIN_LAG;
    }
}

LaneSet jobs_run(Beam *beam, Worker *worker, const JobBatch *job_batch) {
    BeamWorker *beam_worker = &beam->workers[worker->number];
    Evaluation evaluation = {0};
    const uint64_t before = worker->machine->work.instructions;
    const LaneSet polled = step(beam, worker, job_batch, &evaluation);
    const uint64_t instructions =
        worker->machine->work.instructions - before + (job_batch->fork ? job_batch->fork->instructions : 0);
    const bool on_reference = job_batch->codes[0] == beam->problem->input_count;
    const LaneSet needless = job_batch->unless_lag & ~polled;
    worker->steps -= lanes_count(needless);
    beam_worker->lag_jobs += lanes_count(needless);
    evaluation.active &= on_reference ? 1 : ~evaluation.failed & ~needless;
    evaluation.goal &= evaluation.active;
    // Once the goal is reached this level is the last, and only better ways to it matter.
    evaluation.active = beam_worker->finish.found ? evaluation.goal : evaluation.active;
    uint64_t keys[LANES_LIMIT];
    if (evaluation.active) {
        worker_hash(worker, &evaluation, keys);
    }
    if (beam->twins.enabled && !on_reference) {
        note_outcomes(beam, job_batch, polled, evaluation.active, keys);
    }
    if (!evaluation.active) {
        return polled;
    }
    keys[0] ^= on_reference ? REFERENCE_SALT : 0;
    changes_add_rows(&worker->changes, beam_worker->rows);
    beam_worker->uncached |= !cache_batch(beam, worker, job_batch, instructions);
    make_nodes(beam, job_batch, &evaluation, keys, &beam_worker->counts);
    if (on_reference) {
        children_nodes(beam)[job_batch->jobs[0]].on_reference = true;
    }
    FOR_EACH_LANE(lane, evaluation.goal) {
        finish_offer(&beam_worker->finish, &children_nodes(beam)[job_batch->jobs[lane]], 0);
    }
    return polled;
}
