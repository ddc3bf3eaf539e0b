#include "search/beam/restore.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/rebuild.h"
#include "search/transpose.h"

// The end of a node's route.
typedef struct {
    const HistoryLink *links;
    uint64_t trail;
    uint32_t anchor;
    uint32_t index : 31; // in the frontier
    uint32_t arrived : 1;
} RouteEnd;

typedef struct {
    Beam *beam;
    RouteEnd *ends;
    Rebuild rebuild;
    bool changed; // some state is not as it was stored
    Route finish; // a stored route that now reaches the goal on its way
} Restorer;

static int compare_routes(const void *first, const void *second) {
    const RouteEnd *ends[] = {first, second};
    HistoryLink a = {.trail = ends[0]->trail, .anchor = ends[0]->anchor};
    HistoryLink b = {.trail = ends[1]->trail, .anchor = ends[1]->anchor};
    while (a.anchor != b.anchor && a.anchor != NO_ANCHOR && b.anchor != NO_ANCHOR) {
        a = ends[0]->links[a.anchor - 1];
        b = ends[0]->links[b.anchor - 1];
    }
    return (a.trail > b.trail) - (a.trail < b.trail);
}

static uint32_t find_codes(void *context, size_t index, uint16_t *codes) {
    const Restorer *restorer = context;
    const Beam *beam = restorer->beam;
    const BeamNode node = {.trail = restorer->ends[index].trail, .anchor = restorer->ends[index].anchor};
    history_codes(&beam->history, beam->cluster, &node, beam->pass.depth, codes);
    return beam->pass.depth;
}

static bool route_of(Restorer *restorer, const BeamNode *node, Route *route, Error *error) {
    restorer->ends[0] = (RouteEnd){.trail = node->trail, .anchor = node->anchor};
    return rebuild_route(&restorer->rebuild, 0, route, error);
}

// Returns whether that has changed the node.
static bool update_node(BeamNode *node, const Evaluation *evaluation, uint32_t lane, uint64_t key) {
    const BeamNode old = *node;
    node->key =
        node->on_reference && evaluation->depth > 0 ? node->key : key; // the line's keys match no other
    node->carried = evaluation->carried[lane];
    node->score = evaluation->score[lane];
    node->stage = evaluation->stage[lane];
    node->x = evaluation->x[lane];
    node->y = evaluation->y[lane];
    return node->key != old.key || node->carried != old.carried || node_merit(node) != node_merit(&old);
}

static bool arrive(void *context, Worker *worker, size_t first, const Evaluation *arrivals) {
    const Restorer *restorer = context;
    Beam *beam = restorer->beam;
    BeamWorker *beam_worker = &beam->workers[worker->number];
    States *states = &beam->frontier.states;
    BeamNode *nodes = frontier_nodes(&beam->frontier);
    RouteEnd *ends = restorer->ends + first;
    FOR_EACH_LANE(lane, arrivals->active & arrivals->goal) {
        finish_offer(&beam_worker->finish, &nodes[ends[lane].index], arrivals->depth);
    }
    Evaluation evaluation = *arrivals;
    evaluation.active &= ~evaluation.goal;
    if (!evaluation.active) {
        return true;
    }
    if (atomic_load(&states->claimed) > beam->options->memory) {
        beam_worker->cursor.written = beam->options->memory; // so that beam_check_room fails, on all ranks
        return true;
    }
    if (!beam_scratch(beam, worker, transposer_footprint(states, beam->pool->lanes))) {
        return false;
    }
    uint64_t keys[LANES_LIMIT];
    worker_hash(worker, &evaluation, keys);
    changes_add_rows(&worker->changes, beam_worker->rows);
    const Transposer transposer = transposer_place(states, beam->pool->lanes, beam_worker->scratch.bytes);
    transpose_batch(&transposer, &worker->machine->batch, evaluation.active);
    FOR_EACH_LANE(lane, evaluation.active) {
        ends[lane].arrived = true;
        beam_worker->count += update_node(&nodes[ends[lane].index], &evaluation, lane, keys[lane]);
        uint8_t *record = states_place(states, &beam_worker->cursor, ends[lane].index);
        cursor_advance(&beam_worker->cursor, transposer_encode(&transposer, lane, record));
    }
    return true;
}

bool beam_check_room(const Beam *beam, Error *error) {
    return budget_used(beam) <= beam->budget ||
           FAIL(error, "%s: the checkpoint holds more states than fit; resume with a larger --memory",
                beam->options->checkpoint);
}

