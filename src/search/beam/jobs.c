#include "search/beam/jobs.h"

#include <string.h>

#include "base/random.h"

#define LINE_SALT 0x5851F42D4C957F2DU // keeps the reference line from merging with its twins

// Putting this many bytes on the cache and taking them off costs about as much as one instruction of a batch.
enum { BYTES_AN_INSTRUCTION = 32 };

static void find_inputs(const Beam *beam, const JobBatch *shift, Input *inputs) {
    const Input *choices = beam->problem->inputs;
    const uint32_t line_code = beam->problem->input_count;
    for (uint32_t lane = 0; lane < shift->count; lane++) {
        const uint32_t code = shift->codes[lane];
        inputs[lane] = code < line_code ? choices[code] : beam_reference(beam).inputs[beam->pass.depth];
    }
}

static StepResult run(Beam *beam, Worker *worker, const JobBatch *shift) {
    Input inputs[LANES_LIMIT] = {0};
    find_inputs(beam, shift, inputs);
    if (shift->fork) {
        return fork_step(shift->fork, worker, shift->branches, inputs, shift->count);
    }
    beam_load(beam, worker, shift->parents, shift->count);
    return worker_run(worker, inputs, lanes_first(shift->count));
}

static LaneSet step(Beam *beam, Worker *worker, const JobBatch *shift, Evaluation *evaluation) {
    const Node *nodes = frontier_nodes(&beam->frontier);
    for (uint32_t lane = 0; lane < shift->count; lane++) {
        evaluation->stage[lane] = nodes[shift->parents[lane]].stage;
        evaluation->carried[lane] = nodes[shift->parents[lane]].carried;
        __builtin_prefetch(&children_nodes(beam)[shift->jobs[lane]], 1, 2);
    }
    evaluation->active = lanes_first(shift->count);
    evaluation->depth = beam->pass.depth + 1;
    return worker_evaluate(worker, run(beam, worker, shift), evaluation);
}

void beam_step_jobs(Beam *beam, Worker *worker, const uint32_t *jobs, uint32_t count) {
    const uint32_t input_count = beam->problem->input_count;
    JobBatch shift = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        if (jobs[lane] + 1 == beam->children.jobs) {
            jobs_add_line(beam, &shift);
        } else {
            jobs_add(beam, &shift, jobs[lane] / input_count, jobs[lane] % input_count);
        }
    }
    run(beam, worker, &shift);
    worker->steps -= count; // they have been counted once
}

// Whether keeping a batch costs less than stepping its survivors again, if as many survive as in the last
// level.
static bool is_worth_shelving(const Beam *beam, size_t bytes, uint64_t instructions) {
    return beam->pool->traits.serial ||
           bytes * beam->tally.passed <= instructions * BYTES_AN_INSTRUCTION * beam->frontier.total;
}

static bool cache_batch(Beam *beam, const Worker *worker, const JobBatch *shift, uint64_t instructions) {
    Children *children = &beam->children;
    const Batch *batch = &worker->machine->batch;
    const size_t bytes =
        sizeof(BatchDelta) + shift->count * sizeof *shift->jobs + delta_size(&worker->changes, batch->lanes);
    const size_t size = (bytes + 7) / 8 * 8;
    if (!is_worth_shelving(beam, size, instructions)) {
        return false;
    }
    const size_t at = atomic_fetch_add_explicit(&beam->cache_used, size, memory_order_relaxed);
    if (at + size > children->cache_limit) {
        return false;
    }
    WorkerState *local = &beam->locals[worker->number];
    BatchDelta *parcel = (BatchDelta *)((uint8_t *)children->cache.bytes + at);
    parcel->next = parcel;
    parcel->size = (uint32_t)size;
    parcel->count = shift->count;
    memcpy(parcel->jobs, shift->jobs, shift->count * sizeof *shift->jobs);
    delta_write((Delta *)(parcel->jobs + shift->count), &worker->changes, batch);
    *(local->parcel_count++ > 0 ? &local->last_parcel->next : &local->parcels) = parcel;
    local->last_parcel = parcel;
    return true;
}

