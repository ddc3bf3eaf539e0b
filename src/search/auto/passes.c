// Shortens a route, pass by pass. Each pass is a beam that is scored by the distance map and adds to it. The
// width doubles when a round of passes gains little.
#include <stdlib.h>

#include "base/memory.h"
#include "search/auto/novelty_guide.h"
#include "search/auto/order.h"
#include "search/auto/solver.h"

enum {
    GOOD_GAIN = 100,     // a round that takes off one frame in this many is run again at the same width
    QUICK_WIDTH = 64,    // the widest of EFFORT_QUICK
    FAIR_WIDTH = 2048,   // below this, a pass that gains nothing says little
    USUAL_DOUBLINGS = 3, // without a gain, after which the passes end
    TIMED_DOUBLINGS = 6,
    LEAST_GUIDE_WIDTH = 256, // of a pass by novelty or by the user's score
    AREA_SHIFT = 5,          // from the map's cells
    REST_GROWTH = 8,         // of the width, before such a guide that fell behind is tried again
    ORDER_TRIES = 8,
    BLIND_TRIES = 2,
    TRIAL_NARROWING = 8,
    NEAR_BEST = 16,  // within one frame in this many
    TRIAL_SLACK = 8, // a pass without the best route may run longer than it by one frame in this many
};

static const GuideStyle styles[] = {
    {.caution = 2, .smoothing = 2, .grain = 1},
    {.caution = 2, .smoothing = 0, .grain = 16},
    {.caution = 3, .smoothing = 2, .grain = 8},
};

typedef struct {
    const SearchProblem *problem;
    const uint8_t *order;
    uint32_t width;
    uint32_t max_frames;
    uint32_t coast;
    bool keeps_best; // the best route stays in the beam
    GuideMode mode;
    bool by_areas; // in a pass by count
    double deadline;
} PassRequest;

static uint32_t widest(const Solver *solver) {
    const SearchOptions *options = solver->run->options;
    return solver->problem->width > 0 ? solver->problem->width
           : options->seconds > 0
               ? SEARCH_WIDTH_LIMIT
               : (uint32_t)MAX(auto_scale_steps(solver->run, search_default_width(options)), 1);
}

typedef struct {
    Solver *solver;
    Evaluator by_map;
    NoveltyGuide novelty; // it wraps `by_map` in a pass by count
} PassGuides;

static bool collect_news(void *context, uint32_t depth, Error *error) {
    PassGuides *guides = context;
    MapGuide *guide = &guides->solver->guide;
    const SearchOptions *options = guides->solver->run->options;
    return map_guide_collect(guide, options->pool->workers, options->pool->count, options->cluster, error) &&
           (guide->mode != GUIDE_BY_COUNT ||
            novelty_guide_collect(&guides->novelty, options->pool, options->cluster, depth, error));
}

static bool open_guides(PassGuides *guides, PassRequest request, Evaluator *evaluator, Error *error) {
    Solver *solver = guides->solver;
    const Subgoals *subgoals = &solver->subgoals;
    const NoveltyStyle style = {.shifts = {solver->guide.shifts[0], solver->guide.shifts[1]},
                                .area_shift = request.by_areas ? AREA_SHIFT : 0};
    *evaluator = guides->by_map =
        map_guide_evaluator(&solver->guide, &request.problem->evaluator, request.mode);
    switch (request.mode) {
    case GUIDE_BY_HINT:
        return true;
    case GUIDE_BY_COUNT:
        *evaluator =
            novelty_guide_open(&guides->novelty, &guides->by_map, style, auto_map_memory(solver->run));
        return true;
    default:
        return distance_map_measure(&solver->map, subgoals, request.order, error);
    }
}

// The caller frees the outcome's route either way.
static bool run_pass(Solver *solver, PassRequest request, BeamOutcome *outcome, Error *error) {
    *outcome = (BeamOutcome){.end = SEARCH_STALLED};
    if (auto_is_past(solver->run, request.deadline)) {
        return true;
    }
    SearchProblem problem = *request.problem;
    PassGuides guides = {.solver = solver};
    solver->guide.style = styles[solver->plan.rounds % COUNT_OF(styles)];
    problem.strategy = SEARCH_BEAM;
    problem.roles = solver->roles;
    problem.width = request.width;
    problem.max_frames =
        MIN(request.max_frames, problem.max_frames > 0 ? problem.max_frames : SEARCH_FRAME_LIMIT);
    problem.coast = request.coast;
    problem.reference = request.keeps_best ? solver->best.inputs : NULL;
    problem.reference_frames = request.keeps_best ? solver->best.frames : 0;
    solver->run->progress.pass = ++solver->run->result->passes;
    const BeamLimits limits = {
        .deadline = request.deadline, .between_frames = collect_news, .context = &guides};
    const bool ran = open_guides(&guides, request, &problem.evaluator, error) &&
                     auto_run_beam(solver->run, &problem, limits, outcome, error);
    novelty_guide_close(&guides.novelty);
    return ran;
}

