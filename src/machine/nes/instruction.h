// One 6502 instruction as text, in ca65's syntax: `lda ($10),y`.
#pragma once

#include <stddef.h>

#include "machine/nes/opcodes.h"

typedef struct {
    char text[160];
} InstructionText;

static inline uint32_t instruction_length(uint8_t opcode) {
    return mode_length(opcodes[opcode].mode);
}

// The address or value that the instruction at `pc` names; for a branch, where it goes.
// Both functions read instruction_length(bytes[0]) bytes.
uint16_t instruction_operand(const uint8_t *bytes, uint16_t pc);

// `name`, if not NULL, stands in place of the operand's number. An absolute address below $100 is marked
// `a:`, so that it assembles to the same bytes.
InstructionText instruction_text(const uint8_t *bytes, uint16_t pc, const char *name);
