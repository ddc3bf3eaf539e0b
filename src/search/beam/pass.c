// One run of levels, from the start state until the goal or a limit.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/beam/exchange.h"
#include "search/strategies.h"

#define RECENCY 0.9 // how much of the measured cost of a state is left after a level

// An emulator's private bytes may differ from one process to the next, so all ranks take the first's.
static bool share_base(Beam *beam, Error *error) {
    Buffer base = {0};
    buffer_append(&base, beam->problem->start, beam->cluster->rank == 0 ? beam->pool->state_size : 0);
    memset(beam->children.rows, 0, beam->pool->state_size / 8);
    States *states = &beam->frontier.states;
    const bool shared = cluster_gather(beam->cluster, &base, error);
    if (shared) {
        states_shape(states, base.data, beam->children.rows);
    }
    buffer_free(&base);
    if (!shared || !states_reserve(states, 1, 1, budget_slack(beam), error)) {
        return false;
    }
    states_place(states, &(RecordCursor){0}, 0); // with no columns, its record is empty
    return true;
}

bool pass_begin(Beam *beam, Error *error) {
    const SearchProblem *problem = beam->problem;
    Frontier *frontier = &beam->frontier;
    Evaluation evaluation;
    uint64_t keys[LANES_LIMIT];
    search_evaluate_start(beam->problem, beam->pool->workers, &evaluation);
    worker_hash(beam->pool->workers, &evaluation, keys);
    const BeamNode start = {.key = keys[0],
                            .carried = evaluation.carried[0],
                            .score = evaluation.score[0],
                            .x = evaluation.x[0],
                            .y = evaluation.y[0],
                            .stage = evaluation.stage[0],
                            .on_reference = beam_reference(beam).frames > 0};
    beam->log = (SearchLog){0};
    beam->pass.began = beam->now;
    beam->seen_total = beam->uses_seen;
    seen_clear(&beam->seen);
    history_start(&beam->history, problem->input_count);
    frontier->total = 1;
    frontier->bytes = 0;
    frontier->count = cluster_owner(beam->cluster, start.key) == beam->cluster->rank;
    if (!arena_fit(&frontier->nodes, sizeof start, budget_slack(beam), error) || !share_base(beam, error) ||
        (beam->uses_seen && frontier->count > 0 && !seen_add(&beam->seen, start.key, error))) {
        return false;
    }
    *frontier_nodes(frontier) = start;
    return beam_admit(beam, error);
}

static bool trace_route(const Beam *beam, const BeamNode *node, uint32_t depth, Route *route, Error *error) {
    const SearchProblem *problem = beam->problem;
    *route = (Route){.inputs = memory_new(depth, sizeof(Input), error),
                     .frames = depth,
                     .stage = node->stage,
                     .score = node->score,
                     .carried = node->carried};
    uint16_t *codes = memory_new(depth, sizeof *codes, error);
    const bool traced = route->inputs && codes;
    if (traced) {
        history_codes(&beam->history, beam->cluster, node, depth, codes);
        for (uint32_t frame = 0; frame < depth; frame++) {
            route->inputs[frame] = codes[frame] < problem->input_count ? problem->inputs[codes[frame]]
                                                                       : beam_reference(beam).inputs[frame];
        }
    }
    free(codes);
    return traced;
}

static void report_level(Beam *beam) {
    const SearchOptions *options = beam->options;
    BeamPass *pass = &beam->pass;
    const Frontier *frontier = &beam->frontier;
    beam_read_clock(beam);
    if (node_merit(&frontier->best) > pass->best_merit) {
        pass->best_merit = node_merit(&frontier->best);
        pass->improved_at = pass->depth;
    }
    pass->widest = MAX(pass->widest, (uint32_t)frontier->total);
    const uint64_t state_bytes = frontier->bytes / frontier->total + sizeof(size_t) + sizeof(BeamNode);
    beam->result->state_bytes = MAX(beam->result->state_bytes, (uint32_t)state_bytes);
    const SearchProgress progress = {.depth = pass->depth,
                                     .stage = frontier->best.stage,
                                     .score = frontier->best.score,
                                     .states = frontier->total,
                                     .steps = beam_steps(beam),
                                     .memory = budget_used(beam) + beam->children.cache.resident,
                                     .seconds = beam->now};
    search_log_add(&beam->log, &progress);
    if (options->watch) {
        options->watch(options->watch_context, &progress);
    }
}

// Each of these sets `*end` and returns true if the pass is over.

static bool ends_as(SearchEnd *end, SearchEnd reason) {
    *end = reason;
    return true;
}

