#include "search/moves/rollout_runner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/rules.h"

bool rollout_runner_open(RolloutRunner *runner, const MoveSpec *move, Worker *worker, const uint8_t *origin,
                         uint32_t capacity, Error *error) {
    Batch *batch = &worker->machine->batch;
    *runner = (RolloutRunner){
        .move = move,
        .worker = worker,
        .before_probe =
            memory_new(1, delta_size(&(Changes){.varying_count = batch->size}, batch->lanes), error),
        .values = {[PROFILE_SLOT_FRAME] = {.lanes = runner->frames}},
        .move_context = {.machine = worker->machine, .values = runner->values, .lane_starts = runner->starts},
        .goal_context = {.machine = worker->machine, .values = runner->values, .start = origin}};
    return runner->before_probe && rollouts_create(&runner->rollouts, batch, capacity, error);
}

void rollout_runner_close(RolloutRunner *runner) {
    rollouts_destroy(&runner->rollouts);
    free(runner->before_probe);
}

void rollout_runner_begin(RolloutRunner *runner, const ShotSweep *sweep) {
    runner->sweep = sweep;
    worker_rebase(runner->worker, sweep->shots->start->state);
    rollouts_reset(&runner->rollouts);
}

static void update_contexts(RolloutRunner *runner) {
    for (uint32_t lane = 0; lane < runner->worker->machine->batch.lanes; lane++) {
        const Rollout *rollout = runner->rollouts.live >> lane & 1 ? runner->rollouts.in_lane[lane] : NULL;
        runner->frames[lane] = rollout ? (int32_t)(rollout->start->frame + rollout->outcome.frames) - 1 : 0;
        runner->starts[lane] = rollout ? rollout->start->state : NULL;
    }
}

// Gives the rollout's outcome to its shots, and frees the lane.
static void deliver(RolloutRunner *runner, uint32_t lane) {
    const ShotSweep *sweep = runner->sweep;
    const Batch *batch = &runner->worker->machine->batch;
    const Rollout *rollout = runner->rollouts.in_lane[lane];
    for (const RolloutShot *shot = rollout->shots; shot; shot = shot->next) {
        sweep->outcomes[shot->index] = rollout->outcome;
        if (sweep->end_states && outcome_succeeded(&rollout->outcome)) {
            batch_get(batch, lane, sweep->end_states + shot->index * batch->size);
        }
    }
    rollouts_drop(&runner->rollouts, lane);
}

static void end_rollouts(RolloutRunner *runner, LaneSet lanes, MoveEnd end) {
    FOR_EACH_LANE(lane, lanes & runner->rollouts.live) {
        MoveOutcome *outcome = &runner->rollouts.in_lane[lane]->outcome;
        outcome->end = (uint8_t)end;
        if (outcome_succeeded(outcome)) {
            rollouts_end(&runner->rollouts, lane);
        } else {
            deliver(runner, lane);
        }
    }
}

// Prospects can cost more than a frame, so they are worked out for whole batches of ended rollouts.
static void evaluate_ended(RolloutRunner *runner) {
    const MoveSpec *move = runner->move;
    Rollouts *rollouts = &runner->rollouts;
    while (rollouts->ended.first) {
        int32_t gains[LANES_LIMIT];
        int32_t prospects[LANES_LIMIT] = {0};
        int32_t levels[LANES_LIMIT] = {0};
        uint64_t keys[LANES_LIMIT] = {0};
        rollouts_load_ended(rollouts);
        update_contexts(runner);
        expr_run(move->gain, &runner->move_context, gains);
        if (move->prospects) {
            expr_run(move->prospects, &runner->move_context, prospects);
        }
        if (move->profile->level) {
            expr_run(move->profile->level, &runner->goal_context, levels);
        }
        LaneSet exits = 0;
        FOR_EACH_LANE(lane, rollouts->live) {
            exits |= (LaneSet)(levels[lane] != rollouts->in_lane[lane]->start->level) << lane;
        }
        if (runner->sweep->end_states || exits) {
            worker_hash(runner->worker, &(Evaluation){.active = rollouts->live}, keys);
            savestates_touch_rows(&rollouts->savestates);
        }
        FOR_EACH_LANE(lane, rollouts->live) {
            MoveOutcome *outcome = &rollouts->in_lane[lane]->outcome;
            outcome->gain = gains[lane];
            outcome->level = levels[lane];
            outcome->prospects = (uint16_t)MIN(MAX(prospects[lane], 0), FULL_PROSPECTS);
            outcome->key = keys[lane] + outcome->stage;
            outcome->end = outcome->end == MOVE_ENDED && exits >> lane & 1 ? MOVE_ENDED_LEVEL : outcome->end;
            deliver(runner, lane);
        }
    }
}

