#include "search/toy.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "support/support.h"

enum { FLOOR, WALL, PIT, COIN, MUD, JAM };
enum { TOP_SPEED = 2, BOOT_FRAMES = 5, NOISE_ROWS = 40, BRAKE = PAD_A };

static const Input inputs[TOY_INPUTS + 1] = {0, PAD_LEFT, PAD_RIGHT, PAD_UP, PAD_DOWN, BRAKE};

// The auto strategy's experiments may put any value in a coordinate.
static uint8_t cell_of(const Toy *toy, const uint8_t *state) {
    return toy->map[state[TOY_Y] % TOY_SIDE][state[TOY_X] % TOY_SIDE];
}

static void slide(const Toy *toy, uint8_t *state, int axis, int push) {
    const int speed = MAX(MIN((int8_t)state[TOY_VX + axis] + push, TOP_SPEED), -TOP_SPEED);
    state[TOY_VX + axis] = (uint8_t)speed;
    for (int moved = 0; moved < abs(speed); moved++) {
        const uint8_t from = state[axis];
        state[axis] = (uint8_t)(from + (speed > 0 ? 1 : -1));
        if (state[axis] >= TOY_SIDE || cell_of(toy, state) == WALL) {
            state[axis] = from;
            state[TOY_VX + axis] = 0;
            return;
        }
    }
}

// Returns whether the frame read the pad.
static bool advance(const Toy *toy, uint8_t *state, Input input) {
    if (state[TOY_TIMER] > 0) { // it reads the pad, and ignores it
        state[TOY_TIMER]--;
        return true;
    }
    if (state[TOY_LAG]) {
        state[TOY_LAG] = 0;
        return false;
    }
    if (input & BRAKE & ~(Input)state[TOY_HELD]) {
        state[TOY_VX] = state[TOY_VY] = 0;
    }
    state[TOY_HELD] = toy->pad_copies.count > 0 ? (uint8_t)input : 0;
    slide(toy, state, 0, !!(input & PAD_RIGHT) - !!(input & PAD_LEFT));
    slide(toy, state, 1, !!(input & PAD_DOWN) - !!(input & PAD_UP));
    state[TOY_LAG] = cell_of(toy, state) == MUD;
    state[TOY_COINS] = (uint8_t)MIN(state[TOY_COINS] + (cell_of(toy, state) == COIN), 3);
    const uint8_t junk = (uint8_t)(state[TOY_NOISE] * 5 + input + 1);
    state[TOY_NOISE] = junk;
    state[TOY_NOISE + 1 + (state[TOY_X] + state[TOY_Y] * 3) % NOISE_ROWS] = junk;
    state[TOY_SP] = (uint8_t)(0xFF - state[TOY_X] % 3);
    for (uint32_t at = 0xFC; at <= 0xFF; at++) {
        state[TOY_STACK + at] = at > state[TOY_SP] ? state[TOY_Y] : junk;
    }
    return true;
}

static bool is_lost(const Toy *toy, const uint8_t *state) {
    return cell_of(toy, state) == PIT || cell_of(toy, state) == JAM;
}

static bool is_goal(const Toy *toy, const uint8_t *state) {
    return state[TOY_X] == toy->goal_x && state[TOY_Y] == toy->goal_y;
}

static bool may_try(const Toy *toy, const uint8_t *state, Input input) {
    return input != BRAKE || !toy->brakes_only_when_moving || (state[TOY_VX] && state[TOY_VY]);
}

int32_t toy_score(const Toy *toy, const uint8_t *state) {
    return state[TOY_COINS] * 3 - abs(state[TOY_X] - toy->goal_x) - abs(state[TOY_Y] - toy->goal_y);
}

typedef struct {
    Machine machine;
    const Toy *toy;
} ToyMachine;

static void close_machine(Machine *machine) {
    batch_destroy(&machine->batch);
    free(machine);
}

static StepResult step(Machine *machine, const Input *held, LaneSet active) {
    const Toy *toy = ((ToyMachine *)machine)->toy;
    StepResult result = {0};
    FOR_EACH_LANE(lane, active) {
        uint8_t state[TOY_SIZE];
        batch_get(&machine->batch, lane, state);
        result.polled |= (LaneSet)advance(toy, state, held[lane]) << lane;
        result.crashed |= (LaneSet)(cell_of(toy, state) == JAM) << lane;
        batch_put(&machine->batch, lane, state);
    }
    return result;
}

