#include "search/moves/planner.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"

// Small grids are swept from several places at once, so that all threads and lanes have work.
static size_t shot_capacity(const MovePlayer *player) {
    const MoveSpec *move = player->move;
    const size_t needed =
        MAX(shot_grid_size(&move->parameters, GRID_MAIN), MAX(move->population, PLANNER_SLICE));
    return MAX(needed, 4 * sweeper_capacity(&player->sweeper));
}

uint64_t planner_footprint(const MovePlayer *player) {
    const uint64_t states = (uint64_t)player->move->lookahead * PLANNER_SLICE;
    return shot_capacity(player) * (sizeof(SweepShot) + sizeof(MoveOutcome)) + states * player->state_size;
}

bool planner_open(ShotPlanner *planner, MovePlayer *player, uint32_t room, size_t shots, Error *error) {
    planner->player = player;
    planner->log.parameters = &player->move->parameters;
    planner->capacity = MAX(shots, shot_capacity(player));
    planner->shots = memory_new(planner->capacity, sizeof(SweepShot), error);
    planner->outcomes = memory_new(planner->capacity, sizeof(MoveOutcome), error);
    planner->found.plans = memory_new(room, sizeof(ShotPlan), error);
    planner->recalled = memory_new(2, player->state_size, error);
    return planner->shots && planner->outcomes && planner->found.plans && planner->recalled;
}

void planner_close(ShotPlanner *planner) {
    move_log_close(&planner->log);
    journal_close(&planner->journal);
    free(planner->shots);
    free(planner->outcomes);
    free(planner->found.plans);
    free(planner->recalled);
}

bool planner_play(ShotPlanner *planner, size_t count, uint8_t *end_states) {
    const MoveSteps *steps = &planner->player->move->steps;
    ShotSweep sweep = {steps->items,   steps->count, SWEEP_STOPS_AT_BLUNDERS,
                       planner->shots, count,        .outcomes = planner->outcomes};
    sweep.end_states = end_states;
    planner->stopped = !sweeper_run(&planner->player->sweeper, &sweep, &planner->watch);
    for (size_t i = 0; !planner->stopped && i < count; i++) {
        planner->effort.shots++;
        planner->effort.frames += planner->outcomes[i].frames;
        planner->failures.by_end[planner->outcomes[i].end]++;
        if (planner->outcomes[i].end == MOVE_OVER_LIMIT) {
            planner->failures.over_limit = planner->outcomes[i];
        }
    }
    return !planner->stopped;
}

ShotPlan planner_empty_plan(const MovePosition *position) {
    return (ShotPlan){
        .contends = position->may_idle, .stage = position->start.stage, .totals = position->route.totals};
}

ShotPlan planner_consider(ShotPlanner *planner, const PartialPlan *partial, Shot shot,
                          const MoveOutcome *outcome, ShotRanking *ranking) {
    const ShotPlan plan = plan_extend(&partial->plan, shot, outcome, partial->position->offset);
    move_log_offer(&planner->log, &plan, (int64_t)plan.totals.gain - partial->position->route.totals.gain);
    ranking_offer(ranking, &plan);
    return plan;
}

uint64_t planner_question(const PartialPlan *partial, uint64_t topic) {
    const MovePosition *position = partial->position;
    const uint64_t facts[] = {position->route.identity, (uint64_t)position->offset.frames,
                              position->ranking.room, partial->start.allowed,
                              XXH3_64bits(&partial->plan, sizeof partial->plan)};
    return XXH3_64bits_withSeed(facts, sizeof facts, topic);
}

static void offer_found(const ShotPlanner *planner, MovePosition *position) {
    for (uint32_t i = 0; i < planner->found.count; i++) {
        ranking_offer(&position->ranking, &planner->found.plans[i]);
    }
}

// Plays the shots that a plan adds to a partial one. The key of an exit is left out of the comparison, since
// it changes with the machine's rows.
static bool plays_as_stored(ShotPlanner *planner, PartialPlan partial, const ShotPlan *stored) {
    const MovePlayer *player = planner->player;
    const MoveOutcome *outcome = planner->outcomes;
    while (partial.plan.count < stored->count) {
        const Shot shot = stored->shots[partial.plan.count];
        uint8_t *state = planner->recalled + (size_t)(partial.plan.count % 2) * player->state_size;
        planner->shots[0] = (SweepShot){&partial.start, shot};
        if (!planner_play(planner, 1, state) || !outcome_succeeded(outcome)) {
            return false;
        }
        partial.plan = plan_extend(&partial.plan, shot, outcome, partial.position->offset);
        partial.start = start_after(&partial.start, outcome, state);
    }
    const ShotPlan *played = &partial.plan;
    return played->end == stored->end && played->stage == stored->stage &&
           played->totals.frames == stored->totals.frames && played->totals.gain == stored->totals.gain;
}

