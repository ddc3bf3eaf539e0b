#include "search/moves/pilot.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/moves/flights.h"
#include "search/moves/probe.h"

struct Pilot {
    const Move *move;
    const Sweep *sweep;
    Machine *machine;
    Flights flights;
    uint64_t steps;

    // What expressions see. In `goal` and `fail`, start(...) is the sweep's origin; elsewhere, the move's
    // start.
    int32_t frames[LANES_LIMIT];
    const uint8_t *starts[LANES_LIMIT];
    ExprValue values[PROFILE_SLOTS + PARAMETER_LIMIT];
    ExprContext move_context;
    ExprContext goal_context;
};

Pilot *pilot_open(const Move *move, Machine *machine, uint32_t capacity, Error *error) {
    Pilot *pilot = machine ? memory_new(1, sizeof *pilot, error) : NULL;
    if (!pilot) {
        machine_close(machine);
        return NULL;
    }
    pilot->move = move;
    pilot->machine = machine;
    pilot->values[PROFILE_SLOT_FRAME].lanes = pilot->frames;
    pilot->goal_context = (ExprContext){.machine = machine, .values = pilot->values};
    pilot->move_context = pilot->goal_context;
    pilot->move_context.lane_starts = pilot->starts;
    if (!flights_create(&pilot->flights, &machine->batch, capacity, error)) {
        pilot_close(pilot);
        return NULL;
    }
    return pilot;
}

void pilot_close(Pilot *pilot) {
    if (pilot) {
        flights_destroy(&pilot->flights);
        machine_close(pilot->machine);
        free(pilot);
    }
}

Machine *pilot_machine(const Pilot *pilot) {
    return pilot->machine;
}

uint64_t pilot_steps(const Pilot *pilot) {
    return pilot->steps;
}

void pilot_begin(Pilot *pilot, const Sweep *sweep) {
    pilot->sweep = sweep;
    pilot->goal_context.start = sweep->origin;
    flights_reset(&pilot->flights, sweep->trials->start->state);
}

uint32_t pilot_room(const Pilot *pilot) {
    return pilot->flights.spare_rider_count;
}

void pilot_add(Pilot *pilot, size_t first, uint32_t count) {
    const Trial *trials = pilot->sweep->trials + first;
    for (uint32_t from = 0, to = 1; from < count; to++) {
        if (to == count || trials[to].start != trials[from].start) {
            flights_launch(&pilot->flights, trials[from].start, first + from, to - from);
            from = to;
        }
    }
}

static void update_contexts(Pilot *pilot) {
    for (uint32_t lane = 0; lane < pilot->machine->batch.lanes; lane++) {
        const Flight *flight = pilot->flights.live >> lane & 1 ? pilot->flights.in_lane[lane] : NULL;
        pilot->frames[lane] = flight ? (int32_t)(flight->start->frame + flight->outcome.frames) - 1 : 0;
        pilot->starts[lane] = flight ? flight->start->state : NULL;
    }
}

// Gives the flight's outcome to its riders, and frees the lane.
static void deliver(Pilot *pilot, uint32_t lane) {
    const Sweep *sweep = pilot->sweep;
    const Batch *batch = &pilot->machine->batch;
    const Flight *flight = pilot->flights.in_lane[lane];
    for (const Rider *rider = flight->riders; rider; rider = rider->next) {
        sweep->outcomes[rider->trial] = flight->outcome;
        if (sweep->end_states && outcome_succeeded(&flight->outcome)) {
            batch_get(batch, lane, sweep->end_states + rider->trial * batch->size);
        }
    }
    flights_drop(&pilot->flights, lane);
}

static void end_flights(Pilot *pilot, LaneSet lanes, MoveEnd end) {
    FOR_EACH_LANE(lane, lanes) {
        MoveOutcome *outcome = &pilot->flights.in_lane[lane]->outcome;
        outcome->end = (uint8_t)end;
        if (outcome_succeeded(outcome)) {
            flights_land(&pilot->flights, lane);
        } else {
            deliver(pilot, lane);
        }
    }
}

