#include "search/moves/rollout_runner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/moves/probe.h"
#include "search/moves/rollouts.h"

struct RolloutRunner {
    const MoveSpec *move;
    const ShotSweep *sweep;
    Machine *machine;
    Rollouts rollouts;
    uint64_t steps;

    // What expressions see. In `goal` and `fail`, start(...) is the sweep's origin; elsewhere, the move's
    // start.
    int32_t frames[LANES_LIMIT];
    const uint8_t *starts[LANES_LIMIT];
    ExprValue values[PROFILE_SLOTS + PARAMETER_LIMIT];
    ExprContext move_context;
    ExprContext goal_context;
};

RolloutRunner *rollout_runner_open(const MoveSpec *move, Machine *machine, uint32_t capacity, Error *error) {
    RolloutRunner *runner = machine ? memory_new(1, sizeof *runner, error) : NULL;
    if (!runner) {
        machine_close(machine);
        return NULL;
    }
    runner->move = move;
    runner->machine = machine;
    runner->values[PROFILE_SLOT_FRAME].lanes = runner->frames;
    runner->goal_context = (ExprContext){.machine = machine, .values = runner->values};
    runner->move_context = runner->goal_context;
    runner->move_context.lane_starts = runner->starts;
    if (!rollouts_create(&runner->rollouts, &machine->batch, capacity, error)) {
        rollout_runner_close(runner);
        return NULL;
    }
    return runner;
}

void rollout_runner_close(RolloutRunner *runner) {
    if (runner) {
        rollouts_destroy(&runner->rollouts);
        machine_close(runner->machine);
        free(runner);
    }
}

Machine *rollout_runner_machine(const RolloutRunner *runner) {
    return runner->machine;
}

uint64_t rollout_runner_steps(const RolloutRunner *runner) {
    return runner->steps;
}

void rollout_runner_begin(RolloutRunner *runner, const ShotSweep *sweep) {
    runner->sweep = sweep;
    runner->goal_context.start = sweep->origin;
    rollouts_reset(&runner->rollouts, sweep->trials->start->state);
}

uint32_t rollout_runner_room(const RolloutRunner *runner) {
    return runner->rollouts.spare_shot_count;
}

void rollout_runner_add(RolloutRunner *runner, size_t first, uint32_t count) {
    const SweepShot *trials = runner->sweep->trials + first;
    for (uint32_t from = 0, to = 1; from < count; to++) {
        if (to == count || trials[to].start != trials[from].start) {
            rollouts_add(&runner->rollouts, trials[from].start, first + from, to - from);
            from = to;
        }
    }
}

static void update_contexts(RolloutRunner *runner) {
    for (uint32_t lane = 0; lane < runner->machine->batch.lanes; lane++) {
        const Rollout *rollout = runner->rollouts.live >> lane & 1 ? runner->rollouts.in_lane[lane] : NULL;
        runner->frames[lane] = rollout ? (int32_t)(rollout->start->frame + rollout->outcome.frames) - 1 : 0;
        runner->starts[lane] = rollout ? rollout->start->state : NULL;
    }
}

// Gives the rollout's outcome to its shots, and frees the lane.
static void deliver(RolloutRunner *runner, uint32_t lane) {
    const ShotSweep *sweep = runner->sweep;
    const Batch *batch = &runner->machine->batch;
    const Rollout *rollout = runner->rollouts.in_lane[lane];
    for (const RolloutShot *shot = rollout->shots; shot; shot = shot->next) {
        sweep->outcomes[shot->trial] = rollout->outcome;
        if (sweep->end_states && outcome_succeeded(&rollout->outcome)) {
            batch_get(batch, lane, sweep->end_states + shot->trial * batch->size);
        }
    }
    rollouts_drop(&runner->rollouts, lane);
}

