#include "search/moves/rounds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/moves/genetic.h"
#include "search/seen.h"

enum {
    CHILDREN = 16, // of one position, so that no position takes over a wide beam
    PATIENCE = 32, // moves since the last gain that did not raise the prospects either
    STUCK = 8,     // what one counts for if no later shot of its plan helps
    SPARES = 2,    // times the width are played, since some will prove to be duplicates
};

typedef struct {
    MovePosition *positions;
    uint8_t *states;
    uint32_t count;
} PositionBeam;

typedef struct {
    ShotPlan plan;
    const MovePosition *parent;
} BeamCandidate;

typedef struct {
    MoveRounds *rounds;
    ShotPlanner *planner;
    MoveTotals pace; // what the level took and gained in the pass before
    PositionBeam beam;
    PositionBeam next;
    ShotPlan *ranked; // for all positions
    BeamCandidate *candidates;
} RoundsPass;

// With levels, half of a beam's ranking is for exits.
static uint32_t ranking_room(const MoveSpec *move, uint32_t width) {
    const uint32_t room =
        move->profile->level && width > 1 ? 2 * MIN(width, EXIT_LIMIT) : MIN(width, CHILDREN);
    return MAX(room, move->generations ? move->population : 1);
}

bool rounds_open_planner(ShotPlanner *planner, MovePlayer *player, uint32_t width, Error *error) {
    return planner_open(planner, player, ranking_room(player->move, width), SPARES * (size_t)width, error);
}

uint64_t rounds_position_footprint(const MovePlayer *player) {
    const uint64_t states = SPARES + (player->move->profile->level != NULL);
    return 2 * (states * player->state_size + sizeof(MovePosition)) +
           ranking_room(player->move, UINT32_MAX) * sizeof(ShotPlan) + CHILDREN * sizeof(BeamCandidate) +
           sizeof(PartialPlan) + SPARES * (sizeof(SweepShot) + sizeof(MoveOutcome));
}

// The frames that play from `totals` may take and still be of use.
static uint32_t frames_allowed(const MoveRounds *rounds, MoveTotals totals) {
    const LevelExits *exits = &rounds->exits;
    uint64_t most = rounds->best.reaches_goal ? rounds->best.totals.frames - 1 : rounds->allowed;
    if (exits->count >= MIN(rounds->width, EXIT_LIMIT)) {
        most = MIN(most, exits->routes[exits->count - 1].totals.frames - 1);
    } else if (exits->count > 0) {
        const uint64_t best = exits->routes->totals.frames;
        most = MIN(most, best + rounds->slack * (best - MIN(best, rounds->entries->routes->totals.frames)));
    }
    return (uint32_t)(most - MIN(most, totals.frames));
}

// A greedy choice goes by the round's own score. Positions in a beam are compared on all their play in the
// level, with the greedy route's added, so that from the first round on a gain is worth the frames that it
// usually takes. That lets a shot that only prepares the next one compete with those that gain.
static MovePosition new_position(const RoundsPass *pass, MoveStart start, const ShotRoute *route,
                                 uint32_t idle) {
    const MoveTotals entry = pass->rounds->entries->routes->totals;
    start.allowed = frames_allowed(pass->rounds, route->totals);
    MovePosition position = {.start = start,
                             .route = *route,
                             .offset = {-(int64_t)route->totals.frames, -(int64_t)route->totals.gain},
                             .idle = idle};
    if (pass->rounds->width > 1) {
        position.offset =
            (ScoreOffset){(int64_t)pass->pace.frames - entry.frames, (int64_t)pass->pace.gain - entry.gain};
        position.may_idle = idle == 0 && pass->pace.gain > 0;
    }
    return position;
}

// Whether there are plans, but none gains or improves the prospects.
static bool is_stuck(const PositionBeam *beam) {
    bool any = false;
    for (const MovePosition *at = beam->positions; at < beam->positions + beam->count; at++) {
        for (uint32_t i = 0; i < at->ranking.count; i++) {
            if (at->ranking.plans[i].gains || at->ranking.plans[i].prospects > at->prospects) {
                return false;
            }
            any = true;
        }
    }
    return any;
}

// Near the frame limit nothing gains either, and looking further would be wasted.
static bool has_time_for_two(const RoundsPass *pass) {
    const uint64_t usual = pass->pace.gain > 0 ? pass->pace.frames / (uint32_t)pass->pace.gain : 0;
    return pass->beam.positions->start.allowed >= 2 * usual;
}