static bool find_roles(const Machine *machine, const uint8_t *state, uint8_t *roles, Error *error) {
    (void)machine, (void)state, (void)error;
    memset(roles, ROLE_HIDDEN, TOY_STACK);
    memset(roles + TOY_STACK, ROLE_STACK, TOY_SIZE - TOY_STACK);
    memset(roles, ROLE_MEMORY, TOY_COINS + 1);
    roles[TOY_LAG] = roles[TOY_HELD] = ROLE_MEMORY;
    return true;
}

static Machine *open_machine(const MachineSpec *spec, uint32_t lanes, Error *error) {
    static const MachineOps ops = {.close = close_machine, .step = step, .roles = find_roles};
    ToyMachine *self = memory_new(1, sizeof *self, error);
    if (!self || !batch_create(&self->machine.batch, lanes ? lanes : LANES_LIMIT, TOY_SIZE, error)) {
        free(self);
        return NULL;
    }
    self->toy = (const Toy *)spec;
    self->machine.ops = &ops;
    self->machine.traits.tells_lag = true;
    self->machine.stack_pointer_row = TOY_SP;
    return &self->machine;
}

static const MachineBackend backend = {.open = open_machine};

static void *open_instance(void *context, Machine *machine, Error *error) {
    (void)context, (void)error;
    return machine;
}

static void close_instance(void *instance) {
    (void)instance;
}

static void peek(const Machine *machine, uint32_t lane, uint8_t state[TOY_NOISE]) {
    for (uint32_t row = 0; row < TOY_NOISE; row++) {
        state[row] = batch_row(&machine->batch, row)[lane];
    }
}

static void evaluate(void *instance, Evaluation *evaluation) {
    const Toy *toy = ((const ToyMachine *)instance)->toy;
    FOR_EACH_LANE(lane, evaluation->active) {
        uint8_t state[TOY_NOISE];
        peek(evaluation->machine, lane, state);
        evaluation->goal |= (LaneSet)(toy->problem.evaluator.has_goal && is_goal(toy, state)) << lane;
        evaluation->failed |= (LaneSet)(cell_of(toy, state) == PIT) << lane;
        evaluation->score[lane] = toy_score(toy, state);
        evaluation->x[lane] = state[TOY_X];
        evaluation->y[lane] = state[TOY_Y];
        evaluation->carried[lane] += toy->problem.strategy == SEARCH_AUTO ? 0 : state[TOY_X];
    }
}

static void allow(void *instance, uint32_t depth, LaneSet active, LaneSet *allowed) {
    (void)depth;
    FOR_EACH_LANE(lane, active) {
        uint8_t state[TOY_NOISE];
        const Toy *toy = ((const ToyMachine *)instance)->toy;
        peek(instance, lane, state);
        for (uint32_t i = 0; i < toy->problem.input_count; i++) {
            allowed[i] &= ~((LaneSet)!may_try(toy, state, inputs[i]) << lane);
        }
    }
}

void toy_create(Toy *toy, uint64_t seed) {
    static const uint8_t cells[] = {WALL, WALL, WALL, WALL, PIT, COIN, MUD, MUD, JAM};
    Random random = {seed};
    *toy = (Toy){.start = {[TOY_TIMER] = BOOT_FRAMES, [TOY_SP] = 0xFF},
                 .goal_x = TOY_SIDE - 1,
                 .goal_y = TOY_SIDE - 2,
                 .brakes_only_when_moving = seed % 2};
    for (uint32_t i = 1; i < TOY_SIDE * TOY_SIDE; i++) {
        const uint32_t kind = random_below(&random, 4 * COUNT_OF(cells));
        toy->map[i / TOY_SIDE][i % TOY_SIDE] = kind < COUNT_OF(cells) ? cells[kind] : FLOOR;
    }
    toy->map[toy->goal_y][toy->goal_x] = FLOOR;
    toy->spec.backend = &backend;
    toy->problem =
        (SearchProblem){.spec = &toy->spec,
                        .start = toy->start,
                        .inputs = inputs,
                        .input_count = TOY_INPUTS + toy->brakes_only_when_moving,
                        .evaluator = {toy, open_instance, close_instance, evaluate,
                                      toy->brakes_only_when_moving ? allow : NULL, .has_goal = true},
                        .strategy = SEARCH_EXHAUSTIVE,
                        .fingerprint = seed};
}

void toy_clear(Toy *toy) {
    memset(toy->map, FLOOR, sizeof toy->map);
}