// Prospects can cost more than a frame, so they are worked out for whole batches of landed flights.
static void evaluate_landed(Pilot *pilot) {
    Flights *flights = &pilot->flights;
    FOR_EACH_LANE(lane, flights->live) {
        flights_park(flights, lane);
    }
    while (flights->landed.first) {
        int32_t gains[LANES_LIMIT];
        int32_t prospects[LANES_LIMIT] = {0};
        flights_board_landed(flights);
        update_contexts(pilot);
        expr_run(pilot->move->gain, &pilot->move_context, gains);
        if (pilot->move->prospects) {
            expr_run(pilot->move->prospects, &pilot->move_context, prospects);
        }
        FOR_EACH_LANE(lane, flights->live) {
            flights->in_lane[lane]->outcome.gain = gains[lane];
            flights->in_lane[lane]->outcome.prospects =
                (uint16_t)MIN(MAX(prospects[lane], 0), FULL_PROSPECTS);
            deliver(pilot, lane);
        }
    }
}

static void grant(Flight *flight, Input wish) {
    flight->input = wish;
    flight->decided = wish != STEP_DONE;
    if (!flight->decided) {
        flight->outcome.step++;
        flight->elapsed = 0;
    }
}

// Moves the riders that want `wish` from `riders` to a list of their own.
static Rider *take_riders(Rider **riders, Input wish) {
    Rider *taken = NULL;
    while (*riders) {
        Rider *rider = *riders;
        if (rider->wish == wish) {
            *riders = rider->next;
            rider->next = taken;
            taken = rider;
        } else {
            riders = &rider->next;
        }
    }
    return taken;
}

// Asks each rider what it wants next. Those that disagree with the ones that stay leave on new flights.
static void poll_riders(Pilot *pilot, uint32_t lane, const MoveStep *step, const StepView *view) {
    Flight *flight = pilot->flights.in_lane[lane];
    Input staying = STEP_DONE;
    for (Rider *rider = flight->riders; rider; rider = rider->next) {
        if (flight->elapsed == 0) {
            step_enter(step, &pilot->move->parameters, pilot->sweep->trials[rider->trial].shot,
                       &rider->progress);
        }
        rider->wish = step_decide(step, view, &rider->progress);
        staying = MIN(staying, rider->wish);
    }
    Rider *leaving = flight->riders;
    flight->riders = take_riders(&leaving, staying);
    while (leaving) {
        Flight fork = *flight;
        grant(&fork, leaving->wish);
        fork.riders = take_riders(&leaving, leaving->wish);
        flights_fork(&pilot->flights, lane, &fork);
    }
    grant(flight, staying);
}

// All these lanes are at this step.
static void decide_step(Pilot *pilot, const MoveStep *step, LaneSet lanes) {
    int32_t values[MOVE_DIAL_LIMIT][LANES_LIMIT];
    const size_t value_count = step->dials->value ? step->dial_count : 0;
    if (step->kind == STEP_PROBE) {
        const LaneSet controllable = probe_control(step->dials, pilot->machine, &pilot->flights.stash,
                                                   &pilot->move_context, lanes, &pilot->steps);
        FOR_EACH_LANE(lane, lanes) {
            values[0][lane] = (int32_t)(controllable >> lane & 1);
        }
    }
    for (size_t i = 0; step->kind != STEP_PROBE && i < value_count; i++) {
        expr_run(step->dials[i].value, &pilot->move_context, values[i]);
    }
    FOR_EACH_LANE(lane, lanes) {
        const Flight *flight = pilot->flights.in_lane[lane];
        StepView view = {
            .elapsed = flight->elapsed, .previous = flight->outcome.last, .lagged = flight->lagged};
        for (size_t i = 0; i < value_count; i++) {
            view.values[i] = values[i][lane];
        }
        poll_riders(pilot, lane, step, &view);
    }
}

// Takes the undecided flights through their steps, until each has an input or has ended.
static void decide(Pilot *pilot) {
    const Sweep *sweep = pilot->sweep;
    LaneSet at_step[MOVE_STEP_LIMIT + 1];
    for (size_t step = 0; step <= sweep->step_count; step++) {
        at_step[step] = 0;
    }
    FOR_EACH_LANE(lane, pilot->flights.live) {
        const Flight *flight = pilot->flights.in_lane[lane];
        at_step[flight->outcome.step] |= (LaneSet)!flight->decided << lane;
    }
    update_contexts(pilot);
    for (size_t step = 0; step < sweep->step_count; step++) {
        if (at_step[step]) {
            decide_step(pilot, &sweep->steps[step], at_step[step]);
        }
        FOR_EACH_LANE(lane, at_step[step]) {
            at_step[step + 1] |= (LaneSet)!pilot->flights.in_lane[lane]->decided << lane;
        }
    }
    end_flights(pilot, at_step[sweep->step_count], MOVE_ENDED);
}