// Plays the first node's route. Keeps the stored base if it suits that state, and otherwise takes the state.
static bool choose_base(Restorer *restorer, const CheckpointReader *reader, const StoredFrontier *stored,
                        Error *error) {
    Beam *beam = restorer->beam;
    Worker *worker = beam->pool->workers;
    const BeamNode *node = &stored->first;
    const uint32_t size = beam->pool->state_size;
    Route route;
    Evaluation evaluation;
    if (!route_of(restorer, node, &route, error)) {
        return false;
    }
    rebuild_one(beam->problem, worker, &route, &evaluation);
    free(route.inputs);
    // A search with a reference is a part of `improve`, which has recognised its own checkpoint.
    const StoredState old = {stored->first_bytes, NULL,    stored->size, node->stage,
                             node->score,         node->x, node->y};
    const bool same = !old.bytes || beam->problem->reference || rebuild_recognises(worker, &evaluation, &old);
    if (!checkpoint_expect_problem(reader, !cluster_max(beam->cluster, !same), error)) {
        return false;
    }
    uint8_t *state = beam->next.base; // free until the next level
    batch_get(&worker->machine->batch, 0, state);
    bool suits = stored->size == size;
    for (uint32_t row = 0; suits && row < size; row++) {
        suits = state[row] == stored->base[row] || (stored->rows[row / 64] >> row % 64 & 1);
    }
    suits = !cluster_max(beam->cluster, !suits);
    Buffer base = {0};
    buffer_append(&base, suits ? stored->base : state, beam->cluster->rank == 0 ? size : 0);
    const bool shared = cluster_gather(beam->cluster, &base, error);
    if (shared) {
        memcpy(beam->frontier.states.base, base.data, size);
        memcpy(beam->children.rows, stored->rows, suits ? size / 8 : 0);
    }
    buffer_free(&base);
    return shared;
}

// Adds the rows in which the rebuilt states differ from the base. Returns whether any is new.
static bool add_rows(Beam *beam) {
    const size_t words = beam->pool->state_size / 64;
    uint64_t added = 0;
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        for (size_t word = 0; word < words; word++) {
            added |= beam_worker->rows[word] & ~beam->children.rows[word];
            beam->children.rows[word] |= beam_worker->rows[word];
        }
    }
    cluster_reduce(beam->cluster, beam->children.rows, words, REDUCE_OR);
    return cluster_max(beam->cluster, added != 0);
}

static int compare_indexes(const void *first, const void *second) {
    return (int)((const RouteEnd *)first)->index - (int)((const RouteEnd *)second)->index;
}

static void drop_lost_nodes(Restorer *restorer) {
    Frontier *frontier = &restorer->beam->frontier;
    size_t *offsets = frontier->states.offsets.bytes;
    uint32_t kept = 0;
    qsort(restorer->ends, frontier->count, sizeof *restorer->ends, compare_indexes);
    for (uint32_t i = 0; i < frontier->count; i++) {
        if (restorer->ends[i].arrived) {
            offsets[kept] = offsets[i];
            frontier_nodes(frontier)[kept++] = frontier_nodes(frontier)[i];
        }
    }
    frontier->count = kept;
}

static bool rebuild_frontier(Restorer *restorer, Error *error) {
    Beam *beam = restorer->beam;
    Frontier *frontier = &beam->frontier;
    States *states = &frontier->states;
    for (uint32_t i = 0; i < frontier->count; i++) {
        const BeamNode *node = &frontier_nodes(frontier)[i];
        restorer->ends[i] = (RouteEnd){beam->history.links, node->trail, node->anchor, i & INT32_MAX, false};
    }
    qsort(restorer->ends, frontier->count, sizeof *restorer->ends, compare_routes);
    // Records can be written only once their rows are known, so a new base takes two runs.
    do {
        states_shape(states, states->base, beam->children.rows);
        for (BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
             beam_worker++) {
            beam_worker->cursor = (RecordCursor){0};
        }
        for (uint32_t i = 0; i < frontier->count; i++) {
            restorer->ends[i].arrived = false;
        }
        if (!states_reserve(states, frontier->count, beam->pool->count, budget_slack(beam), error) ||
            !rebuild_states(beam->pool, &restorer->rebuild, error)) {
            return false;
        }
    } while (add_rows(beam));
    states_finish(states, budget_slack(beam));
    drop_lost_nodes(restorer);
    uint64_t totals[] = {frontier->count, beam_count(beam), 0};
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        totals[2] += beam_worker->cursor.written;
    }
    cluster_reduce(beam->cluster, totals, COUNT_OF(totals), REDUCE_SUM);
    restorer->changed = totals[0] < frontier->total || totals[1] > 0;
    frontier->total = totals[0];
    frontier->bytes = totals[2];
    if (!beam_check_room(beam, error) || !beam_collect(beam, error)) {
        return false;
    }
    return !beam->finish.found || route_of(restorer, &beam->finish.node, &restorer->finish, error);
}