typedef struct {
    uint32_t frames; // of the pass's route; UINT32_MAX if it has none
    uint32_t depth;  // at which it ended; UINT32_MAX if all its states failed
} PassScore;

static bool improve_by(Solver *solver, PassRequest request, PassScore *score, Error *error) {
    BeamOutcome outcome;
    request.problem = solver->problem;
    request.max_frames = solver->best.frames + (request.keeps_best ? 0 : solver->best.frames / TRIAL_SLACK);
    bool ran = run_pass(solver, request, &outcome, error);
    *score = (PassScore){outcome.end == SEARCH_FOUND ? outcome.route.frames : UINT32_MAX,
                         outcome.end == SEARCH_ALL_FAILED ? UINT32_MAX : outcome.depth};
    solver->plan.at_limit |= outcome.narrowed;
    if (ran && score->frames <= solver->best.frames) {
        ran = solver_offer(solver, outcome.route.inputs, outcome.route.frames, error) &&
              map_guide_add_route(&solver->guide, &solver->tracer, &solver->best, solver->order, error);
    }
    free(outcome.route.inputs);
    return ran;
}

static bool is_among(uint8_t (*orders)[SUBGOAL_LIMIT], uint32_t count, const uint8_t *order,
                     uint32_t length) {
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        found |= memcmp(orders[i], order, length) == 0;
    }
    return found;
}

// The best route has had many passes, so an order that comes near it in one narrow pass gets more.
static bool try_order(Solver *solver, const uint8_t *order, uint16_t *gaps, double deadline, bool *finished,
                      Error *error) {
    PassPlan *plan = &solver->plan;
    PassRequest request = {.order = order,
                           .width = MAX(plan->width / TRIAL_NARROWING, MIN(plan->width, QUICK_WIDTH)),
                           .deadline = deadline};
    PassScore score = {0};
    for (uint32_t last = UINT32_MAX; request.width <= 2 * plan->width; request.width *= 2) {
        const uint32_t best = solver->best.frames;
        if (!improve_by(solver, request, &score, error)) {
            return false;
        }
        *finished |= score.frames != UINT32_MAX;
        if (score.frames <= best || score.frames >= last || score.frames > best + best / NEAR_BEST) {
            break;
        }
        last = score.frames;
    }
    slow_legs_note(&plan->slow_legs, &solver->subgoals, order, solver->guide.passed_at, score.depth, gaps);
    return true;
}

// It follows a pass in the best order.
static bool try_orders(Solver *solver, double deadline, Error *error) {
    const Subgoals *subgoals = &solver->subgoals;
    PassPlan *plan = &solver->plan;
    if (!order_can_vary(subgoals) || auto_is_past(solver->run, deadline)) {
        return true;
    }
    uint16_t *gaps = order_gaps(&solver->map, subgoals, solver->guide.start, error);
    uint8_t tried[ORDER_TRIES + 1][SUBGOAL_LIMIT];
    uint32_t count = 1;
    memcpy(tried[0], solver->order, subgoals->count);
    bool ran = gaps != NULL;
    if (ran) {
        slow_legs_note(&plan->slow_legs, subgoals, solver->map.order, solver->guide.passed_at,
                       solver->best.frames, gaps);
    }
    // Where no other order gets to the goal in time, the map knows too little to choose one.
    bool any_finished = false;
    for (uint32_t i = 0; ran && i < ORDER_TRIES && (any_finished || count <= BLIND_TRIES); i++) {
        uint8_t *order = memcpy(tried[count], solver->order, subgoals->count);
        const uint32_t cost = order_cost(subgoals, gaps, order);
        ran = order_improve(subgoals, gaps, i > 0 ? plan->rounds * ORDER_TRIES + i : 0, order, error);
        if (ran && !is_among(tried, count, order, subgoals->count) &&
            order_cost(subgoals, gaps, order) <= cost + cost / NEAR_BEST) {
            count++;
            ran = try_order(solver, order, gaps, deadline, &any_finished, error);
        }
    }
    free(gaps);
    return ran;
}