static void set_input(Rollout *rollout, Input input) {
    rollout->input = input;
    rollout->decided = input != STEP_DONE;
    if (!rollout->decided) {
        rollout->outcome.step++;
        rollout->elapsed = 0;
    }
}

// Moves the shots that want `input` from `shots` to a list of their own.
static RolloutShot *take_shots(RolloutShot **shots, Input input) {
    RolloutShot *taken = NULL;
    while (*shots) {
        RolloutShot *shot = *shots;
        if (shot->input == input) {
            *shots = shot->next;
            shot->next = taken;
            taken = shot;
        } else {
            shots = &shot->next;
        }
    }
    return taken;
}

// Asks each shot for its next input, and splits the rollout where they differ.
static void split_by_input(RolloutRunner *runner, uint32_t lane, const MoveStep *step, const StepView *view) {
    Rollout *rollout = runner->rollouts.in_lane[lane];
    Input staying = STEP_DONE;
    for (RolloutShot *shot = rollout->shots; shot; shot = shot->next) {
        if (rollout->elapsed == 0) {
            step_enter(step, &runner->move->parameters, runner->sweep->shots[shot->index].shot,
                       &shot->progress);
        }
        shot->input = step_decide(step, view, &shot->progress);
        staying = MIN(staying, shot->input);
    }
    RolloutShot *leaving = rollout->shots;
    rollout->shots = take_shots(&leaving, staying);
    while (leaving) {
        Rollout fork = *rollout;
        set_input(&fork, leaving->input);
        fork.shots = take_shots(&leaving, leaving->input);
        rollouts_fork(&runner->rollouts, lane, &fork);
    }
    set_input(rollout, staying);
}

// Tries `more`, `less` and no button for one frame, and undoes each. The player has control where the first
// two change the value in different ways, and the value stays as it is when nothing is pressed.
static void probe(RolloutRunner *runner, const StepValue *probed, LaneSet lanes, int32_t *has_control) {
    enum { MORE, LESS, NOTHING, NOW, READINGS };
    const Input tries[] = {[MORE] = probed->more, [LESS] = probed->less, [NOTHING] = 0};
    Worker *worker = runner->worker;
    Batch *batch = &worker->machine->batch;
    int32_t values[READINGS][LANES_LIMIT];
    expr_run(probed->expr, &runner->move_context, values[NOW]);
    changes_find(&worker->changes, batch, runner->rollouts.live);
    delta_write(runner->before_probe, &worker->changes, batch);
    // Most frames without control show it at the first try.
    for (size_t try = MORE; try <= NOTHING && lanes; try++) {
        Input inputs[LANES_LIMIT];
        uint32_t same_lanes[LANES_LIMIT];
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            inputs[lane] = tries[try];
            same_lanes[lane] = lane;
        }
        worker_run(worker, inputs, lanes);
        expr_run(probed->expr, &runner->move_context, values[try]);
        delta_copy_lanes(runner->before_probe, same_lanes, batch);
        FOR_EACH_LANE(lane, lanes) {
            const int32_t value = values[try][lane];
            has_control[lane] = (value == values[NOW][lane]) == (try == NOTHING) &&
                                (try != LESS || value != values[MORE][lane]);
            lanes &= ~((LaneSet)!has_control[lane] << lane);
        }
    }
    savestates_touch_rows(&runner->rollouts.savestates);
}

// All these lanes are at this step.
static void decide_step(RolloutRunner *runner, const MoveStep *step, LaneSet lanes) {
    int32_t values[STEP_VALUE_LIMIT][LANES_LIMIT];
    const size_t count = step->values->expr ? step->value_count : 0;
    for (size_t i = 0; i < count; i++) {
        if (step->kind == STEP_PROBE) {
            probe(runner, &step->values[i], lanes, values[i]);
        } else {
            expr_run(step->values[i].expr, &runner->move_context, values[i]);
        }
    }
    FOR_EACH_LANE(lane, lanes) {
        const Rollout *rollout = runner->rollouts.in_lane[lane];
        StepView view = {
            .elapsed = rollout->elapsed, .previous = rollout->outcome.last, .lagged = rollout->lagged};
        for (size_t i = 0; i < count; i++) {
            view.values[i] = values[i][lane];
        }
        split_by_input(runner, lane, step, &view);
    }
}