static uint64_t next_tie(const History *history, const Node *parent, uint32_t code) {
    const uint64_t changes = parent->tie >> TIE_HASH_BITS;
    const bool changed = (code != history_last_code(history, parent->trail)) & (changes < UINT16_MAX);
    return (changes + changed) << TIE_HASH_BITS | random_mix(parent->tie + code + 1) >> (64 - TIE_HASH_BITS);
}

static void locate(Node *child, const Node *parent, const Evaluation *evaluation, uint32_t lane,
                   Tally *tally) {
    child->x = evaluation->x[lane];
    child->y = evaluation->y[lane];
    child->zone = (uint32_t)evaluation->zone[lane];
    const uint32_t dx = (uint32_t)child->x - (uint32_t)parent->x;
    const uint32_t dy = (uint32_t)child->y - (uint32_t)parent->y;
    const uint64_t position = (uint64_t)(uint32_t)child->x << 32 | (uint32_t)child->y;
    child->spot = (uint16_t)random_mix(position * LINE_SALT + ((uint64_t)dx << 32 | dy));
    speeds_note(&tally->speeds, 0, dx);
    speeds_note(&tally->speeds, 1, dy);
}

static void make_nodes(const Beam *beam, const JobBatch *shift, const Evaluation *evaluation,
                       const uint64_t *keys, Tally *tally) {
    // Copies, because the compiler must assume that each store to a tag may change what a pointer leads to.
    const History history = beam->history;
    const Node *parents = frontier_nodes(&beam->frontier);
    Node *children = children_nodes(beam);
    uint8_t *tags = children_tags(beam);
    const uint16_t rank = (uint16_t)beam->cluster->rank;
    const bool has_position = beam->problem->evaluator.has_position;
    FOR_EACH_LANE(lane, evaluation->active) {
        const Node *parent = &parents[shift->parents[lane]];
        const uint32_t job = shift->jobs[lane];
        children[job] = (Node){.key = keys[lane],
                               .tie = next_tie(&history, parent, shift->codes[lane]),
                               .trail = history_extend(&history, parent->trail, shift->codes[lane]),
                               .carried = evaluation->carried[lane],
                               .score = evaluation->score[lane],
                               .anchor = parent->anchor,
                               .job = job,
                               .rank = rank,
                               .stage = evaluation->stage[lane]};
        if (has_position) {
            locate(&children[job], parent, evaluation, lane, tally);
        }
        tags[job] = tag_of(keys[lane]);
    }
    tally->passed += lanes_count(evaluation->active);
}

LaneSet jobs_run(Beam *beam, Worker *worker, const JobBatch *shift) {
    WorkerState *local = &beam->locals[worker->number];
    Evaluation evaluation = {0};
    const uint64_t before = worker->machine->work.instructions;
    const LaneSet polled = step(beam, worker, shift, &evaluation);
    const uint64_t instructions =
        worker->machine->work.instructions - before + (shift->fork ? shift->fork->instructions : 0);
    const bool on_line = shift->codes[0] == beam->problem->input_count;
    const LaneSet needless = shift->unless_lag & ~polled;
    worker->steps -= lanes_count(needless);
    local->lag_jobs += lanes_count(needless);
    evaluation.active &= on_line ? 1 : ~evaluation.failed & ~needless;
    evaluation.goal &= evaluation.active;
    // Once the goal is reached this level is the last, and only better ways to it matter.
    evaluation.active = local->finish.found ? evaluation.goal : evaluation.active;
    if (!evaluation.active) {
        return polled;
    }
    uint64_t keys[LANES_LIMIT];
    worker_hash(worker, &evaluation, keys);
    keys[0] ^= on_line ? LINE_SALT : 0;
    changes_add_rows(&worker->changes, local->rows);
    local->uncached |= !cache_batch(beam, worker, shift, instructions);
    make_nodes(beam, shift, &evaluation, keys, &local->tally);
    if (on_line) {
        children_nodes(beam)[shift->jobs[0]].on_line = true;
    }
    FOR_EACH_LANE(lane, evaluation.goal) {
        finish_offer(&local->finish, &children_nodes(beam)[shift->jobs[lane]], 0);
    }
    return polled;
}