static void enforce_limits(Pilot *pilot) {
    FOR_EACH_LANE(lane, pilot->flights.live) {
        const Flight *flight = pilot->flights.in_lane[lane];
        if (flight->elapsed >= pilot->sweep->steps[flight->outcome.step].limit ||
            flight->outcome.frames >= pilot->move->limit) {
            end_flights(pilot, (LaneSet)1 << lane, MOVE_OVER_LIMIT);
        } else if (flight->outcome.frames >= flight->start->allowed) {
            end_flights(pilot, (LaneSet)1 << lane, MOVE_NOT_ALLOWED);
        }
    }
}

static LaneSet lanes_in_stage(const Flights *flights, LaneSet lanes, uint32_t stage) {
    LaneSet found = 0;
    FOR_EACH_LANE(lane, lanes) {
        found |= (LaneSet)(flights->in_lane[lane]->outcome.stage == stage) << lane;
    }
    return found;
}

static void test_stages(Pilot *pilot) {
    const Profile *profile = pilot->move->profile;
    Flights *flights = &pilot->flights;
    for (LaneSet untested = flights->live; untested;) {
        const uint32_t index = flights->in_lane[lanes_lowest(untested)]->outcome.stage;
        const LaneSet lanes = lanes_in_stage(flights, untested, index);
        untested &= ~lanes;
        if (index == profile->stage_count) {
            continue;
        }
        const ProfileStage *stage = &profile->stages[index];
        const bool last = index + 1 == profile->stage_count;
        LaneSet reached = lanes & expr_test(stage->goal, &pilot->goal_context);
        if (stage->fail && pilot->sweep->rules & RULE_BLUNDERS) {
            // A lane that passes on answers to the next stage's `fail`.
            const LaneSet staying = last ? lanes : lanes & ~reached;
            end_flights(pilot, staying & expr_test(stage->fail, &pilot->goal_context), MOVE_BLUNDERED);
            reached &= flights->live;
        }
        FOR_EACH_LANE(lane, reached) {
            flights->in_lane[lane]->outcome.stage++;
        }
        if (!last) {
            untested |= reached;
        } else if (pilot->sweep->rules & RULE_GOAL) {
            end_flights(pilot, reached, MOVE_REACHED_GOAL);
        }
    }
}

static void apply_rules(Pilot *pilot) {
    const Move *move = pilot->move;
    update_contexts(pilot);
    if (move->blunder && pilot->sweep->rules & RULE_BLUNDERS) {
        end_flights(pilot, pilot->flights.live & expr_test(move->blunder, &pilot->move_context),
                    MOVE_BLUNDERED);
    }
    if (pilot->sweep->rules & RULE_STAGES) {
        test_stages(pilot);
    }
    if (move->group && pilot->machine->batch.lanes > 1) {
        int32_t groups[LANES_LIMIT];
        expr_run(move->group, &pilot->move_context, groups);
        FOR_EACH_LANE(lane, pilot->flights.live) {
            pilot->flights.in_lane[lane]->group = groups[lane];
        }
    }
}

static void play_frame(Pilot *pilot) {
    Flights *flights = &pilot->flights;
    Input inputs[LANES_LIMIT] = {0};
    FOR_EACH_LANE(lane, flights->live) {
        inputs[lane] = flights->in_lane[lane]->input;
        if (pilot->sweep->inputs) {
            buffer_append(pilot->sweep->inputs, &inputs[lane], sizeof(Input));
        }
    }
    const StepResult result = machine_step(pilot->machine, inputs, flights->live);
    stash_notice(&flights->stash);
    FOR_EACH_LANE(lane, flights->live) {
        Flight *flight = flights->in_lane[lane];
        flight->outcome.last = inputs[lane];
        flight->outcome.frames++;
        flight->elapsed++;
        flight->lagged = !(result.polled >> lane & 1);
        flight->decided = false;
        pilot->steps++;
    }
    end_flights(pilot, flights->live & result.crashed, MOVE_BLUNDERED);
    apply_rules(pilot);
}

bool pilot_advance(Pilot *pilot) {
    enum { BATCHES_TO_JUDGE = 4 };
    Flights *flights = &pilot->flights;
    const uint32_t lanes = pilot->machine->batch.lanes;
    if (flights->landed.count >= MIN(BATCHES_TO_JUDGE * lanes, flights->stash.slot_count / 4)) {
        evaluate_landed(pilot);
    }
    do {
        flights_board(flights);
        decide(pilot);
        enforce_limits(pilot);
    } while (flights->waiting && flights->live != lanes_first(lanes));
    if (!flights->live) {
        evaluate_landed(pilot);
        return false;
    }
    play_frame(pilot);
    return true;
}
