// Makes the children of one batch's worth of parents, which are forked if that pays. A parent whose frame
// reads no pad has only one child, that of its first input. Where many are like that, first inputs are
// stepped before the others.
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/beam/jobs.h"

// Under one job in this many, wasted lanes cost less than a batch of nothing but first inputs.
enum { FEW_LAG_JOBS = 8 };
enum { PREFETCH_LIMIT = 1024 }; // bytes of a record

// If all of a parent's children have one key, the input has no effect, and the game may only be waiting. A
// child that has its parent's key may be waiting too, though that is less likely.
static void mark_waiting(const Beam *beam, uint32_t position) {
    const uint32_t inputs = beam->problem->input_count;
    const uint32_t index = beam_order(beam)[position];
    const BeamNode *parent = &frontier_nodes(&beam->frontier)[index];
    BeamNode *children = children_nodes(beam) + (size_t)position * inputs;
    const uint8_t *tags = children_tags(beam) + (size_t)position * inputs;
    uint64_t ones = 0;
    uint64_t zeros = 0;
    bool any_still = false;
    bool some_left_out = false; // they would have differed, in their copies of the pad
    for (uint32_t i = 0; i < inputs; i++) {
        if (tags[i] != TAG_DEAD) {
            ones |= children[i].key;
            zeros |= ~children[i].key;
            any_still |= children[i].key == parent->key;
            some_left_out |= twins_skips(beam, index) && twins_outcomes(beam, index)[i] != TWIN_LAG;
        }
    }
    const bool forced = (ones & zeros) == 0 && !some_left_out;
    for (uint32_t i = 0; (forced || any_still) && i < inputs; i++) {
        if (tags[i] != TAG_DEAD && (forced || children[i].key == parent->key)) {
            children[i].wait = (parent->wait + 1U) % (1U << WAIT_BITS);
            children[i].still = !forced;
        }
    }
}

static void find_allowed(Beam *beam, Worker *worker, uint32_t first, uint32_t count, LaneSet *allowed) {
    const Evaluator *evaluator = &beam->problem->evaluator;
    for (uint32_t code = 0; code < beam->problem->input_count; code++) {
        allowed[code] = lanes_first(count);
    }
    for (uint32_t n = 0; beam->twins.skips_any && n < count; n++) {
        FOR_EACH_LANE(code, twins_skips(beam, beam_order(beam)[first + n])) {
            allowed[code] ^= (LaneSet)1 << n;
        }
    }
    if (evaluator->allow) {
        beam_load(beam, worker, beam_order(beam) + first, count);
        evaluator->allow(worker->instance, beam->pass.depth, lanes_first(count), allowed);
    }
    if (evaluator->allow_by_carried) {
        uint64_t carried[LANES_LIMIT];
        for (uint32_t n = 0; n < count; n++) {
            carried[n] = frontier_nodes(&beam->frontier)[beam_order(beam)[first + n]].carried;
        }
        evaluator->allow_by_carried(worker->instance, beam->pass.depth, carried, lanes_first(count), allowed);
    }
}

// Steps each parent on its first input. Takes that input out of `allowed`, and all the others too where the
// pad was not read.
static void run_first_inputs(Beam *beam, Worker *worker, uint32_t first, LaneSet *allowed) {
    const SearchProblem *problem = beam->problem;
    JobBatch job_batch = {0};
    LaneSet served = 0;
    for (uint32_t code = 0; code < problem->input_count; code++) {
        const LaneSet fresh = is_pad_only(problem->inputs[code]) ? allowed[code] & ~served : 0;
        FOR_EACH_LANE(n, fresh) {
            jobs_add(beam, &job_batch, first + n, code);
        }
        allowed[code] &= ~fresh;
        served |= fresh;
    }
    LaneSet lagging = 0;
    FOR_EACH_LANE(lane, served ? lanes_first(job_batch.count) & ~jobs_run(beam, worker, &job_batch) : 0) {
        lagging |= (LaneSet)1 << (job_batch.jobs[lane] / problem->input_count - first);
    }
    for (uint32_t code = 0; lagging && code < problem->input_count; code++) {
        const LaneSet needless = is_pad_only(problem->inputs[code]) ? allowed[code] & lagging : 0;
        beam->workers[worker->number].lag_jobs += lanes_count(needless);
        allowed[code] &= ~needless;
    }
}

// The sort has scattered the parents over memory, so those of the next batch are fetched early.
static inline __attribute__((always_inline)) void prefetch_parent(const Beam *beam, size_t position,
                                                                  size_t ahead, size_t bytes) {
    const Frontier *frontier = &beam->frontier;
    if (position + 2 * ahead < beam->parents) {
        const uint32_t parent = beam_order(beam)[position + ahead];
        __builtin_prefetch((const size_t *)frontier->states.offsets.bytes +
                           beam_order(beam)[position + 2 * ahead]);
        __builtin_prefetch(&frontier_nodes(frontier)[parent], 0, 2);
        for (size_t at = 0; at < bytes; at += 64) {
            __builtin_prefetch(states_record(&frontier->states, parent) + at, 0, 2);
        }
    }
}

