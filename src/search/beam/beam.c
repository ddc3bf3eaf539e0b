#include "search/beam/beam.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/strategies.h"

static bool open_workers(Beam *beam, Error *error) {
    const size_t inputs = beam->problem->input_count;
    beam->workers = pages_new(beam->pool->count * sizeof *beam->workers, error);
    for (BeamWorker *beam_worker = beam->workers;
         beam_worker && beam_worker < beam->workers + beam->pool->count; beam_worker++) {
        beam_worker->rows = memory_new(beam->pool->state_size / 64, sizeof *beam_worker->rows, error);
        beam_worker->allowed = memory_new(inputs, sizeof *beam_worker->allowed, error);
        beam_worker->outboxes = memory_new(beam->cluster->ranks, sizeof *beam_worker->outboxes, error);
        if (!beam_worker->rows || !beam_worker->allowed || !beam_worker->outboxes) {
            return false;
        }
    }
    return beam->workers != NULL;
}

bool beam_open(Beam *beam, const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
               Error *error) {
    *beam = (Beam){.problem = problem,
                   .options = options,
                   .result = result,
                   .cluster = options->cluster,
                   .pool = options->pool,
                   .began = system_seconds(),
                   .checkpoint_clock = {.every = options->checkpoint_every},
                   .uses_seen = problem->evaluator.has_goal && !problem->evaluator.reads_depth};
    beam->budget = search_budget(options);
    beam->forks = beam->pool->workers->machine->ops->begin_step;
    for (uint32_t code = 0; code < problem->input_count; code++) {
        beam->forks &= is_pad_only(problem->inputs[code]);
    }
    twins_open(beam);
    const uint32_t size = beam->pool->state_size;
    beam->children.rows = memory_new(size / 64, sizeof *beam->children.rows, error);
    return beam->children.rows && open_workers(beam, error) &&
           mail_create(&beam->mail, beam->cluster, error) &&
           states_create(&beam->frontier.states, size, error) && states_create(&beam->next, size, error);
}

void beam_close(Beam *beam) {
    for (BeamWorker *beam_worker = beam->workers;
         beam_worker && beam_worker < beam->workers + beam->pool->count; beam_worker++) {
        free(beam_worker->rows);
        free(beam_worker->allowed);
        for (uint32_t rank = 0; beam_worker->outboxes && rank < beam->cluster->ranks; rank++) {
            buffer_free(&beam_worker->outboxes[rank]);
        }
        free(beam_worker->outboxes);
        arena_free(&beam_worker->fork.delta);
        arena_free(&beam_worker->scratch);
        buffer_free(&beam_worker->twin_checks);
    }
    pages_free(beam->workers, beam->pool->count * sizeof *beam->workers);
    states_destroy(&beam->frontier.states);
    arena_free(&beam->frontier.nodes);
    states_destroy(&beam->next);
    arena_free(&beam->twins.hashes);
    arena_free(&beam->twins.skips);
    arena_free(&beam->twins.outcomes);
    arena_free(&beam->order);
    arena_free(&beam->children.nodes);
    arena_free(&beam->children.tags);
    arena_free(&beam->children.slots);
    arena_free(&beam->children.cache);
    free(beam->children.rows);
    seen_clear(&beam->seen);
    history_free(&beam->history);
    buffer_free(&beam->remote_records);
    mail_destroy(&beam->mail);
}

bool beam_run(Beam *beam, WorkerJob *job, void *context, size_t nodes, Error *error) {
    atomic_store(&beam->claimed, 0);
    return pool_run(beam->pool, job, context, nodes >= WORTH_SHARING, error);
}

size_t beam_count(Beam *beam) {
    size_t count = 0;
    for (BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        beam_worker->first = count;
        count += beam_worker->count;
    }
    return count;
}

size_t beam_share(const Beam *beam, size_t count, uint32_t worker) {
    return count * worker / beam->pool->count;
}

