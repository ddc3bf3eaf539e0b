// The routines that the CPU is in, followed step by step. It goes by the stack pointer, so it survives
// routines that drop their return address.
#pragma once

#include "workbench/code/steps.h"

enum { CALL_DEPTH_LIMIT = 128 };

typedef struct {
    int32_t rom_offset; // or NOT_IN_ROM
    uint16_t address;
} CodePlace;

typedef struct {
    CodePlace routine;
    CodePlace site;  // of the JSR
    Entered entered; // if it is an interrupt's handler
    uint8_t s;       // on entry
    uint64_t serial; // from 1, different for each call
} ActiveCall;

// A zeroed stack is empty.
typedef struct {
    ActiveCall calls[CALL_DEPTH_LIMIT];
    uint32_t depth;
    uint64_t serials;
} CallStack;

// Call both for each step. Between them, the stack is the one that the step ran in.
void calls_before(CallStack *stack, const CodeStep *step);
void calls_after(CallStack *stack, const CodeStep *step);
// Takes the trap off a step, unless the stack needs to see it.
void calls_clear_trap(const CodeStep *step);

static inline CodePlace step_place(const CodeStep *step) {
    return (CodePlace){step->cpu.rom_offset, step->cpu.pc};
}

static inline bool places_equal(CodePlace a, CodePlace b) {
    return a.rom_offset == b.rom_offset && (a.rom_offset != NOT_IN_ROM || a.address == b.address);
}
