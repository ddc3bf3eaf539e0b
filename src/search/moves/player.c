#include "search/moves/player.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/moves/measure.h"
#include "search/strategies.h"

void player_explain_limit(const MoveSpec *move, const MoveSteps *steps, const MoveOutcome *outcome,
                          Error *error) {
    const MoveStep *step = &steps->items[outcome->step];
    const bool whole = outcome->frames >= move->limit;
    error_set(error, "this step had not ended at %s limit of %u frames; check the step, or raise 'limit'",
              whole ? "the move's" : "its", whole ? move->limit : step->limit);
    script_locate(step->source, error);
}

// Plays the first `count` steps.
static bool play_steps(MovePlayer *player, ShotReplay *replay, const MoveSteps *steps, size_t count,
                       SweepRules rules, Shot shot, Error *error) {
    MoveOutcome outcome = {0};
    const ShotSweep sweep = {
        steps->items, count,         rules,         &(SweepShot){&replay->start, shot}, 1,
        &outcome,     replay->state, replay->inputs};
    sweeper_run(&player->sweeper, &sweep, NULL);
    if (outcome.end == MOVE_BLUNDERED) {
        return SCRIPT_FAIL(steps->items[outcome.step].source, error, "the game crashed in this step");
    }
    if (!outcome_succeeded(&outcome)) {
        player_explain_limit(player->move, steps, &outcome, error);
        return false;
    }
    replay->start = start_after(&replay->start, &outcome, replay->state);
    replay->gain += outcome.gain;
    return !replay->inputs || buffer_ok(replay->inputs, error);
}

ShotReplay player_begin(MovePlayer *player, Buffer *inputs) {
    if (inputs) {
        buffer_append(inputs, player->opening.data, player->opening.size);
    }
    return (ShotReplay){player->start, player->state, inputs, 0};
}

bool player_play(MovePlayer *player, ShotReplay *replay, Shot shot, bool last, Error *error) {
    const MoveSteps *steps = &player->move->steps;
    return play_steps(player, replay, steps, steps->count, last ? SWEEP_STOPS_AT_GOAL : SWEEP_COUNTS_STAGES,
                      shot, error);
}

bool player_play_all(MovePlayer *player, ShotReplay *replay, const Shot *shots, size_t count, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = player_play(player, replay, shots[i], i + 1 == count, error);
    }
    return ok;
}

// Costs are measured where the first shot of all comes to their step, so that they are the same in every run.
static bool measure_steps(MovePlayer *player, MoveSteps *steps, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < steps->count; i++) {
        MoveStep *step = &steps->items[i];
        for (size_t j = 0; ok && step->kind == STEP_STEER && j < step->value_count; j++) {
            ShotReplay replay = player_begin(player, NULL);
            ok = step->values[j].costs.unit != 0 ||
                 (play_steps(player, &replay, steps, i, SWEEP_TESTS_NOTHING, 0, error) &&
                  measure_costs(player->sweeper.pool->workers->machine, &replay.start, step->hold,
                                &step->values[j], error));
        }
    }
    return ok;
}

// While a game starts up, its memory can look like any goal.
static bool play_opening(MovePlayer *player, SearchTask *task, Error *error) {
    MoveSteps *opening = &player->move->opening;
    ShotReplay replay = {player->start, player->origin, &player->opening, 0};
    if (!measure_steps(player, opening, error) ||
        !play_steps(player, &replay, opening, opening->count, SWEEP_TESTS_NOTHING, 0, error)) {
        return false;
    }
    player->start = replay.start;
    task->rules.start = player->origin;
    task->rules.opening = (uint32_t)(player->opening.size / sizeof(Input));
    return true;
}

bool player_open(MovePlayer *player, SearchTask *task, const SearchOptions *options, Error *error) {
    const Movie *movie = &task->game->movie;
    const uint32_t size = task->machine->batch.size;
    *player = (MovePlayer){.task = task,
                           .move = move_load(task->profile, task->machine, error),
                           .state_size = size,
                           .origin = memory_new(1, size, error),
                           .state = memory_new(1, size, error),
                           .start = {.state = task->start,
                                     .frame = (uint32_t)movie->frames,
                                     .allowed = UINT32_MAX,
                                     .previous = movie->frames ? movie->inputs[movie->frames - 1] : 0}};
    return player->move && player->origin && player->state &&
           sweeper_open(&player->sweeper, player->move, task, player->origin, search_budget(options),
                        error) &&
           play_opening(player, task, error) && measure_steps(player, &player->move->steps, error);
}

void player_close(MovePlayer *player) {
    sweeper_close(&player->sweeper);
    move_free(player->move);
    buffer_free(&player->opening);
    free(player->origin);
    free(player->state);
}