static bool rank_plans(RoundsPass *pass, Error *error) {
    MoveRounds *rounds = pass->rounds;
    ShotPlanner *planner = pass->planner;
    const MoveSpec *move = planner->player->move;
    const PositionBeam *beam = &pass->beam;
    const uint32_t room = ranking_room(move, rounds->width);
    rounds->positions = beam->count;
    planner->failures = (SweepFailures){0};
    move_log_begin_round(&planner->log, ++rounds->round, beam->count, beam->positions->route.totals);
    for (uint32_t i = 0; i < beam->count; i++) {
        MovePosition *position = &beam->positions[i];
        position->ranking = (ShotRanking){pass->ranked + (size_t)i * room, 0, room};
        if (position->rest.count > 0) {
            ranking_offer(&position->ranking, &position->rest);
        }
    }
    bool ok = planner_explore(planner, beam->positions, beam->count, move->lookahead, error);
    for (uint32_t i = 0; ok && i < beam->count; i++) {
        ok = genetic_refine(planner, &beam->positions[i], error);
    }
    if (ok && move->lookahead < LOOKAHEAD_LIMIT && rounds->exits.count == 0 && is_stuck(beam) &&
        has_time_for_two(pass)) {
        move_log_note(&planner->log, "  No shot helps: looking one move further");
        ok = planner_explore(planner, beam->positions, 1, move->lookahead + 1, error);
    }
    return ok;
}

static void offer_route(MoveRounds *rounds, const ShotRoute *route) {
    rounds->furthest = shot_route_beats(route, &rounds->furthest) ? *route : rounds->furthest;
    rounds->best = shot_route_beats(route, &rounds->best) ? *route : rounds->best;
}

// What was gained in a level counts for nothing in the next, so all exits go on with the same gain.
static void offer_exit(LevelExits *exits, uint32_t room, ShotRoute route) {
    route.totals.gain = exits->count > 0 ? exits->routes->totals.gain : route.totals.gain;
    uint32_t place = 0;
    while (place < MIN(exits->count, room - 1) && exits->routes[place].exit_key != route.exit_key) {
        place++;
    }
    if (place == exits->count || shot_route_beats(&route, &exits->routes[place])) {
        exits->count += place == exits->count;
        for (; place > 0 && shot_route_beats(&route, &exits->routes[place - 1]); place--) {
            exits->routes[place] = exits->routes[place - 1];
        }
        exits->routes[place] = route;
    }
}

// Takes the plans that reach the goal or end the level.
static bool take_finishes(RoundsPass *pass, Error *error) {
    MoveRounds *rounds = pass->rounds;
    for (const MovePosition *at = pass->beam.positions; at < pass->beam.positions + pass->beam.count; at++) {
        for (const ShotPlan *plan = at->ranking.plans; plan < at->ranking.plans + at->ranking.count; plan++) {
            ShotRoute route = at->route;
            if (plan->end == PLAN_GOES_ON) {
                continue;
            }
            if (!shot_route_extend(&rounds->tree, &route, plan, error)) {
                return false;
            }
            if (!route.reaches_goal) {
                offer_exit(&rounds->exits, MIN(rounds->width, EXIT_LIMIT), route);
                route = rounds->exits.routes[0];
            } else if (shot_route_beats(&route, &rounds->best)) {
                move_log_note(&pass->planner->log, "  Route: %u frames", route.totals.frames);
            }
            offer_route(rounds, &route);
        }
    }
    return true;
}

static int compare_candidates(const void *first, const void *second) {
    const BeamCandidate *a = first;
    const BeamCandidate *b = second;
    const int order = plan_compare(&a->plan, &b->plan);
    return order ? order : (a->parent > b->parent) - (a->parent < b->parent);
}

static bool has_first_shot(const BeamCandidate *candidates, size_t count, Shot shot) {
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].plan.shots[0] == shot) {
            return true;
        }
    }
    return false;
}

// Each is a first shot, and the best plan that begins with it. Returns how many are worth playing.
static size_t list_candidates(RoundsPass *pass) {
    const uint32_t width = pass->rounds->width;
    size_t count = 0;
    for (const MovePosition *at = pass->beam.positions; at < pass->beam.positions + pass->beam.count; at++) {
        const size_t first = count;
        for (uint32_t i = 0; i < at->ranking.count && count - first < CHILDREN; i++) {
            const ShotPlan *plan = &at->ranking.plans[i];
            if (plan->end == PLAN_GOES_ON && frames_allowed(pass->rounds, plan->totals) > 0 &&
                !has_first_shot(pass->candidates + first, count - first, plan->shots[0])) {
                pass->candidates[count++] = (BeamCandidate){*plan, at};
            }
        }
    }
    qsort(pass->candidates, count, sizeof(BeamCandidate), compare_candidates);
    size_t kept = 0;
    size_t idle = 0;
    for (size_t i = 0; i < count && kept < SPARES * (size_t)width; i++) {
        const ShotPlan *plan = &pass->candidates[i].plan;
        if (plan->gains || !plan->contends || idle++ < width / 2) {
            pass->candidates[kept++] = pass->candidates[i];
        }
    }
    return kept;
}

// `played` is the first shot of `plan`.
static uint32_t idleness(const MovePosition *before, const ShotPlan *played, const ShotPlan *plan) {
    if (played->gains && played->frames > 0) {
        return 0;
    }
    if (played->prospects > before->prospects) {
        return MAX(before->idle, 1);
    }
    return before->idle + (plan->gains || plan->prospects > before->prospects ? 1 : STUCK);
}

