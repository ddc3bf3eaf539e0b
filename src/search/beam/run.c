// Runs the passes, and keeps the best of what they find.
#include <stdlib.h>

#include "search/beam/beam.h"
#include "search/strategies.h"

static bool is_better(const Beam *beam, SearchEnd end, const Route *route) {
    const SearchResult *result = beam->result;
    const Route *best = &result->route;
    if (!best->inputs || (end == SEARCH_FOUND) != (result->end == SEARCH_FOUND)) {
        return !best->inputs || end == SEARCH_FOUND;
    }
    if (end == SEARCH_FOUND && beam->problem->evaluator.has_goal) {
        return true; // a later pass stops short of the best route's length
    }
    return route->stage != best->stage ? route->stage > best->stage : route->score >= best->score;
}

static void keep_best(Beam *beam, SearchEnd end, Route route) {
    SearchResult *result = beam->result;
    const BeamPass *pass = &beam->pass;
    const bool ran_its_course = end == SEARCH_FOUND || end == SEARCH_ALL_FAILED ||
                                end == SEARCH_NO_NEW_STATES || end == SEARCH_OUT_OF_FRAMES;
    const bool had_route = result->route.inputs && result->end == SEARCH_FOUND;
    if (is_better(beam, end, &route)) {
        free(result->route.inputs);
        result->route = route;
        result->log = beam->log;
    } else {
        free(route.inputs);
    }
    result->end = had_route ? SEARCH_FOUND : end;
    result->depth = pass->depth;
    result->widest = pass->widest > result->widest ? pass->widest : result->widest;
    result->narrowed |= pass->narrowed;
    result->dropped = pass->dropped;
    result->interrupted = end == SEARCH_INTERRUPTED;
    result->shortest = result->end == SEARCH_FOUND && ran_its_course && !pass->dropped;
}

static bool run_passes(Beam *beam, Error *error) {
    bool begun = false;
    if (beam->options->checkpoint && !beam_resume(beam, &begun, error)) {
        return false;
    }
    if (!begun) {
        plan_first(beam);
    }
    for (bool more = true; more; begun = false) {
        SearchEnd end = SEARCH_FOUND;
        Route route = {0};
        if ((!begun && !pass_begin(beam, error)) || !pass_run(beam, &end, &route, error)) {
            free(route.inputs);
            // The other ranks would wait for this one for ever.
            return beam->cluster->ranks == 1 && beam->result->route.inputs &&
                   beam->result->end == SEARCH_FOUND && search_note_cut_short(beam->result, error);
        }
        keep_best(beam, end, route);
        more = plan_next(beam, end);
    }
    return true;
}

bool beam_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                 Error *error) {
    Beam beam;
    const bool ran = beam_open(&beam, problem, options, result, error) && run_passes(&beam, error);
    if (ran) {
        result->steps = beam_steps(&beam);
    }
    beam_close(&beam);
    return ran;
}