static bool ends_before_level(const Beam *beam, SearchEnd *end) {
    if (beam->pass.depth >= beam->pass.frame_limit) {
        return ends_as(end, beam->problem->evaluator.has_goal ? SEARCH_OUT_OF_FRAMES : SEARCH_FOUND);
    }
    if (beam->interrupted) {
        return ends_as(end, SEARCH_INTERRUPTED);
    }
    if (plan_deadline(beam) > 0 && beam->now > plan_deadline(beam)) {
        return ends_as(end, SEARCH_OUT_OF_TIME);
    }
    const uint64_t max_steps = beam->options->max_steps;
    const bool overruns =
        max_steps > 0 && beam->tried + beam->frontier.total * beam->problem->input_count > max_steps;
    return (overruns || plan_is_stalled(beam)) && ends_as(end, SEARCH_STALLED);
}

static bool ends_after_steps(Beam *beam, SearchEnd *end) {
    beam->pass.dropped |= beam->counts.lost > 0;
    if (beam->counts.stopped > 0) {
        beam->finish.found = false; // it may not be the one that the whole level would give
        beam_read_clock(beam);
        return ends_as(end, beam->interrupted ? SEARCH_INTERRUPTED : SEARCH_OUT_OF_TIME);
    }
    return beam->finish.found && ends_as(end, SEARCH_FOUND);
}

static bool ends_after_merge(const Beam *beam, SearchEnd *end) {
    if (beam->children.living == 0) {
        return ends_as(end, beam->counts.passed == 0 ? SEARCH_ALL_FAILED : SEARCH_NO_NEW_STATES);
    }
    const uint64_t needed = beam->problem->strategy == SEARCH_EXHAUSTIVE ? beam->children.living : 1;
    return budget_width(beam) < needed && ends_as(end, SEARCH_OUT_OF_MEMORY);
}

static bool narrow(Beam *beam, Error *error) {
    const uint64_t wanted = MIN(plan_width(beam), beam->children.living);
    const uint64_t width = MIN(wanted, budget_width(beam));
    const bool cuts = width < beam->children.living;
    beam->pass.narrowed |= width < wanted;
    beam->pass.dropped |= cuts;
    if (!beam_spreads(beam)) {
        return !cuts || beam_cut(beam, width, error);
    }
    return beam_spread(beam, error) && (!cuts || beam_cut(beam, width, error)) &&
           (!beam->uses_seen || exchange_children(beam, BY_KEY, error));
}

// Runs one level. If the pass ends in it, sets `*over` and `*end`, and `*depth` to that of any finish.
static bool run_level(Beam *beam, bool *over, SearchEnd *end, uint32_t *depth, Error *error) {
    BeamPass *pass = &beam->pass;
    *depth = pass->depth;
    *over = ends_before_level(beam, end);
    if (!*over && pass->coasts && pass->depth >= pass->coast_from) {
        if (!beam_coast(beam, error)) {
            return false;
        }
        *over = ends_after_steps(beam, end);
    }
    if (*over) {
        return true;
    }
    beam->tried += beam->frontier.total * beam->problem->input_count;
    ++*depth;
    do {
        if (!twins_plan(beam, error) || !beam_regroup(beam, error) || !beam_expand(beam, error)) {
            return false;
        }
        if ((*over = ends_after_steps(beam, end))) {
            return true;
        }
    } while (beam->twins.enabled && twins_learn(beam));
    if (!beam_merge(beam, error)) {
        return false;
    }
    return (*over = ends_after_merge(beam, end)) || (narrow(beam, error) && beam_commit(beam, error));
}

bool pass_run(Beam *beam, SearchEnd *end, Route *route, Error *error) {
    BeamPass *pass = &beam->pass;
    uint32_t depth = 0;
    beam->finish.found = false;
    report_level(beam);
    for (bool over = false; !over;) {
        const double began = beam->now;
        const double states = (double)beam->frontier.total;
        if (!run_level(beam, &over, end, &depth, error)) {
            return false;
        }
        report_level(beam);
        pass->recent_seconds = pass->recent_seconds * RECENCY + (beam->now - began);
        pass->recent_states = pass->recent_states * RECENCY + states;
        const bool due = over ? *end == SEARCH_INTERRUPTED || *end == SEARCH_OUT_OF_TIME
                              : beam->now >= beam->checkpoint_clock.due;
        if (beam->options->checkpoint && due && !beam_save(beam, error)) {
            return false;
        }
    }
    if (!beam->finish.found) {
        return trace_route(beam, &beam->frontier.best, pass->depth, route, error);
    }
    const bool traced = trace_route(beam, &beam->finish.node, depth, route, error);
    route->coast = beam->finish.coast;
    return traced;
}