// Plays a route and evaluates it again. Cuts it at the goal, and frees it if it fails. Returns whether it
// reaches the goal.
static bool replay_route(Beam *beam, Route *route) {
    Evaluation evaluation;
    if (!route->inputs || !rebuild_one(beam->problem, beam->pool->workers, route, &evaluation)) {
        free(route->inputs);
        *route = (Route){0};
        return false;
    }
    route->frames = MIN(route->frames, evaluation.depth);
    route->coast = evaluation.goal ? evaluation.depth - route->frames : 0;
    route->stage = evaluation.stage[0];
    route->score = evaluation.score[0];
    route->carried = evaluation.carried[0];
    return evaluation.goal != 0;
}

static uint32_t length_of(const Route *route) {
    return route->frames + route->coast;
}

// Believes the best route only as far as it replays, and fits the pass to it.
static void restore_best(Restorer *restorer) {
    Beam *beam = restorer->beam;
    SearchResult *result = beam->result;
    Route *best = &result->route;
    const uint32_t stored_length = best->inputs && result->end == SEARCH_FOUND ? length_of(best) : 0;
    bool at_goal = replay_route(beam, best);
    if (replay_route(beam, &restorer->finish) &&
        (!at_goal || length_of(&restorer->finish) < length_of(best))) {
        free(best->inputs);
        *best = restorer->finish;
        restorer->finish = (Route){0};
        at_goal = true;
    }
    const bool found = at_goal || (!beam->problem->evaluator.has_goal && best->inputs && stored_length > 0);
    const bool best_changed = (found ? length_of(best) : 0) != stored_length;
    result->end = found ? SEARCH_FOUND : SEARCH_OUT_OF_FRAMES;
    restorer->changed |= best_changed;
    if (best_changed || beam->frontier.total == 0) {
        const BeamPass stored = beam->pass;
        plan_first(beam);
        const uint32_t limit =
            at_goal ? MIN(length_of(best) - 1, beam->pass.frame_limit) : beam->pass.frame_limit;
        // A coasting pass follows the best route, so it cannot go on without it.
        beam->frontier.total = stored.coasts ? 0 : beam->frontier.total;
        beam->pass = beam->frontier.total > 0 ? stored : beam->pass;
        beam->pass.frame_limit = limit;
    }
}

bool beam_restore(Beam *beam, const CheckpointReader *reader, const StoredFrontier *stored, Error *error) {
    Restorer restorer = {.beam = beam,
                         .ends = memory_new(beam->frontier.count + (size_t)1, sizeof(RouteEnd), error)};
    restorer.rebuild = (Rebuild){.problem = beam->problem,
                                 .count = beam->frontier.count,
                                 .longest = beam->pass.depth,
                                 .base = beam->frontier.states.base,
                                 .reference = beam_reference(beam),
                                 .context = &restorer,
                                 .codes = find_codes,
                                 .arrive = arrive};
    const uint64_t total = beam->frontier.total;
    const bool rebuilt = restorer.ends && choose_base(&restorer, reader, stored, error) &&
                         rebuild_frontier(&restorer, error) &&
                         (beam->frontier.total == total || beam->problem->reference ||
                          rebuild_excuses(reader, beam->pool->workers->machine, error));
    if (rebuilt) {
        restore_best(&restorer);
    }
    free(restorer.ends);
    free(restorer.finish.inputs);
    if (restorer.changed) {
        beam->seen_total = 0;
        beam->pass.best_merit = 0;
    }
    // What was dropped as a repeat or a failure may be neither now.
    beam->pass.dropped |= beam->frontier.total > 0 && restorer.changed;
    const uint32_t links = beam->history.old;
    beam->history.old = 0;
    return rebuilt && history_divide(&beam->history, beam->cluster, links, error);
}