void toy_keep_pad(Toy *toy) {
    toy->pad_copies = (PadCopies){.count = 1, .rows = {TOY_HELD}};
    for (size_t i = 0; i < COUNT_OF(inputs) * COUNT_OF(inputs); i++) {
        toy->pad_copies.values[0][i / COUNT_OF(inputs)][i % COUNT_OF(inputs)] =
            (uint8_t)inputs[i % COUNT_OF(inputs)];
    }
    toy->brakes_only_when_moving = false;
    toy->problem.evaluator.allow = NULL;
    toy->problem.input_count = COUNT_OF(inputs);
    toy->problem.pad_copies = &toy->pad_copies;
}

int toy_play(const Toy *toy, const Route *route, uint8_t *state) {
    memcpy(state, toy->start, TOY_SIZE);
    for (uint32_t frame = 0; frame < route->frames + route->coast; frame++) {
        const Input input = frame < route->frames ? route->inputs[frame] : 0;
        assert_true(may_try(toy, state, input) || toy->problem.reference);
        advance(toy, state, input);
        assert_false(is_lost(toy, state));
        if (toy->problem.evaluator.has_goal && is_goal(toy, state)) {
            return (int)frame + 1;
        }
    }
    return TOY_NO_ROUTE;
}

// All that decides how a state plays on, as a small number.
enum { SPEEDS = 2 * TOP_SPEED + 1, POSITIONS = TOY_SIDE * TOY_SIDE * SPEEDS * SPEEDS * 4 * 2 };

static uint32_t number_of(const uint8_t *state) {
    uint32_t number = (uint32_t)state[TOY_X] * TOY_SIDE + state[TOY_Y];
    number = number * SPEEDS + (uint8_t)(state[TOY_VX] + TOP_SPEED);
    number = number * SPEEDS + (uint8_t)(state[TOY_VY] + TOP_SPEED);
    return (number * 4 + state[TOY_COINS]) * 2 + state[TOY_LAG];
}

static void state_of(uint32_t number, uint8_t *state) {
    memset(state, 0, TOY_SIZE);
    state[TOY_LAG] = number % 2;
    state[TOY_COINS] = number / 2 % 4;
    state[TOY_VY] = (uint8_t)(number / 8 % SPEEDS - TOP_SPEED);
    state[TOY_VX] = (uint8_t)(number / 8 / SPEEDS % SPEEDS - TOP_SPEED);
    state[TOY_Y] = number / 8 / SPEEDS / SPEEDS % TOY_SIDE;
    state[TOY_X] = (uint8_t)(number / 8 / SPEEDS / SPEEDS / TOY_SIDE);
}

// Replaces the set of positions with those one frame on.
static void advance_all(const Toy *toy, bool *reached) {
    bool next[POSITIONS] = {0};
    for (uint32_t number = 0; number < POSITIONS; number++) {
        for (uint32_t i = 0; reached[number] && i < toy->problem.input_count; i++) {
            uint8_t state[TOY_SIZE];
            state_of(number, state);
            if (may_try(toy, state, inputs[i])) {
                advance(toy, state, inputs[i]);
                next[number_of(state)] |= !is_lost(toy, state);
            }
        }
    }
    memcpy(reached, next, sizeof next);
}

static bool coasts_home(const Toy *toy, uint32_t number, uint32_t coast) {
    uint8_t state[TOY_SIZE];
    state_of(number, state);
    for (; coast > 0 && !is_goal(toy, state) && !is_lost(toy, state); coast--) {
        advance(toy, state, 0);
    }
    return is_goal(toy, state);
}

int toy_fewest_frames(const Toy *toy, uint32_t coast) {
    enum { LONGEST = 60 };
    bool reached[POSITIONS] = {0};
    reached[number_of(toy->start)] = true;
    for (int frames = BOOT_FRAMES; frames < LONGEST; frames++) {
        for (uint32_t number = 0; number < POSITIONS; number++) {
            if (reached[number] && coasts_home(toy, number, coast)) {
                return frames;
            }
        }
        advance_all(toy, reached);
    }
    return TOY_NO_ROUTE;
}

int toy_best_score(const Toy *toy, uint32_t frames) {
    bool reached[POSITIONS] = {0};
    reached[number_of(toy->start)] = true;
    for (uint32_t frame = BOOT_FRAMES; frame < frames; frame++) {
        advance_all(toy, reached);
    }
    int best = INT32_MIN;
    for (uint32_t number = 0; number < POSITIONS; number++) {
        uint8_t state[TOY_SIZE];
        state_of(number, state);
        best = reached[number] ? MAX(best, toy_score(toy, state)) : best;
    }
    return best;
}

void toy_create_endless(Toy *toy, uint8_t *roles) {
    toy_create(toy, 0);
    toy_clear(toy);
    memset(roles, ROLE_MEMORY, TOY_SIZE);
    toy->problem.roles = roles;
}
