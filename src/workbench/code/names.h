// The user's symbols and the console's registers, looked up by place.
#pragma once

#include "machine/nes/instruction.h"
#include "profile/symbols.h"
#include "workbench/code/banks.h"

typedef struct {
    Symbols *symbols;
    const Banks *banks;
    uint32_t *owners; // for each address below ROM_START, then each byte of PRG: 1 + its symbol's index, or 0
} CodeNames;

typedef struct {
    char text[128];
} CodeName;

// Adds the registers to `symbols`, and completes the places of those in ROM. Both must outlive the names.
bool code_names_create(CodeNames *names, Symbols *symbols, const Banks *banks, Error *error);
void code_names_free(CodeNames *names);

// The symbol that covers a place; NULL if none does. `offset` is NOT_IN_ROM for RAM and registers.
const Symbol *code_names_symbol(const CodeNames *names, uint32_t address, int32_t offset);
// Its name, and how far into it the place is: "lives" or "balls+3". Empty if it has none.
CodeName code_names_text(const CodeNames *names, uint32_t address, int32_t offset);

// The last name at or before an offset in its bank; "" if there is none.
const char *code_names_routine(const CodeNames *names, int32_t offset);

// The instruction at `pc` with its operand named. `target` is the operand's offset in PRG, or NOT_IN_ROM.
InstructionText code_names_instruction(const CodeNames *names, const uint8_t *bytes, uint16_t pc,
                                       int32_t target);