size_t beam_pick(const Beam *beam, const uint8_t *tags, const Worker *worker, uint32_t *indexes) {
    const uint8_t first = (uint8_t)(1 + beam_share(beam, SEEN_PARTS, worker->number));
    const uint8_t range = (uint8_t)(1 + beam_share(beam, SEEN_PARTS, worker->number + 1) - first);
    const uint32_t end = range > 0 ? beam->children.count : 0;
    size_t count = 0;
    for (uint32_t at = 0; at < end; at += 64) {
        const LaneSet picked = tags_within(tags, at, end, first, range);
        if (!indexes) {
            count += lanes_count(picked);
            continue;
        }
        FOR_EACH_LANE(i, picked) {
            indexes[count++] = at + i;
        }
    }
    return count;
}

bool beam_scratch(const Beam *beam, Worker *worker, size_t size) {
    // Its uses within a level differ in size, so the slack is what the largest of them may take.
    const size_t slack =
        (budget_slack(beam) + beam->children.count * budget_scratch(beam)) / beam->pool->count;
    return arena_fit(&beam->workers[worker->number].scratch, size, slack, &worker->error);
}

uint64_t beam_steps(Beam *beam) {
    return cluster_sum(beam->cluster, pool_steps(beam->pool));
}

void beam_read_clock(Beam *beam) {
    const SearchOptions *options = beam->options;
    uint64_t shared[] = {(uint64_t)((system_seconds() - beam->began) * 1e9),
                         options->interrupted && options->interrupted()};
    cluster_reduce(beam->cluster, shared, COUNT_OF(shared), REDUCE_MAX);
    beam->now = (double)shared[0] * 1e-9;
    beam->interrupted = shared[1];
}

Route beam_reference(const Beam *beam) {
    if (beam->pass.coasts) {
        return beam->result->route;
    }
    return (Route){.inputs = (Input *)beam->problem->reference, .frames = beam->problem->reference_frames};
}

bool beam_must_stop(const Beam *beam) {
    const double deadline = plan_deadline(beam);
    return (beam->options->interrupted && beam->options->interrupted()) ||
           (deadline > 0 && system_seconds() - beam->began > deadline);
}

void beam_load(Beam *beam, Worker *worker, const uint32_t *indexes, uint32_t count) {
    BeamWorker *beam_worker = &beam->workers[worker->number];
    if (beam_worker->rebased_at != beam->frontier_number) {
        beam_worker->rebased_at = beam->frontier_number;
        worker_rebase(worker, beam->frontier.states.base);
    }
    states_load(&beam->frontier.states, &worker->machine->batch, indexes, count);
}

void finish_offer(BeamFinish *finish, const BeamNode *node, uint32_t coast) {
    if (!finish->found || coast < finish->coast ||
        (coast == finish->coast && node_beats(node, &finish->node))) {
        *finish = (BeamFinish){*node, coast, true};
    }
}

static bool collect_finish(Beam *beam, Error *error) {
    Buffer finishes = {0};
    for (BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        if (beam_worker->finish.found) {
            buffer_append(&finishes, &beam_worker->finish, sizeof beam_worker->finish);
        }
        beam_worker->finish.found = false;
    }
    const bool gathered = cluster_gather(beam->cluster, &finishes, error);
    for (size_t i = 0; gathered && i < finishes.size / sizeof(BeamFinish); i++) {
        const BeamFinish *finish = (const BeamFinish *)finishes.data + i;
        finish_offer(&beam->finish, &finish->node, finish->coast);
    }
    buffer_free(&finishes);
    return gathered;
}

bool beam_collect(Beam *beam, Error *error) {
    enum { WORDS = sizeof(LevelCounts) / sizeof(uint64_t) };
    uint64_t sums[WORDS + 1] = {0};
    for (uint32_t n = 0; n < beam->pool->count; n++) {
        BeamWorker *beam_worker = &beam->workers[n];
        uint64_t words[WORDS];
        beam_worker->counts.lost = beam->pool->workers[n].lost;
        memcpy(words, &beam_worker->counts, sizeof words);
        for (size_t i = 0; i < WORDS; i++) {
            sums[i] += words[i];
        }
        sums[WORDS] += beam_worker->finish.found;
        beam_worker->counts = (LevelCounts){0};
    }
    cluster_reduce(beam->cluster, sums, WORDS + 1, REDUCE_SUM);
    memcpy(&beam->counts, sums, sizeof beam->counts);
    beam->finish.found = false;
    return sums[WORDS] == 0 || collect_finish(beam, error);
}
