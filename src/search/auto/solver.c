#include "search/auto/solver.h"

#include <stdlib.h>

#include "base/memory.h"

enum { FIRST_WIDTH = 64, SLOW_FIRST_WIDTH = 4, REVIEW_GAIN = 8 };

static uint32_t first_width(const WorkerPool *pool, const SearchProblem *problem) {
    const uint32_t usual = pool->traits.slow ? SLOW_FIRST_WIDTH : FIRST_WIDTH;
    return problem->width > 0 ? MIN(problem->width, usual) : usual;
}

bool solver_open(Solver *solver, AutoRun *run, const SearchProblem *problem, Error *error) {
    const WorkerPool *pool = run->options->pool;
    *solver = (Solver){.run = run,
                       .problem = problem,
                       .end = SEARCH_STALLED,
                       .suspects = memory_new(pool->state_size, 1, error),
                       .roles = memory_new(pool->state_size, 1, error),
                       .plan.width = first_width(pool, problem)};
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

bool route_copy(Route *route, const Input *inputs, uint32_t frames, Error *error) {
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
    if (taken && trace.reaches_goal && (taken = route_copy(&solver->best, inputs, trace.frames, error))) {
        SearchProgress *progress = &solver->run->progress;
        solver->end = SEARCH_FOUND;
        progress->level_frames = trace.frames;
        progress->best_frames = solver->problem->evaluator.has_levels ? progress->best_frames : trace.frames;
    }
    route_trace_free(&trace);
    return taken;
}

static void hide_twins(Solver *solver, const Steering *steering) {
    uint8_t *findings = solver->run->result->findings;
    for (uint32_t row = 0; row < solver->tracer.pool->state_size; row++) {
        const bool marks_progress = subgoals_read(&solver->subgoals, row);
        const bool makes_twins = !marks_progress && steering_makes_twins(steering[row]);
        solver->roles[row] = makes_twins ? ROLE_HIDDEN : solver->problem->roles[row];
        findings[row] |=
            (uint8_t)((marks_progress ? BYTE_MARKS_PROGRESS : 0) |
                      (steering[row].steered > 0 ? BYTE_STEERS : 0) | (makes_twins ? BYTE_MAKES_TWINS : 0));
    }
}

bool solver_study(Solver *solver, Error *error) {
    Tracer *tracer = &solver->tracer;
    const Route *best = &solver->best;
    const Subgoals *subgoals = &solver->subgoals;
    RouteTrace trace = {0};
    Steering *steering = memory_new(tracer->pool->state_size, sizeof *steering, error);
    distance_map_free(&solver->map);
    solver->plan.reviewed_frames = best->frames;
    bool studied = steering && route_copy(&solver->studied, best->inputs, best->frames, error) &&
                   route_trace_play(&trace, tracer, best->inputs, best->frames, TRACE_NO_WATCH, error) &&
                   subgoals_find(&solver->subgoals, tracer, &trace, solver->suspects, error);
    if (studied) {
        map_guide_open(&solver->guide, &solver->map, subgoals, &trace, auto_map_memory(solver->run));
        // On a slow machine these trials would take longer than the passes.
        studied = tracer->pool->traits.slow ||
                  (fuel_find(&solver->guide.fuel, tracer, &trace, subgoals, error) &&
                   steering_find(steering, tracer, &trace, subgoals, solver->guide.shifts, error) &&
                   pose_choose(&solver->guide.pose, tracer, &trace, subgoals, steering, error));
        hide_twins(solver, steering);
    }
    route_trace_free(&trace);
    free(steering);
    return studied && map_guide_add_route(&solver->guide, tracer, best, solver->order, error);
}

// A route that wanders does things that the goal does not need, and hides those that it does.
bool solver_review(Solver *solver, Error *error) {
    PassPlan *plan = &solver->plan;
    const Route *best = &solver->best;
    if (best->frames + best->frames / REVIEW_GAIN > plan->reviewed_frames) {
        return true;
    }
    RouteTrace trace = {0};
    Subgoals subgoals;
    plan->reviewed_frames = best->frames;
    const bool found =
        route_trace_play(&trace, &solver->tracer, best->inputs, best->frames, TRACE_NO_WATCH, error) &&
        subgoals_find(&subgoals, &solver->tracer, &trace, solver->suspects, error);
    route_trace_free(&trace);
    if (!found || subgoals_equal(&subgoals, &solver->subgoals)) {
        return found;
    }
    *plan = (PassPlan){.width = first_width(solver->tracer.pool, solver->problem),
                       .rounds = plan->rounds,
                       .hint_width = plan->hint_width};
    return solver_study(solver, error);
}