static void end_rollouts(RolloutRunner *runner, LaneSet lanes, MoveEnd end) {
    FOR_EACH_LANE(lane, lanes) {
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
    Rollouts *rollouts = &runner->rollouts;
    FOR_EACH_LANE(lane, rollouts->live) {
        rollouts_suspend(rollouts, lane);
    }
    while (rollouts->ended.first) {
        int32_t gains[LANES_LIMIT];
        int32_t prospects[LANES_LIMIT] = {0};
        rollouts_load_ended(rollouts);
        update_contexts(runner);
        expr_run(runner->move->gain, &runner->move_context, gains);
        if (runner->move->prospects) {
            expr_run(runner->move->prospects, &runner->move_context, prospects);
        }
        FOR_EACH_LANE(lane, rollouts->live) {
            rollouts->in_lane[lane]->outcome.gain = gains[lane];
            rollouts->in_lane[lane]->outcome.prospects =
                (uint16_t)MIN(MAX(prospects[lane], 0), FULL_PROSPECTS);
            deliver(runner, lane);
        }
    }
}

static void grant(Rollout *rollout, Input wish) {
    rollout->input = wish;
    rollout->decided = wish != STEP_DONE;
    if (!rollout->decided) {
        rollout->outcome.step++;
        rollout->elapsed = 0;
    }
}

// Moves the shots that want `wish` from `shots` to a list of their own.
static RolloutShot *take_shots(RolloutShot **shots, Input wish) {
    RolloutShot *taken = NULL;
    while (*shots) {
        RolloutShot *shot = *shots;
        if (shot->wish == wish) {
            *shots = shot->next;
            shot->next = taken;
            taken = shot;
        } else {
            shots = &shot->next;
        }
    }
    return taken;
}

// Asks each shot what it wants next. Those that disagree with the ones that stay leave on new rollouts.
static void poll_shots(RolloutRunner *runner, uint32_t lane, const MoveStep *step, const StepView *view) {
    Rollout *rollout = runner->rollouts.in_lane[lane];
    Input staying = STEP_DONE;
    for (RolloutShot *shot = rollout->shots; shot; shot = shot->next) {
        if (rollout->elapsed == 0) {
            step_enter(step, &runner->move->parameters, runner->sweep->trials[shot->trial].shot,
                       &shot->progress);
        }
        shot->wish = step_decide(step, view, &shot->progress);
        staying = MIN(staying, shot->wish);
    }
    RolloutShot *leaving = rollout->shots;
    rollout->shots = take_shots(&leaving, staying);
    while (leaving) {
        Rollout fork = *rollout;
        grant(&fork, leaving->wish);
        fork.shots = take_shots(&leaving, leaving->wish);
        rollouts_fork(&runner->rollouts, lane, &fork);
    }
    grant(rollout, staying);
}

// All these lanes are at this step.
static void decide_step(RolloutRunner *runner, const MoveStep *step, LaneSet lanes) {
    int32_t values[STEP_VALUE_LIMIT][LANES_LIMIT];
    const size_t value_count = step->dials->value ? step->dial_count : 0;
    if (step->kind == STEP_PROBE) {
        const LaneSet controllable = probe_control(step->dials, runner->machine, &runner->rollouts.savestates,
                                                   &runner->move_context, lanes, &runner->steps);
        FOR_EACH_LANE(lane, lanes) {
            values[0][lane] = (int32_t)(controllable >> lane & 1);
        }
    }
    for (size_t i = 0; step->kind != STEP_PROBE && i < value_count; i++) {
        expr_run(step->dials[i].value, &runner->move_context, values[i]);
    }
    FOR_EACH_LANE(lane, lanes) {
        const Rollout *rollout = runner->rollouts.in_lane[lane];
        StepView view = {
            .elapsed = rollout->elapsed, .previous = rollout->outcome.last, .lagged = rollout->lagged};
        for (size_t i = 0; i < value_count; i++) {
            view.values[i] = values[i][lane];
        }
        poll_shots(runner, lane, step, &view);
    }
}

// Takes the undecided rollouts through their steps, until each has an input or has ended.
static void decide(RolloutRunner *runner) {
    const ShotSweep *sweep = runner->sweep;
    LaneSet at_step[MOVE_STEP_LIMIT + 1];
    for (size_t step = 0; step <= sweep->step_count; step++) {
        at_step[step] = 0;
    }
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

static LaneSet lanes_in_stage(const Rollouts *rollouts, LaneSet lanes, uint32_t stage) {
    LaneSet found = 0;
    FOR_EACH_LANE(lane, lanes) {
        found |= (LaneSet)(rollouts->in_lane[lane]->outcome.stage == stage) << lane;
    }
    return found;
}

static void test_stages(RolloutRunner *runner) {
    const Profile *profile = runner->move->profile;
    Rollouts *rollouts = &runner->rollouts;
    for (LaneSet untested = rollouts->live; untested;) {
        const uint32_t index = rollouts->in_lane[lanes_lowest(untested)]->outcome.stage;
        const LaneSet lanes = lanes_in_stage(rollouts, untested, index);
        untested &= ~lanes;
        if (index == profile->stage_count) {
            continue;
        }
        const ProfileStage *stage = &profile->stages[index];
        const bool last = index + 1 == profile->stage_count;
        LaneSet reached = lanes & expr_test(stage->goal, &runner->goal_context);
        if (stage->fail && runner->sweep->rules & RULE_BLUNDERS) {
            // A lane that passes on answers to the next stage's `fail`.
            const LaneSet staying = last ? lanes : lanes & ~reached;
            end_rollouts(runner, staying & expr_test(stage->fail, &runner->goal_context), MOVE_BLUNDERED);
            reached &= rollouts->live;
        }
        FOR_EACH_LANE(lane, reached) {
            rollouts->in_lane[lane]->outcome.stage++;
        }
        if (!last) {
            untested |= reached;
        } else if (runner->sweep->rules & RULE_GOAL) {
            end_rollouts(runner, reached, MOVE_REACHED_GOAL);
        }
    }
}

static void apply_rules(RolloutRunner *runner) {
    const MoveSpec *move = runner->move;
    update_contexts(runner);
    if (move->blunder && runner->sweep->rules & RULE_BLUNDERS) {
        end_rollouts(runner, runner->rollouts.live & expr_test(move->blunder, &runner->move_context),
                     MOVE_BLUNDERED);
    }
    if (runner->sweep->rules & RULE_STAGES) {
        test_stages(runner);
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
    const StepResult result = machine_step(runner->machine, inputs, rollouts->live);
    savestates_notice(&rollouts->savestates);
    FOR_EACH_LANE(lane, rollouts->live) {
        Rollout *rollout = rollouts->in_lane[lane];
        rollout->outcome.last = inputs[lane];
        rollout->outcome.frames++;
        rollout->elapsed++;
        rollout->lagged = !(result.polled >> lane & 1);
        rollout->decided = false;
        runner->steps++;
    }
    end_rollouts(runner, rollouts->live & result.crashed, MOVE_BLUNDERED);
    apply_rules(runner);
}

bool rollout_runner_advance(RolloutRunner *runner) {
    enum { BATCHES_TO_EVALUATE = 4 };
    Rollouts *rollouts = &runner->rollouts;
    const uint32_t lanes = runner->machine->batch.lanes;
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