// A batch holds a few parents on all their inputs, not many parents on one input. Lanes with the same parent
// run more of the same code than lanes with the same input.
static void run_inputs(Beam *beam, Worker *worker, uint32_t first, uint32_t count, const LaneSet *allowed,
                       const Fork *fork) {
    const SearchProblem *problem = beam->problem;
    const uint32_t lanes = beam->pool->lanes;
    JobBatch job_batch = {.fork = fork};
    const size_t ahead = fork ? lanes : lanes / problem->input_count + 1;
    const size_t bytes = MIN(beam->frontier.bytes / beam->frontier.total + 64, PREFETCH_LIMIT);
    const uint32_t inputs = problem->input_count;
    uint32_t lane = 0; // kept apart from the job batch, whose stores might alias it
    LaneSet unless_lag = 0;
    for (uint32_t n = 0; n < count; n++) {
        bool has_first = false;
        prefetch_parent(beam, first + n, ahead, bytes);
        for (uint32_t code = 0; code < inputs; code++) {
            if (allowed[code] >> n & 1) {
                const bool pad_only = is_pad_only(problem->inputs[code]);
                unless_lag |= (LaneSet)(has_first & pad_only) << lane;
                has_first |= pad_only;
                job_batch.branches[lane] = n;
                jobs_set(beam, &job_batch, lane++, first + n, code);
            }
            if (lane == lanes) {
                job_batch.count = lane;
                job_batch.unless_lag = unless_lag;
                jobs_run(beam, worker, &job_batch);
                lane = 0;
                unless_lag = 0;
            }
        }
    }
    job_batch.count = lane;
    job_batch.unless_lag = unless_lag;
    if (job_batch.count > 0) {
        jobs_run(beam, worker, &job_batch);
    }
}

void beam_clear_jobs(const Beam *beam, size_t first, size_t count) {
    memset(children_tags(beam) + first, TAG_DEAD, count);
    memset((uint32_t *)beam->children.slots.bytes + first, 0, count * sizeof(uint32_t));
}

static uint32_t count_jobs(const Beam *beam, const LaneSet *allowed, LaneSet parents) {
    uint32_t jobs = 0;
    for (uint32_t code = 0; code < beam->problem->input_count; code++) {
        jobs += lanes_count(allowed[code] & parents);
    }
    return jobs;
}

// Leaves only the first input to the parents whose frame has ended with no look at the pad.
static bool fork_parents(Beam *beam, Worker *worker, uint32_t first, uint32_t count, bool *forked) {
    BeamWorker *beam_worker = &beam->workers[worker->number];
    if (!beam->forks ||
        !fork_is_due(&beam_worker->fork, worker, count_jobs(beam, beam_worker->allowed, ~(LaneSet)0))) {
        return true;
    }
    beam_load(beam, worker, beam_order(beam) + first, count);
    if (!fork_make(&beam_worker->fork, worker, count, budget_slack(beam), forked)) {
        return false;
    }
    const LaneSet paused = *forked ? beam_worker->fork.halfway.paused : 0;
    fork_review(&beam_worker->fork, worker, count_jobs(beam, beam_worker->allowed, paused));
    LaneSet served = 0;
    for (uint32_t code = 0; *forked && code < beam->problem->input_count; code++) {
        beam_worker->lag_jobs += lanes_count(beam_worker->allowed[code] & served);
        beam_worker->allowed[code] &= ~served;
        served |= beam_worker->allowed[code] & ~paused;
    }
    return true;
}

bool beam_expand_parents(Beam *beam, Worker *worker, uint32_t first, uint32_t count) {
    BeamWorker *beam_worker = &beam->workers[worker->number];
    const size_t inputs = beam->problem->input_count;
    beam_clear_jobs(beam, first * inputs, count * inputs);
    if (beam_must_stop(beam)) {
        beam_worker->counts.stopped++;
    } else if (beam->pass.depth >= beam->pass.follow_until) {
        find_allowed(beam, worker, first, count, beam_worker->allowed);
        beam_worker->lag_jobs = 0;
        bool forked = false;
        if (!fork_parents(beam, worker, first, count, &forked)) {
            return false;
        }
        if (!forked && !beam_worker->expects_polls && beam->pool->traits.tells_lag) {
            run_first_inputs(beam, worker, first, beam_worker->allowed);
        }
        run_inputs(beam, worker, first, count, beam_worker->allowed, forked ? &beam_worker->fork : NULL);
        beam_worker->expects_polls =
            !beam->pool->traits.serial && beam_worker->lag_jobs < count * inputs / FEW_LAG_JOBS;
        for (uint32_t n = 0; beam->uses_seen && n < count; n++) {
            mark_waiting(beam, first + n);
        }
        exchange_pack(beam, worker, first * inputs, (first + count) * inputs, BY_KEY);
    }
    return true;
}
