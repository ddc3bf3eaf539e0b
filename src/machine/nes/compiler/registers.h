// Keeps a block's values in the host's registers while its code is written, step by step.
#pragma once

#include "machine/nes/compiler/host.h"

enum { NO_REGISTER = 0xFF, SLOTS = 32, FIRST_WIDE_SLOT = 16 }; // a slot is a general register or a wide one

typedef struct {
    Operand memory;    // that holds it too, if any
    uint16_t last_use; // 0 if it is not needed
    uint8_t slot;
    uint8_t wanted; // the slot of the Home that it is bound for
    bool narrow;    // its first part stands for all
} Location;

typedef struct {
    const Host *host;
    const Block *block;
    Assembler *assembler;
    uint32_t now;    // the step being written
    uint32_t pinned; // the slots that it has been given
    uint32_t whole;  // those in which a narrow value fills every part
    uint32_t spills;
    Value held[SLOTS];
    Location locations[BLOCK_STEPS];
} Allocator;

// Finds which steps are needed, and until when.
void registers_begin(Allocator *allocator);

// These return a register's number, general or wide. It is the step's until the step ends.
uint32_t registers_load(Allocator *allocator, Value value);
uint32_t registers_spare_wide(Allocator *allocator);
// For the step's own value. It may be that of an input which is not needed later, unless that is `apart`.
uint32_t registers_result(Allocator *allocator, Value apart);

// A scalar as a register of so many bytes, or as a number.
Operand registers_scalar(Allocator *allocator, Value value, uint32_t size);
// Chooses between a vector's register and its memory. registers_part() then gives each part of it.
void registers_reach(Allocator *allocator, Value value);
Operand registers_part(const Allocator *allocator, Value value, uint32_t part);

// The value stays in `memory` until it is needed.
void registers_leave_in(Allocator *allocator, Operand memory);
// Before the value's memory is overwritten.
void registers_rescue(Allocator *allocator, Value value);
// Puts the step's `homes` in place.
void registers_settle(Allocator *allocator);
// Before a call, which keeps only those.
void registers_spill_others(Allocator *allocator);
