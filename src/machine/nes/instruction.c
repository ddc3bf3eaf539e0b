#include "machine/nes/instruction.h"

#include <ctype.h>
#include <stdio.h>

static const struct {
    const char *before;
    const char *after;
} syntax[] = {
    [MODE_IMPLIED] = {"", ""},        [MODE_ACCUMULATOR] = {" a", ""},   [MODE_IMMEDIATE] = {" #", ""},
    [MODE_RELATIVE] = {" ", ""},      [MODE_ZERO_PAGE] = {" ", ""},      [MODE_ZERO_PAGE_X] = {" ", ",x"},
    [MODE_ZERO_PAGE_Y] = {" ", ",y"}, [MODE_INDIRECT_X] = {" (", ",x)"}, [MODE_INDIRECT_Y] = {" (", "),y"},
    [MODE_ABSOLUTE] = {" ", ""},      [MODE_ABSOLUTE_X] = {" ", ",x"},   [MODE_ABSOLUTE_Y] = {" ", ",y"},
    [MODE_INDIRECT] = {" (", ")"},
};

uint16_t instruction_operand(const uint8_t *bytes, uint16_t pc) {
    const uint32_t length = instruction_length(bytes[0]);
    if (opcodes[bytes[0]].mode == MODE_RELATIVE) {
        return (uint16_t)(pc + 2 + (int8_t)bytes[1]);
    }
    return (uint16_t)(length == 3 ? bytes[1] | bytes[2] << 8 : length == 2 ? bytes[1] : 0);
}

InstructionText instruction_text(const uint8_t *bytes, uint16_t pc, const char *name) {
    const Opcode *opcode = &opcodes[bytes[0]];
    const Mode mode = opcode->mode;
    const uint16_t operand = instruction_operand(bytes, pc);
    char number[8] = "";
    if (mode >= MODE_IMMEDIATE && !name) {
        snprintf(number, sizeof number, mode >= MODE_ABSOLUTE || mode == MODE_RELATIVE ? "$%04X" : "$%02X",
                 operand);
    }
    const bool widened = mode >= MODE_ABSOLUTE && opcode_access(opcode) != ACCESS_NONE && operand < 0x100;
    InstructionText result;
    snprintf(result.text, sizeof result.text, "%c%c%c%s%s%s%s", tolower(opcode->name[0]),
             tolower(opcode->name[1]), tolower(opcode->name[2]), syntax[mode].before, widened ? "a:" : "",
             name && mode >= MODE_IMMEDIATE ? name : number, syntax[mode].after);
    return result;
}
