// A bench for experiments on a game: play short scripts from given states, some with a byte changed, and see
// what comes of them.
//
// No answer depends on how many lanes the machine has: a trial's outcome is its own, and all chance comes
// from one seeded generator, drawn in the order of the trials.
#pragma once

#include "base/buffer.h"
#include "base/random.h"
#include "machine/spec.h"
#include "search/evaluator.h"
#include "search/key.h"

typedef struct {
    const MachineSpec *spec;
    Machine *machine;
    uint32_t size; // of a state
    // What the trials' keys cover. The caller may hide and show plain rows between runs.
    uint8_t *roles;
    const Input *choices; // what random play holds
    uint32_t choice_count;
    Random random;
    uint64_t steps;
    uint32_t depth; // at which the trials begin, for the evaluator

    const Evaluator *evaluator;
    void *instance;
    Keyer *keyer;
    Changes changes;
    Buffer blocks; // pointers, for lab_new
    Error *error;
} Lab;

// Close the lab either way. `error` takes all later failures too. Only memory can fail.
bool lab_open(Lab *lab, const MachineSpec *spec, const uint8_t *roles, Error *error);
void lab_close(Lab *lab);
// From now on the stage, the goal and failure count as part of a key, and the last two end a history.
bool lab_instance_evaluator(Lab *lab, const Evaluator *evaluator);

// Zeroed memory that lasts until the lab is closed.
void *lab_new(Lab *lab, size_t count, size_t size);

// Random play: each choice is held for some frames, as a player would.
void lab_script(Lab *lab, Input *inputs, uint32_t frames);

typedef struct {
    const uint8_t *from;
    const Input *inputs;
    uint8_t *to;    // if not NULL, takes the last state. It may be `from`, if no other trial starts there
    uint8_t *trace; // if not NULL, takes the watched rows after each frame
    uint32_t row;   // `nudge` is added to this byte first
    uint16_t stage; // moves on with the state
    uint8_t nudge;

    bool over;        // it has crashed, failed or reached the goal
    uint64_t key;     // of the last state
    uint64_t history; // a hash of the keys after every frame
} Trial;

typedef struct {
    uint32_t *items;
    uint32_t count;
} Rows;

void lab_play(Lab *lab, Trial *trials, size_t count, uint32_t frames, Rows watched);

// Two states with one key, which the same inputs take to different keys.
typedef struct {
    const uint8_t *a;
    const uint8_t *b;
    const Input *inputs;
    uint32_t frames;
    uint16_t stage;
} Twins;

// Finds a row that is to blame, of those `suspects` in which the twins differ: taking it from b changes what
// becomes of a. Gives NO_ROW if the suspects do not explain it. `spare` is room for a state.
int32_t lab_blame(Lab *lab, const Twins *twins, Rows suspects, uint8_t *spare);

// The first row from `row` on in which two states differ; lab->size if there is none.
uint32_t lab_next_difference(const Lab *lab, const uint8_t *a, const uint8_t *b, uint32_t row);

// False for a row that has no address, such as one of video memory.
bool lab_address(const Machine *machine, uint32_t row, uint32_t *address);
