// Lets go of the pad in the frontier's states, to see whether one of them gets to the goal by itself.
#include "base/memory.h"
#include "search/beam/beam.h"

// A beam coasts only its best states, and spends on them about this many times the steps of a level.
enum { COAST_EFFORT = 2, FEWEST_COASTERS = 64 };

typedef struct {
    Beam *beam;
    SortKey threshold;
    size_t stretch; // of the frontier, to give about one batch
} Coast;

static void coast_batch(Beam *beam, Worker *worker, const uint32_t *indexes, uint32_t count) {
    const Input blank[LANES_LIMIT] = {0};
    const BeamNode *nodes = frontier_nodes(&beam->frontier);
    BeamWorker *beam_worker = &beam->workers[worker->number];
    Evaluation evaluation = {.active = lanes_first(count), .depth = beam->pass.depth};
    for (uint32_t lane = 0; lane < count; lane++) {
        evaluation.stage[lane] = nodes[indexes[lane]].stage;
        evaluation.carried[lane] = nodes[indexes[lane]].carried;
    }
    beam_load(beam, worker, indexes, count);
    const uint32_t limit = beam_worker->finish.found ? beam_worker->finish.coast : beam->problem->coast;
    for (uint32_t frames = 1; frames <= limit && evaluation.active && !evaluation.goal; frames++) {
        evaluation.depth++;
        worker_step(worker, blank, &evaluation);
        evaluation.active &= ~evaluation.failed;
        FOR_EACH_LANE(lane, evaluation.goal) {
            BeamNode node = nodes[indexes[lane]];
            node.stage = evaluation.stage[lane];
            node.score = evaluation.score[lane];
            node.carried = evaluation.carried[lane];
            finish_offer(&beam_worker->finish, &node, frames);
        }
    }
}

static bool coast_states(void *context, Worker *worker) {
    const Coast *coast = context;
    Beam *beam = coast->beam;
    const BeamNode *nodes = frontier_nodes(&beam->frontier);
    uint32_t indexes[LANES_LIMIT];
    uint32_t count = 0;
    for (size_t first = 0;
         (first = atomic_fetch_add(&beam->claimed, coast->stretch)) < beam->frontier.count;) {
        if (beam_must_stop(beam)) {
            beam->workers[worker->number].counts.stopped++;
            return true;
        }
        for (size_t i = first; i < MIN(first + coast->stretch, beam->frontier.count); i++) {
            indexes[count] = (uint32_t)i;
            count += !order_before(coast->threshold, cut_order(&nodes[i]));
            if (count == beam->pool->lanes) {
                coast_batch(beam, worker, indexes, count);
                count = 0;
            }
        }
    }
    if (count > 0) {
        coast_batch(beam, worker, indexes, count);
    }
    return true;
}

bool beam_coast(Beam *beam, Error *error) {
    const SearchProblem *problem = beam->problem;
    const Frontier *frontier = &beam->frontier;
    const uint64_t width = MAX(plan_width(beam), frontier->total);
    const uint64_t share = MAX(width * problem->input_count * COAST_EFFORT / problem->coast, FEWEST_COASTERS);
    Coast coast = {.beam = beam,
                   .threshold = {UINT64_MAX, UINT64_MAX},
                   .stretch = pool_chunk(beam->pool, MIN(share, frontier->total))};
    if (problem->strategy == SEARCH_BEAM && share < frontier->total) {
        beam->pass.dropped = true;
        if (!beam_threshold(beam, frontier_nodes(frontier), NULL, frontier->count, share, &coast.threshold,
                            error)) {
            return false;
        }
    }
    return beam_run(beam, coast_states, &coast, WORTH_SHARING, error) && beam_collect(beam, error);
}