// Another guide gets a pass at each width for as long as it beats the map, and now and then after that.
static bool try_guide(Solver *solver, PassRequest request, uint32_t *next_width, Error *error) {
    const uint32_t least = MIN((uint32_t)auto_scale_steps(solver->run, LEAST_GUIDE_WIDTH), widest(solver));
    const uint32_t width = MAX(solver->plan.width, least);
    if (width < *next_width) {
        return true;
    }
    const uint32_t before = solver->best.frames;
    request.order = solver->order;
    request.width = width;
    PassScore score;
    const bool ran = improve_by(solver, request, &score, error);
    const uint32_t frames = score.frames;
    const uint32_t growth = frames < before                         ? 2
                            : frames <= before + before / GOOD_GAIN ? REST_GROWTH / 2
                                                                    : REST_GROWTH;
    *next_width = (uint32_t)MIN((uint64_t)width * growth, UINT32_MAX);
    return ran;
}

// Its two styles take turns at falling behind.
static bool try_novelty(Solver *solver, double deadline, Error *error) {
    PassPlan *plan = &solver->plan;
    const PassRequest request = {.mode = GUIDE_BY_COUNT,
                                 .by_areas =
                                     solver->problem->evaluator.has_pose || plan->novelty_misses % 2 == 1,
                                 .deadline = deadline};
    const uint32_t width = plan->novelty_width;
    const uint32_t frames = solver->best.frames;
    const bool ran = try_guide(solver, request, &plan->novelty_width, error);
    plan->novelty_misses += plan->novelty_width != width && solver->best.frames == frames;
    return ran;
}

bool solver_may_gain(const Solver *solver, Effort effort) {
    const PassPlan *plan = &solver->plan;
    if (solver->end != SEARCH_FOUND || solver->is_proven || plan->at_limit || plan->width > widest(solver)) {
        return false;
    }
    if (effort == EFFORT_QUICK) {
        return plan->width <= MAX(auto_scale_steps(solver->run, QUICK_WIDTH), 4);
    }
    return solver->problem->width > 0 || plan->width <= auto_scale_steps(solver->run, FAIR_WIDTH) ||
           plan->barren < (effort == EFFORT_TIMED ? TIMED_DOUBLINGS : USUAL_DOUBLINGS);
}

bool solver_run_round(Solver *solver, double deadline, Error *error) {
    PassPlan *plan = &solver->plan;
    const uint32_t before = solver->best.frames;
    const PassRequest request = {
        .order = solver->order, .width = plan->width, .keeps_best = true, .deadline = deadline};
    PassScore score;
    const Evaluator *evaluator = &solver->problem->evaluator;
    const PassRequest by_hint = {.mode = GUIDE_BY_HINT, .deadline = deadline};
    if (!try_novelty(solver, deadline, error) || !improve_by(solver, request, &score, error) ||
        (evaluator->has_score && !try_guide(solver, by_hint, &plan->hint_width, error)) ||
        !try_orders(solver, deadline, error)) {
        return false;
    }
    const uint32_t gain = before - solver->best.frames;
    plan->rounds++;
    plan->barren = gain > 0 ? 0 : plan->barren + 1;
    if ((uint64_t)gain * GOOD_GAIN < before && !auto_is_past(solver->run, deadline)) {
        // The last step up ends exactly at the limit.
        plan->width = plan->width < widest(solver) ? MIN(plan->width * 2, widest(solver)) : plan->width + 1;
        slow_legs_fade(&plan->slow_legs);
        return solver_review(solver, error);
    }
    return true;
}

bool solver_try_start(Solver *solver, const SearchProblem *other, uint32_t width, uint32_t max_frames,
                      double deadline, Route *route, Error *error) {
    const PassRequest request = {.problem = other,
                                 .order = solver->order,
                                 .width = width,
                                 .max_frames = max_frames,
                                 .deadline = deadline};
    BeamOutcome outcome;
    const bool ran = run_pass(solver, request, &outcome, error);
    *route = ran && outcome.end == SEARCH_FOUND ? outcome.route : (Route){0};
    free(route->inputs ? NULL : outcome.route.inputs);
    return ran;
}

static uint32_t last_input(const Route *route) {
    uint32_t frames = route->frames;
    while (frames > 0 && route->inputs[frames - 1] == 0) {
        frames--;
    }
    return frames;
}

bool solver_coast(Solver *solver, uint32_t coast, double deadline, Error *error) {
    const PassRequest request = {.problem = solver->problem,
                                 .order = solver->order,
                                 .width = MIN(solver->plan.width, widest(solver)),
                                 .max_frames = solver->best.frames,
                                 .coast = coast,
                                 .mode = GUIDE_WITHOUT_LEARNING,
                                 .keeps_best = true,
                                 .deadline = deadline};
    BeamOutcome outcome;
    const bool ran = run_pass(solver, request, &outcome, error);
    if (ran && outcome.end == SEARCH_FOUND && last_input(&outcome.route) < last_input(&solver->best)) {
        const Route old = solver->best;
        solver->best = outcome.route;
        outcome.route = old;
    }
    free(outcome.route.inputs);
    return ran;
}