// Adds the position that a candidate's first shot leads to, unless it has been idle for too long.
static bool add_position(RoundsPass *pass, const BeamCandidate *candidate, const MoveOutcome *outcome,
                         const uint8_t *state, Error *error) {
    MoveRounds *rounds = pass->rounds;
    const MovePosition *parent = candidate->parent;
    const ShotPlan empty = planner_empty_plan(parent);
    const ShotPlan played = plan_extend(&empty, candidate->plan.shots[0], outcome, parent->offset);
    const uint32_t idle = idleness(parent, &played, &candidate->plan);
    ShotRoute route = parent->route;
    if (idle >= PATIENCE) {
        rounds->end = SEARCH_STALLED;
        return true;
    }
    if (!shot_route_extend(&rounds->tree, &route, &played, error)) {
        return false;
    }
    MovePosition *position = &pass->next.positions[pass->next.count++];
    *position = new_position(pass, start_after(&parent->start, outcome, state), &route, idle);
    position->prospects = played.prospects;
    position->rest = plan_rest(&candidate->plan, played.frames, position->offset);
    if (pass->next.count == 1) {
        rounds->leader = route;
        offer_route(rounds, &route);
    }
    return true;
}

// Plays the best first shots, and makes a beam of the different positions that they lead to.
static bool advance_beam(RoundsPass *pass, Error *error) {
    ShotPlanner *planner = pass->planner;
    const uint64_t *ends = planner->failures.by_end;
    const size_t count = list_candidates(pass);
    pass->rounds->end =
        count > 0 || ends[MOVE_NOT_ALLOWED] + ends[MOVE_ENDED] > 0 ? SEARCH_OUT_OF_FRAMES : SEARCH_ALL_FAILED;
    for (size_t i = 0; i < count; i++) {
        planner->shots[i] =
            (SweepShot){&pass->candidates[i].parent->start, pass->candidates[i].plan.shots[0]};
    }
    bool ok = planner_play(planner, count, pass->next.states);
    // Exits take up most of their places in the beam, since few of the other positions still lead to better
    // ones.
    const uint32_t room = pass->rounds->width - MIN(pass->rounds->exits.count, pass->rounds->width) * 3 / 4;
    Seen seen = {0};
    pass->next.count = 0;
    for (size_t i = 0; ok && i < count && pass->next.count < room; i++) {
        const MoveOutcome *outcome = &planner->outcomes[i];
        ok = outcome->end != MOVE_ENDED || seen_has(&seen, outcome->key) ||
             (seen_add(&seen, outcome->key, error) &&
              add_position(pass, &pass->candidates[i], outcome,
                           pass->next.states + i * planner->player->state_size, error));
    }
    seen_clear(&seen);
    const PositionBeam played = pass->beam;
    pass->beam = pass->next;
    pass->next = played;
    return ok;
}

static PositionBeam new_beam(uint32_t width, uint32_t state_size, Error *error) {
    return (PositionBeam){.positions = memory_new(width, sizeof(MovePosition), error),
                          .states = memory_new(SPARES * (size_t)width, state_size, error)};
}

bool rounds_play(MoveRounds *rounds, uint32_t width, Error *error) {
    const MovePlayer *player = rounds->planner->player;
    const ShotRoute *entries = rounds->entries->routes;
    const MoveTotals reached = rounds->furthest.totals;
    RoundsPass pass = {.rounds = rounds,
                       .planner = rounds->planner,
                       .pace = {reached.frames - entries->totals.frames,
                                (int32_t)MIN((int64_t)reached.gain - entries->totals.gain, INT32_MAX)},
                       .beam = new_beam(width, player->state_size, error),
                       .next = new_beam(width, player->state_size, error),
                       .ranked =
                           memory_new(width, ranking_room(player->move, width) * sizeof(ShotPlan), error),
                       .candidates = memory_new(width, CHILDREN * sizeof(BeamCandidate), error)};
    bool ok = pass.beam.positions && pass.beam.states && pass.next.positions && pass.next.states &&
              pass.ranked && pass.candidates;
    rounds->width = width;
    rounds->round = 0;
    rounds->leader = *entries;
    for (uint32_t i = 0; ok && i < MIN(width, rounds->entries->count); i++) {
        pass.beam.positions[pass.beam.count++] = new_position(&pass, rounds->starts[i], &entries[i], 0);
    }
    while (ok && pass.beam.count > 0) {
        rounds->before_round(rounds->context);
        // A finish that was found before the planner stopped still counts.
        ok = rank_plans(&pass, error);
        ok = take_finishes(&pass, error) && ok && advance_beam(&pass, error);
    }
    free(pass.beam.positions);
    free(pass.beam.states);
    free(pass.next.positions);
    free(pass.next.states);
    free(pass.ranked);
    free(pass.candidates);
    return ok;
}
