// Habits of NES programmers that decide where the code goes next.
#pragma once

#include "workbench/code/map.h"

typedef struct {
    bool takes_return_address; // so what follows the call is its data
    bool jumps_by_table;       // and that data is a list of addresses
    bool switches_banks;
} Callee;

// Judges a subroutine by its first few instructions.
Callee idiom_callee(const CodeMap *map, uint32_t offset);

// Where a list of routines' addresses lies in PRG.
typedef struct {
    uint32_t low;    // the first entry's low byte...
    uint32_t high;   // ...and its high byte
    uint32_t stride; // 2 for words, 1 where the halves are kept apart
    uint32_t bias;   // 1 where it is reached by RTS, which adds that
} JumpTable;

// Whether a straight run of instructions, given by their offsets, ends by jumping through a table:
// `lda high,x / pha / lda low,x / pha / rts`, or the same with `sta` and `jmp (pointer)`.
bool idiom_jump_table(const CodeMap *map, const uint32_t *run, size_t count, JumpTable *table);

// Whether the instruction before a branch makes it certain, as in `lda #0 / beq` or `bcc / bcs`.
bool idiom_always_branches(const uint8_t *before, const uint8_t *branch);

bool idiom_ends_routine(const uint8_t *instruction);
bool idiom_writes_to_mapper(const uint8_t *instruction);
// What no working program has: a jam, or padding.
bool idiom_is_nonsense(const uint8_t *instruction);
// What is far likelier to be data than code: a rare opcode, or an address where there is nothing.
bool idiom_is_odd(const uint8_t *instruction);
// One of the few operations that make up most of any program.
bool idiom_is_common(const uint8_t *instruction);
