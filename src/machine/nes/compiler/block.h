// A run of 6502 instructions as a list of simple steps, each of which gives a value or has an effect.
// translate.c writes it, and emit.c turns it into the host's code.
#pragma once

#include "machine/nes/compiler/target.h"

// How the first instruction of a block is made, after the plainer ways have failed there.
typedef enum {
    WAY_USUAL,
    WAY_OTHER_MEMORY, // a pointer leads to ROM and not to RAM, or the other way about
    WAY_HELPER,
    WAY_DIVERGING,        // lanes disagree on this branch, which has been paid for as taken
    WAY_DIVERGING_ACROSS, // likewise, with a page crossing
} Way;

// What a block may assume. An address has a version of its block for each Context that is often met there.
typedef struct {
    uint8_t way : 3;
    uint8_t revision : 2; // counts the versions that were tried for other bytes of code in RAM
    bool scalar_x : 1;    // the lanes agree on X, which is in a scalar register and not in the Cpu
    bool scalar_y : 1;
    bool not_negative : 1; // Registers.negative is empty
} Context;

// The cycles that are paid for a branch before it is known to diverge, or 0.
static inline int32_t context_prepaid(Context context) {
    return context.way == WAY_DIVERGING ? 3 : context.way == WAY_DIVERGING_ACROSS ? 4 : 0;
}

typedef struct {
    uint16_t pc;
    Context context;
    bool links; // it can become a jump to another block
} Exit;

typedef uint16_t Value; // the index of the step that gives it; 0 is none

// A uniform value is a vector with one byte in all lanes.
typedef enum { KIND_EFFECT, KIND_CONSTANT, KIND_SCALAR, KIND_UNIFORM, KIND_VECTOR } Kind;

// What stays in fixed registers from block to block.
typedef enum { HOME_A, HOME_RESULT, HOME_CARRY, HOME_X, HOME_Y, HOME_STACK, HOME_COUNT } Home;

// `a`, `b` and `c` are a step's inputs, and `n` is its number.
typedef enum {
    STEP_CONSTANT,
    STEP_HOME,   // what Home n holds at first
    STEP_SPREAD, // a constant or a scalar, as a vector
    STEP_ADD,
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_MAXIMUM,
    STEP_EQUAL, // up to here, the order of the inputs does not matter
    STEP_SUBTRACT,
    STEP_AND_NOT, // ~a & b
    STEP_GREATER, // signed
    STEP_SHIFT,   // right by one; the top bit is junk
    STEP_BLEND,   // b in the lanes of the mask a, otherwise c
    STEP_ADDRESS, // a + 256 b + c, in sixteen bits
    STEP_ROW,     // row n + a
    STEP_FIELD,
    STEP_LEADER_ROW, // the leader's byte of those two
    STEP_LEADER_FIELD,
    STEP_ROM, // the byte at address n + a, which lies in window `extra`

    STEP_STORE,    // b to row n + a, in the running lanes. With `extra`, its stretch needs its flag
    STEP_PUT,      // b to Field n
    STEP_NEGATIVE, // Registers.negative takes the top bits of b, or with none is emptied
    STEP_SPEND,    // n cycles for `extra` instructions
    STEP_CROSS,    // one more if a + b carries
    STEP_KEEP_STAYING,

    // From here on, a step first brings its `homes` in place. All but the first may take their exit.
    STEP_CALL,  // Helper n with the constants a and b, in the opcode `extra`
    STEP_CHECK, // that n cycles are left and, with `extra`, the banks unchanged, or else no group is in the
                // way
    STEP_GUARD_ZERO,  // a, in the running lanes
    STEP_GUARD_RANGE, // n <= a < n + extra
    STEP_GUARD_ROM,   // window n has some
    STEP_GUARD_FIELD, // the four bytes at offset n of the Cpu are `extra`
    STEP_BRANCH,      // on the BRANCH_ flags in n. The next exit is for lanes that disagree
    STEP_JUMP,
    STEP_DISPATCH, // to address a
} StepCode;

enum { BRANCH_IF_ZERO = 1, BRANCH_INVERTED = 2, BRANCH_OR_NEGATIVE = 4 }; // by default, if a's top bit is set

typedef struct {
    uint8_t code;
    uint8_t kind;
    uint16_t exit;
    Value in[3];
    Value homes[HOME_COUNT];
    int32_t number;
    int32_t extra;
} Step;

enum { BLOCK_STEPS = 1024, BLOCK_EXITS = 128 };

typedef struct {
    uint32_t count;
    uint32_t exit_count;
    bool runs_on; // its last step is a jump that is known to be reached
    Step steps[BLOCK_STEPS];
    Exit exits[BLOCK_EXITS];
} Block;

Value block_add(Block *block, Step step);
uint16_t block_add_exit(Block *block, Exit exit);
Value block_constant(Block *block, uint32_t number);
Value block_vector(Block *block, Value value);
// A step from STEP_ADD to STEP_SHIFT, of the narrowest kind that will do.
Value block_compute(Block *block, StepCode code, Value a, Value b);

static inline bool block_is_scalar(const Block *block, Value value) {
    return block->steps[value].kind <= KIND_SCALAR;
}

static inline bool block_is_constant(const Block *block, Value value) {
    return block->steps[value].kind == KIND_CONSTANT;
}
