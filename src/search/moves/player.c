#include "search/moves/player.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/moves/measure.h"

void player_explain_limit(const MoveSpec *move, const MoveSteps *steps, const MoveOutcome *outcome,
                          Error *error) {
    const MoveStep *step = &steps->items[outcome->step];
    const bool whole = outcome->frames >= move->limit;
    error_set(error, "this step had not ended at %s limit of %u frames; check the step, or raise 'limit'",
              whole ? "the move's" : "its", whole ? move->limit : step->limit);
    script_locate(step->source, error);
}

ShotSweep player_sweep(const MovePlayer *player) {
    return (ShotSweep){.steps = player->move->steps.items,
                       .step_count = player->move->steps.count,
                       .rules = RULES_ALL,
                       .origin = player->task->start};
}

// `sweep` says how many of `steps` to play, under which rules, and where the inputs go. `end` may be the
// start's own state.
static bool play_alone(MovePlayer *player, const MoveSteps *steps, ShotSweep sweep, Shot shot,
                       MoveStart *start, uint8_t *end, Error *error) {
    const SweepShot trial = {start, shot};
    MoveOutcome outcome = {0};
    sweep.steps = steps->items;
    sweep.origin = player->task->start;
    sweep.trials = &trial;
    sweep.count = 1;
    sweep.outcomes = &outcome;
    sweep.end_states = end;
    sweeper_run(player->sweeper, &sweep, NULL);
    if (outcome.end == MOVE_BLUNDERED) {
        return SCRIPT_FAIL(steps->items[outcome.step].source, error, "the game crashed in this step");
    }
    if (!outcome_succeeded(&outcome)) {
        player_explain_limit(player->move, steps, &outcome, error);
        return false;
    }
    *start = start_after(start, &outcome, end);
    return !sweep.inputs || buffer_ok(sweep.inputs, error);
}

bool player_play(MovePlayer *player, Shot shot, bool last, MoveStart *start, Buffer *inputs, Error *error) {
    ShotSweep sweep = player_sweep(player);
    sweep.rules = last ? RULE_STAGES | RULE_GOAL : RULE_STAGES;
    sweep.inputs = inputs;
    return play_alone(player, &player->move->steps, sweep, shot, start, player->state, error);
}

// Costs are measured where the first shot of all comes to their step, so that they are the same in every run.
static bool measure_steps(MovePlayer *player, MoveSteps *steps, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < steps->count; i++) {
        MoveStep *step = &steps->items[i];
        for (size_t j = 0; ok && step->kind == STEP_STEER && j < step->dial_count; j++) {
            MoveStart start = player->start;
            ok =
                step->dials[j].costs.unit != 0 ||
                (play_alone(player, steps, (ShotSweep){.step_count = i}, 0, &start, player->state, error) &&
                 measure_costs(sweeper_machine(player->sweeper), &start, step->hold, &step->dials[j], error));
        }
    }
    return ok;
}

// While a game starts up, its memory can look like any goal.
static bool play_opening(MovePlayer *player, SearchTask *task, Error *error) {
    MoveSteps *opening = &player->move->opening;
    const ShotSweep sweep = {.step_count = opening->count, .inputs = &player->opening};
    if (!measure_steps(player, opening, error) ||
        !play_alone(player, opening, sweep, 0, &player->start, task->start, error)) {
        return false;
    }
    task->rules.opening = (uint32_t)(player->opening.size / sizeof(Input));
    return true;
}

bool player_open(MovePlayer *player, SearchTask *task, const SearchOptions *options, Error *error) {
    const Movie *movie = &task->game->movie;
    *player = (MovePlayer){.task = task,
                           .move = move_load(task->profile, task->machine, error),
                           .state_size = task->machine->batch.size,
                           .start = {.state = task->start,
                                     .frame = (uint32_t)movie->frames,
                                     .allowed = UINT32_MAX,
                                     .previous = movie->frames ? movie->inputs[movie->frames - 1] : 0}};
    player->sweeper = player->move ? sweeper_open(player->move, &task->game->spec, options, error) : NULL;
    player->state = player->sweeper ? memory_new(1, player->state_size, error) : NULL;
    return player->state && play_opening(player, task, error) &&
           measure_steps(player, &player->move->steps, error);
}

void player_close(MovePlayer *player) {
    sweeper_close(player->sweeper);
    move_free(player->move);
    buffer_free(&player->opening);
    free(player->state);
}