// A finishing plan joins the route as it is stored, so each is played. Of the others the best is a sample:
// those that are chosen get played anyway.
bool planner_recall(ShotPlanner *planner, const PartialPlan *partial, uint64_t topic) {
    ShotRanking *found = &planner->found;
    *found = (ShotRanking){found->plans, 0, partial->position->ranking.room};
    if (!journal_peek(&planner->journal, planner_question(partial, topic), found)) {
        return false;
    }
    for (uint32_t i = 0; i < found->count; i++) {
        const ShotPlan *plan = &found->plans[i];
        if ((i == 0 || plan->end != PLAN_GOES_ON) && !plays_as_stored(planner, *partial, plan)) {
            if (!planner->stopped) {
                journal_reject(&planner->journal);
            }
            return false;
        }
    }
    journal_accept(&planner->journal);
    offer_found(planner, partial->position);
    return true;
}

static bool rank_outcomes(ShotPlanner *planner, const PartialPlan *partial, size_t first, size_t count,
                          Error *error) {
    ShotRanking *found = &planner->found;
    found->count = 0;
    found->room = partial->position->ranking.room;
    for (size_t i = first; i < first + count; i++) {
        if (outcome_succeeded(&planner->outcomes[i])) {
            planner_consider(planner, partial, planner->shots[i].shot, &planner->outcomes[i], found);
        }
    }
    offer_found(planner, partial->position);
    return journal_add(&planner->journal, planner_question(partial, 0), found, error);
}

// Tries every shot of the main grid from each partial plan.
static bool sweep_partials(ShotPlanner *planner, const PartialPlan *partials, size_t count, Error *error) {
    const ShotParameters *parameters = &planner->player->move->parameters;
    const uint32_t grid = shot_grid_size(parameters, GRID_MAIN);
    size_t done = 0;
    while (done < count && planner_recall(planner, &partials[done], 0)) {
        done++;
    }
    while (done < count) {
        const size_t together = MIN(count - done, planner->capacity / grid);
        for (size_t i = 0; i < together * grid; i++) {
            planner->shots[i] = (SweepShot){&partials[done + i / grid].start,
                                            shot_of_grid(parameters, GRID_MAIN, (uint32_t)(i % grid))};
        }
        if (!planner_play(planner, together * grid, NULL)) {
            return false;
        }
        for (size_t i = 0; i < together; i++) {
            if (!rank_outcomes(planner, &partials[done++], i * grid, grid, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool explore_partials(ShotPlanner *planner, const PartialPlan *partials, size_t count, Error *error);

// Plays a slice of the pre-shots. One that gains stands alone; the others are followed up.
static bool explore_slice(ShotPlanner *planner, const PartialPlan *partial, uint32_t first, uint32_t count,
                          uint8_t *states, Error *error) {
    for (uint32_t i = 0; i < count; i++) {
        planner->shots[i] = (SweepShot){
            &partial->start, shot_of_grid(&planner->player->move->parameters, GRID_PRE, first + i)};
    }
    if (!planner_play(planner, count, states)) {
        return false;
    }
    PartialPlan further[PLANNER_SLICE];
    size_t further_count = 0;
    for (size_t i = 0; i < count; i++) {
        const MoveOutcome *outcome = &planner->outcomes[i];
        if (!outcome_succeeded(outcome)) {
            continue;
        }
        const ShotPlan plan =
            planner_consider(planner, partial, planner->shots[i].shot, outcome, &partial->position->ranking);
        if (!plan.gains) {
            const MoveStart start =
                start_after(&partial->start, outcome, states + i * planner->player->state_size);
            further[further_count++] = (PartialPlan){partial->position, plan, start};
        }
    }
    return further_count == 0 || explore_partials(planner, further, further_count, error);
}

// The partial plans are equally long.
static bool explore_partials(ShotPlanner *planner, const PartialPlan *partials, size_t count, Error *error) {
    const MoveSpec *move = planner->player->move;
    if (!sweep_partials(planner, partials, count, error)) {
        return false;
    }
    if (partials->plan.count + 1U == planner->lookahead) {
        return true;
    }
    const uint32_t grid = shot_grid_size(&move->parameters, GRID_PRE);
    uint8_t *states = memory_new(PLANNER_SLICE, planner->player->state_size, error);
    bool ok = states != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        for (uint32_t first = 0; ok && first < grid; first += PLANNER_SLICE) {
            ok = explore_slice(planner, &partials[i], first, MIN(PLANNER_SLICE, grid - first), states, error);
        }
    }
    free(states);
    return ok;
}

bool planner_explore(ShotPlanner *planner, MovePosition *positions, size_t count, uint32_t lookahead,
                     Error *error) {
    planner->lookahead = lookahead;
    PartialPlan *partials = memory_new(count, sizeof *partials, error);
    for (size_t i = 0; partials && i < count; i++) {
        partials[i] = planner_begin_plan(&positions[i]);
    }
    const bool ok = partials && explore_partials(planner, partials, count, error);
    free(partials);
    return ok;
}
