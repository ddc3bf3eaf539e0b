// Makes the living children the next frontier, in the order of their jobs.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"

static bool count_living(void *context, Worker *worker) {
    const Beam *beam = context;
    const size_t end = beam_share(beam, beam->children.count, worker->number + 1);
    size_t count = 0;
    for (size_t at = beam_share(beam, beam->children.count, worker->number); at < end; at += 64) {
        count += lanes_count(tags_living(children_tags(beam), at, end));
    }
    beam->workers[worker->number].count = count;
    return true;
}

static bool copy_living(void *context, Worker *worker) {
    const Beam *beam = context;
    const BeamNode *children = children_nodes(beam);
    BeamNode *next = frontier_nodes(&beam->frontier);
    uint32_t *slots = beam->children.slots.bytes;
    const bool alone = beam->cluster->ranks == 1;
    uint32_t count = (uint32_t)beam->workers[worker->number].first;
    const size_t end = beam_share(beam, beam->children.count, worker->number + 1);
    for (size_t at = beam_share(beam, beam->children.count, worker->number); at < end; at += 64) {
        FOR_EACH_LANE(i, tags_to_read(children, children_tags(beam), at, end)) {
            next[count++] = children[at + i];
            if (alone) {
                slots[at + i] = count;
            }
        }
    }
    return true;
}

// About 32 states vote on the base, or fewer in a narrow beam. A node's tie is a hash, so they are the same
// ones wherever they are held.
static uint32_t highest_voter(const Frontier *frontier) {
    const double total = (double)frontier->total;
    return (uint32_t)(UINT32_MAX / MAX(sqrt(total), total / 32));
}

// Looks over the worker's share of the frontier for its best node and the reference's. Leaves the votes of
// that share in the worker's scratch space, and after them their number.
static bool scan_share(void *context, Worker *worker) {
    Beam *beam = context;
    Frontier *frontier = &beam->frontier;
    BeamWorker *beam_worker = &beam->workers[worker->number];
    const size_t first = beam_share(beam, frontier->count, worker->number);
    const size_t end = beam_share(beam, frontier->count, worker->number + 1);
    const size_t stride = frontier->states.stride;
    if (!beam_scratch(beam, worker, (stride + 1) * sizeof(uint64_t))) {
        return false;
    }
    uint64_t *votes = memset(beam_worker->scratch.bytes, 0, (stride + 1) * sizeof *votes);
    const uint32_t highest = highest_voter(frontier);
    const BeamNode *nodes = frontier_nodes(frontier);
    const BeamNode *best = NULL;
    for (size_t i = first; i < end; i++) {
        best = !best || node_beats(&nodes[i], best) ? &nodes[i] : best;
        if ((uint32_t)nodes[i].tie <= highest) {
            states_vote(&frontier->states, i, votes);
            votes[stride]++;
        }
        if (nodes[i].on_reference) {
            frontier->reference = (int64_t)i;
        }
    }
    beam_worker->best = best;
    return true;
}

static bool find_best(Beam *beam, Error *error) {
    Buffer bests = {0};
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        if (beam_worker->best) {
            buffer_append(&bests, beam_worker->best, sizeof(BeamNode));
        }
    }
    const bool gathered = cluster_gather(beam->cluster, &bests, error);
    for (size_t i = 0; gathered && i < bests.size / sizeof(BeamNode); i++) {
        const BeamNode *node = (const BeamNode *)bests.data + i;
        if (i == 0 || node_beats(node, &beam->frontier.best)) {
            beam->frontier.best = *node;
        }
    }
    buffer_free(&bests);
    return gathered;
}

bool beam_admit(Beam *beam, Error *error) {
    Frontier *frontier = &beam->frontier;
    frontier->reference = -1;
    beam->frontier_number++;
    if (!beam_run(beam, scan_share, beam, frontier->count, error)) {
        return false;
    }
    const size_t stride = frontier->states.stride;
    uint64_t *votes = beam->workers->scratch.bytes;
    for (const BeamWorker *beam_worker = beam->workers + 1; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        for (size_t word = 0; word <= stride; word++) {
            votes[word] += ((const uint64_t *)beam_worker->scratch.bytes)[word];
        }
    }
    cluster_reduce(beam->cluster, votes, stride + 1, REDUCE_SUM);
    states_settle(&frontier->states, votes, votes[stride]);
    return find_best(beam, error);
}

bool beam_commit(Beam *beam, Error *error) {
    Frontier *frontier = &beam->frontier;
    const bool by_key = beam->uses_seen || !beam_spreads(beam);
    if ((beam->uses_seen && !beam_remember(beam, error)) ||
        ((beam->twins.enabled || !by_key) && !exchange_children(beam, BY_TWINS, error))) {
        return false;
    }
    const size_t work = beam->children.count;
    if (!beam_run(beam, count_living, beam, work / 16, error)) {
        return false;
    }
    frontier->count = (uint32_t)beam_count(beam);
    const bool alone = beam->cluster->ranks == 1;
    if (!arena_fit(&frontier->nodes, frontier->count * sizeof(BeamNode), budget_slack(beam), error) ||
        !beam_run(beam, copy_living, beam, work, error) || !(alone || exchange_requests(beam, error)) ||
        !beam_fill(beam, error)) {
        return false;
    }
    beam->pass.depth++;
    return (beam->pass.depth % beam->history.span != 0 ||
            history_add_links(&beam->history, beam->cluster, frontier_nodes(frontier), frontier->count,
                              error)) &&
           beam_admit(beam, error);
}
