// Experiments on a game: play short scripts from given states, some with a byte changed, and see what
// happens.
//
// No answer depends on threads or lanes: a trial's outcome is its own, and all chance comes from one seeded
// generator, drawn in the order of the trials.
#pragma once

#include "base/buffer.h"
#include "base/random.h"
#include "search/pool.h"

#define PAD_DIRECTIONS ((Input)(PAD_UP | PAD_DOWN | PAD_LEFT | PAD_RIGHT))
#define PAD_MENU_BUTTONS ((Input)(PAD_START | PAD_SELECT))

typedef struct {
    WorkerPool *pool;
    const Machine *machine; // for its traits, names and addresses
    MachineTraits traits;
    uint32_t size; // of a state
    // What the trials' keys cover; NULL for no keys. The caller may hide and show plain rows between runs.
    uint8_t *roles;
    const Input *choices; // what random play holds
    uint32_t choice_count;
    Random random;
    uint32_t depth; // at which the trials begin, for the evaluator
    uint64_t steps;
    Buffer blocks; // pointers, for trials_alloc
    Error *error;
} TrialRunner;

// Binds the pool until the runner is closed, which must be done either way. `evaluator` and `roles` may be
// NULL. With an evaluator, the stage, the goal and failure count as part of a key. `error` takes all later
// failures too. Only memory can fail.
bool trials_open(TrialRunner *runner, WorkerPool *pool, const Evaluator *evaluator, const uint8_t *roles,
                 Error *error);
void trials_close(TrialRunner *runner);
// For a runner with no evaluator: from now on its keys cover all that matters in play from `state`.
bool trials_use_machine_roles(TrialRunner *runner, const uint8_t *state);

// Zeroed memory that lasts until the runner is closed.
void *trials_alloc(TrialRunner *runner, size_t count, size_t size);

// Random play: each choice is held for some frames, as a player would.
void trials_random_inputs(TrialRunner *runner, Input *inputs, uint32_t frames);

typedef struct {
    const uint8_t *from;
    const Input *inputs;
    uint8_t *to;    // if not NULL, takes the last state. It may be `from`, if no other trial starts there
    uint8_t *trace; // if not NULL, takes the watched rows after each frame
    uint32_t row;   // `poke` is added to this byte first
    uint16_t stage; // moves on with the state
    uint8_t poke;
    uint8_t pinned; // that byte is set to this before each of the first `pinned_frames`
    uint32_t pinned_frames;

    bool over;        // it has crashed, failed or reached the goal
    uint64_t key;     // of the last state
    uint64_t history; // a hash of the keys after every frame, until it is over
} TrialRun;

typedef struct {
    uint32_t *items;
    uint32_t count;
} RowList;

void trials_play(TrialRunner *runner, TrialRun *trials, size_t count, uint32_t frames, RowList watched);

// Two states with one key, which the same inputs take to different keys.
typedef struct {
    const uint8_t *a;
    const uint8_t *b;
    const Input *inputs;
    uint32_t frames;
    uint16_t stage;
} TwinStates;

// Finds a row that is the cause, of those `suspects` in which the twins differ: taking it from b changes what
// becomes of a. Gives NO_ROW if the suspects do not explain it. `spare` is room for a state.
int32_t trials_find_cause(TrialRunner *runner, const TwinStates *twins, RowList suspects, uint8_t *spare);

// The first row from `row` on in which two states differ; runner->size if there is none.
uint32_t trials_next_difference(const TrialRunner *runner, const uint8_t *a, const uint8_t *b, uint32_t row);

// Whether two states differ on the screen. Games keep a record of the pad even while they ignore it, so
// memory is compared only on a machine that does not show its picture.
bool trials_look_different(const TrialRunner *runner, const uint8_t *a, const uint8_t *b);

// How far a byte is from another, by the shorter way round.
static inline int byte_gap(uint8_t value, uint8_t from) {
    return (int8_t)(value - from);
}

// The row must have one.
uint32_t trials_address(const TrialRunner *runner, uint32_t row);
// The nth nearest row by address: the row itself, the one after, the one before, and so on. May be NO_ROW.
int32_t trials_neighbour(const TrialRunner *runner, uint32_t row, uint32_t n);
