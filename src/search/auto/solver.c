#include "search/auto/solver.h"

#include <stdlib.h>

#include "base/memory.h"

enum { FIRST_WIDTH = 64, SLOW_FIRST_WIDTH = 4 };

bool solver_open(Solver *solver, AutoRun *run, const SearchProblem *problem, Error *error) {
    const WorkerPool *pool = run->options->pool;
    const uint32_t first_width = pool->traits.slow ? SLOW_FIRST_WIDTH : FIRST_WIDTH;
    *solver = (Solver){.run = run,
                       .problem = problem,
                       .end = SEARCH_STALLED,
                       .suspects = memory_new(pool->state_size, 1, error),
                       .roles = memory_new(pool->state_size, 1, error),
                       .plan.width = problem->width > 0 ? MIN(problem->width, first_width) : first_width};
    if (!solver->suspects || !solver->roles) {
        return false;
    }
    if (problem->progress) {
        memcpy(solver->suspects, problem->progress, pool->state_size);
    }
    return tracer_open(&solver->tracer, problem, run, error);
}

void solver_close(Solver *solver) {
    tracer_close(&solver->tracer);
    distance_map_free(&solver->map);
    free(solver->best.inputs);
    free(solver->studied.inputs);
    free(solver->suspects);
    free(solver->roles);
}

static bool copy_route(Route *route, const Input *inputs, uint32_t frames, Error *error) {
    Input *copy = memory_new(frames, sizeof *copy, error);
    if (!copy) {
        return false;
    }
    memcpy(copy, inputs, frames * sizeof *copy);
    free(route->inputs);
    *route = (Route){.inputs = copy, .frames = frames};
    return true;
}

bool solver_offer(Solver *solver, const Input *inputs, uint32_t frames, Error *error) {
    const uint32_t limit = solver->end == SEARCH_FOUND       ? solver->best.frames
                           : solver->problem->max_frames > 0 ? solver->problem->max_frames
                                                             : SEARCH_FRAME_LIMIT;
    RouteTrace trace = {0};
    bool taken = route_trace_play(&trace, &solver->tracer, inputs, MIN(frames, limit), TRACE_NO_WATCH, error);
    if (taken && trace.reaches_goal && (taken = copy_route(&solver->best, inputs, trace.frames, error))) {
        SearchProgress *progress = &solver->run->progress;
        solver->end = SEARCH_FOUND;
        progress->level_frames = trace.frames;
        progress->best_frames = solver->problem->evaluator.has_levels ? progress->best_frames : trace.frames;
    }
    route_trace_free(&trace);
    return taken;
}

static void note_findings(const Solver *solver, const uint8_t *steering) {
    uint8_t *findings = solver->run->result->findings;
    for (uint32_t row = 0; row < solver->tracer.pool->state_size; row++) {
        findings[row] |=
            (uint8_t)((subgoals_read(&solver->subgoals, row) ? BYTE_MARKS_PROGRESS : 0) |
                      (steering[row] > 0 ? BYTE_STEERS : 0) |
                      (solver->roles[row] != solver->problem->roles[row] ? BYTE_MAKES_TWINS : 0));
    }
}

bool solver_study(Solver *solver, Error *error) {
    Tracer *tracer = &solver->tracer;
    const Route *best = &solver->best;
    const Subgoals *subgoals = &solver->subgoals;
    RouteTrace trace = {0};
    uint8_t *steering = memory_new(tracer->pool->state_size, 1, error);
    memcpy(solver->roles, solver->problem->roles, tracer->pool->state_size);
    distance_map_free(&solver->map);
    bool studied = steering && copy_route(&solver->studied, best->inputs, best->frames, error) &&
                   route_trace_play(&trace, tracer, best->inputs, best->frames, TRACE_NO_WATCH, error) &&
                   subgoals_find(&solver->subgoals, tracer, &trace, solver->suspects, error);
    if (studied) {
        map_guide_open(&solver->guide, &solver->map, subgoals, &trace, auto_map_memory(solver->run));
        // On a slow machine these trials would take longer than the passes.
        studied = tracer->pool->traits.slow ||
                  (twins_hide(tracer, &trace, subgoals, solver->roles, steering, error) &&
                   pose_choose(&solver->guide.pose, tracer, &trace, subgoals, steering, error));
        note_findings(solver, steering);
    }
    route_trace_free(&trace);
    free(steering);
    return studied && map_guide_add_route(&solver->guide, tracer, best, solver->order, error);
}
