// Decides which passes to run, and how wide.
//
// Without a time limit there is one pass. With one, narrow passes come first: they cost little, give a route
// to fall back on, and show how deep the goal lies. The last pass paces its width to get there as time runs
// out. For the last-input objective, one more pass goes over the end of the best route, coasting as it goes.
#include "base/memory.h"
#include "search/beam/beam.h"
#include "search/strategies.h"

enum {
    EARLY_STALL_FRAMES = 240, // the patience of the first pass, if there is time for a wider one
    RUN_UP_FRAMES = 120,      // searched afresh before the first frame that may be the last input
    FIRST_WIDTH = 64,
    SLOW_FIRST_WIDTH = 4,
    NARROW_WIDTH = 16, // the least that a share of the width comes to
    RETRY_GROWTH = 4,
    GROWTH = 8,
    PACED_WITHIN = 48, // a pass is the last if time allows no more than this many of the one before
};

#define PACE_MARGIN 0.94
#define LEAST_GROWTH 1.5
#define SHARE_BEFORE_COASTING 0.6

static bool is_timed(const Beam *beam) {
    return beam->options->seconds > 0 && beam->problem->strategy == SEARCH_BEAM;
}

static uint32_t widest(const Beam *beam) {
    if (beam->problem->strategy == SEARCH_EXHAUSTIVE) {
        return UINT32_MAX;
    }
    if (beam->problem->width > 0) {
        return beam->problem->width;
    }
    return is_timed(beam) ? SEARCH_WIDTH_LIMIT : search_default_width(beam->options);
}

static uint32_t deepest(const Beam *beam) {
    return beam->problem->max_frames > 0 ? beam->problem->max_frames : SEARCH_FRAME_LIMIT;
}

static bool has_route(const Beam *beam) {
    return beam->result->route.inputs && beam->result->end == SEARCH_FOUND;
}

double plan_deadline(const Beam *beam) {
    const bool must_leave_time =
        beam->problem->coast > 0 && !beam->pass.coasts && (has_route(beam) || beam->options->one_pass);
    return beam->options->seconds * (must_leave_time ? SHARE_BEFORE_COASTING : 1);
}

void plan_first(Beam *beam) {
    const uint32_t first_width = MIN(beam->pool->traits.slow ? SLOW_FIRST_WIDTH : FIRST_WIDTH, widest(beam));
    const bool one_pass = beam->options->one_pass;
    beam->pass = (BeamPass){.width = is_timed(beam) && !one_pass ? first_width : widest(beam),
                            .frame_limit = deepest(beam)};
    if (is_timed(beam) && (one_pass || !beam->problem->evaluator.has_goal)) {
        beam->pass.horizon = beam->problem->max_frames;
        beam->pass.least_width = one_pass ? MAX(first_width / 4, 2) : 1;
    }
}

static uint32_t share_at(const Beam *beam, uint32_t depth) {
    const SearchProblem *problem = beam->problem;
    return problem->width_shares && depth < problem->max_frames ? problem->width_shares[depth]
                                                                : SEARCH_FULL_SHARE;
}

// The work from here to the horizon, in levels as wide as this one.
static double levels_left(const Beam *beam) {
    const BeamPass *pass = &beam->pass;
    const uint32_t end = MAX(pass->horizon, pass->depth + 1);
    uint64_t shares = 0;
    for (uint32_t depth = pass->depth; beam->problem->width_shares && depth < end; depth++) {
        shares += share_at(beam, depth);
    }
    return shares > 0 ? (double)shares / share_at(beam, pass->depth) : end - pass->depth;
}

uint32_t plan_width(const Beam *beam) {
    const BeamPass *pass = &beam->pass;
    if (pass->horizon == 0 || !is_timed(beam) || pass->recent_seconds <= 0) {
        const uint64_t width = MIN(pass->width, widest(beam));
        return (uint32_t)MAX(width * share_at(beam, pass->depth) / SEARCH_FULL_SHARE,
                             MIN(width, NARROW_WIDTH));
    }
    const double states =
        (plan_deadline(beam) * PACE_MARGIN - beam->now) * pass->recent_states / pass->recent_seconds;
    return (uint32_t)MIN(MAX(states / levels_left(beam), pass->least_width), pass->width);
}

// How many passes like the one in progress there is still time for.
static double passes_left(const Beam *beam) {
    return (plan_deadline(beam) * PACE_MARGIN - beam->now) / MAX(beam->now - beam->pass.began, 1e-6);
}

static bool can_widen(const Beam *beam) {
    const BeamPass *pass = &beam->pass;
    return is_timed(beam) && !beam->options->one_pass && pass->dropped && !pass->narrowed &&
           pass->widest < widest(beam);
}

bool plan_is_stalled(const Beam *beam) {
    const BeamPass *pass = &beam->pass;
    const uint32_t idle = pass->depth - pass->improved_at;
    if (!beam->problem->evaluator.has_goal || pass->depth < beam_reference(beam).frames || has_route(beam)) {
        return false;
    }
    if (beam->options->patience > 0) {
        return idle >= beam->options->patience && pass->dropped;
    }
    if (is_timed(beam)) {
        return idle >= EARLY_STALL_FRAMES * (pass->number + 1) && can_widen(beam) &&
               passes_left(beam) >= 2 * RETRY_GROWTH;
    }
    return idle >= BEAM_PATIENCE && pass->dropped && beam->problem->max_frames == 0;
}

static BeamPass following(const Beam *beam, double width) {
    return (BeamPass){.number = beam->pass.number + 1,
                      .width = (uint32_t)MIN(width, widest(beam)),
                      .frame_limit = deepest(beam),
                      .least_width = MAX(beam->pass.widest / 2, 1),
                      .recent_seconds = beam->pass.recent_seconds,
                      .recent_states = beam->pass.recent_states};
}

static bool plan_wider(Beam *beam) {
    const double width = beam->pass.widest;
    const double left = passes_left(beam);
    if (!can_widen(beam) || left < LEAST_GROWTH) {
        return false;
    }
    if (!has_route(beam)) {
        beam->pass = following(beam, width * MIN(MAX(left / 2, LEAST_GROWTH), RETRY_GROWTH));
        return true;
    }
    const Route *route = &beam->result->route;
    beam->pass = following(beam, left > PACED_WITHIN ? width * GROWTH : SEARCH_WIDTH_LIMIT);
    beam->pass.horizon = route->frames + route->coast;
    beam->pass.frame_limit = beam->pass.horizon - (beam->problem->evaluator.has_goal ? 1 : 0);
    return true;
}

static bool plan_coasting(Beam *beam) {
    const uint32_t goal_at = beam->result->route.frames + beam->result->route.coast;
    const bool exact = beam->result->shortest;
    beam->pass = following(beam, widest(beam));
    BeamPass *pass = &beam->pass;
    pass->coasts = true;
    pass->frame_limit = beam->result->route.frames;
    pass->horizon = pass->frame_limit;
    pass->coast_from = goal_at - MIN(beam->problem->coast, goal_at);
    pass->follow_until = exact ? 0 : pass->coast_from - MIN(RUN_UP_FRAMES, pass->coast_from);
    pass->dropped = !exact;
    beam->result->shortest = false;
    return true;
}

bool plan_next(Beam *beam, SearchEnd end) {
    if (end == SEARCH_INTERRUPTED || beam->pass.coasts) {
        return false;
    }
    return (end != SEARCH_OUT_OF_TIME && plan_wider(beam)) ||
           (beam->problem->coast > 0 && has_route(beam) && plan_coasting(beam));
}