// Takes the undecided rollouts through their steps, until each has an input or has ended.
static void decide(RolloutRunner *runner) {
    const ShotSweep *sweep = runner->sweep;
    LaneSet at_step[MOVE_STEP_LIMIT + 1];
    memset(at_step, 0, (sweep->step_count + 1) * sizeof *at_step);
    FOR_EACH_LANE(lane, runner->rollouts.live) {
        const Rollout *rollout = runner->rollouts.in_lane[lane];
        at_step[rollout->outcome.step] |= (LaneSet)!rollout->decided << lane;
    }
    update_contexts(runner);
    for (size_t step = 0; step < sweep->step_count; step++) {
        if (at_step[step]) {
            decide_step(runner, &sweep->steps[step], at_step[step]);
        }
        FOR_EACH_LANE(lane, at_step[step]) {
            at_step[step + 1] |= (LaneSet)!runner->rollouts.in_lane[lane]->decided << lane;
        }
    }
    end_rollouts(runner, at_step[sweep->step_count], MOVE_ENDED);
}

static void enforce_limits(RolloutRunner *runner) {
    FOR_EACH_LANE(lane, runner->rollouts.live) {
        const Rollout *rollout = runner->rollouts.in_lane[lane];
        if (rollout->elapsed >= runner->sweep->steps[rollout->outcome.step].limit ||
            rollout->outcome.frames >= runner->move->limit) {
            end_rollouts(runner, (LaneSet)1 << lane, MOVE_OVER_LIMIT);
        } else if (rollout->outcome.frames >= rollout->start->allowed) {
            end_rollouts(runner, (LaneSet)1 << lane, MOVE_NOT_ALLOWED);
        }
    }
}

static void apply_rules(RolloutRunner *runner) {
    const MoveSpec *move = runner->move;
    const SweepRules rules = runner->sweep->rules;
    Rollout **in_lane = runner->rollouts.in_lane;
    Evaluation evaluation = {.depth = 1};
    FOR_EACH_LANE(lane, runner->rollouts.live) {
        evaluation.stage[lane] = in_lane[lane]->outcome.stage;
        evaluation.active |= (LaneSet)(evaluation.stage[lane] < move->profile->stage_count) << lane;
    }
    update_contexts(runner);
    rules_test(move->profile, &runner->goal_context, &evaluation);
    FOR_EACH_LANE(lane, evaluation.active) {
        in_lane[lane]->outcome.stage = (uint16_t)(evaluation.stage[lane] + (evaluation.goal >> lane & 1));
    }
    if (rules >= SWEEP_STOPS_AT_BLUNDERS) {
        const LaneSet blunders = move->blunder ? expr_test(move->blunder, &runner->move_context) : 0;
        end_rollouts(runner, blunders | evaluation.failed, MOVE_BLUNDERED);
    }
    if (rules >= SWEEP_STOPS_AT_GOAL) {
        end_rollouts(runner, evaluation.goal, MOVE_REACHED_GOAL);
    }
}

static void play_frame(RolloutRunner *runner) {
    Rollouts *rollouts = &runner->rollouts;
    Input inputs[LANES_LIMIT] = {0};
    FOR_EACH_LANE(lane, rollouts->live) {
        inputs[lane] = rollouts->in_lane[lane]->input;
        if (runner->sweep->inputs) {
            buffer_append(runner->sweep->inputs, &inputs[lane], sizeof(Input));
        }
    }
    const StepResult result = worker_run(runner->worker, inputs, rollouts->live);
    savestates_sync(&rollouts->savestates);
    FOR_EACH_LANE(lane, rollouts->live) {
        Rollout *rollout = rollouts->in_lane[lane];
        rollout->outcome.last = inputs[lane];
        rollout->outcome.frames++;
        rollout->elapsed++;
        rollout->lagged = !(result.polled >> lane & 1);
        rollout->decided = false;
    }
    end_rollouts(runner, result.crashed, MOVE_BLUNDERED);
    if (runner->sweep->rules != SWEEP_TESTS_NOTHING) {
        apply_rules(runner);
    }
}

bool rollout_runner_advance(RolloutRunner *runner) {
    enum { BATCHES_TO_EVALUATE = 4 };
    Rollouts *rollouts = &runner->rollouts;
    const uint32_t lanes = runner->worker->machine->batch.lanes;
    if (rollouts->ended.count >= MIN(BATCHES_TO_EVALUATE * lanes, rollouts->savestates.slot_count / 4)) {
        evaluate_ended(runner);
    }
    do {
        rollouts_fill_lanes(rollouts);
        decide(runner);
        enforce_limits(runner);
    } while (rollouts->waiting && rollouts->live != lanes_first(lanes));
    if (!rollouts->live) {
        evaluate_ended(runner);
        return false;
    }
    play_frame(runner);
    return true;
}
