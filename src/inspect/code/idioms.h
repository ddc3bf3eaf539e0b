// Habits of NES programmers that decide where the code goes next.
#pragma once

#include "inspect/code/map.h"

typedef struct {
    bool takes_return_address; // so what follows the call is its data
    bool jumps_by_table;       // and that data is a list of addresses
    bool switches_banks;
} Callee;

// Judges a subroutine by its first few instructions.
Callee idiom_callee(const CodeMap *map, uint32_t offset);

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
