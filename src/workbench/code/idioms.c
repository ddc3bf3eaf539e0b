#include "workbench/code/idioms.h"

#include "machine/nes/instruction.h"

enum { CALLEE_INSTRUCTIONS = 24 };

bool idiom_ends_routine(const uint8_t *instruction) {
    const Operation operation = opcodes[instruction[0]].operation;
    return operation == OP_RTS || operation == OP_RTI || operation == OP_JMP;
}

bool idiom_writes_to_mapper(const uint8_t *instruction) {
    const Opcode *opcode = &opcodes[instruction[0]];
    return opcode_access(opcode) == ACCESS_WRITE && instruction_operand(instruction, 0) >= ROM_START;
}

Callee idiom_callee(const CodeMap *map, uint32_t offset) {
    Callee callee = {0};
    int depth = 0;
    bool branched = false;
    for (int i = 0; i < CALLEE_INSTRUCTIONS && offset + instruction_length(map->prg[offset]) < map->size;
         i++) {
        const uint8_t *bytes = map->prg + offset;
        const Opcode *opcode = &opcodes[bytes[0]];
        const Operation operation = opcode->operation;
        depth += (operation == OP_PHA || operation == OP_PHP) - (operation == OP_PLA || operation == OP_PLP);
        branched |= opcode->mode == MODE_RELATIVE;
        callee.takes_return_address |= depth <= -2 && !branched;
        callee.switches_banks |= idiom_writes_to_mapper(bytes);
        if (idiom_ends_routine(bytes)) {
            callee.jumps_by_table = callee.takes_return_address && opcode->mode == MODE_INDIRECT;
            break;
        }
        offset += mode_length(opcode->mode);
    }
    return callee;
}

// The offset of the table that an instruction loads from, or NOT_IN_ROM.
static int32_t table_loaded_by(const CodeMap *map, uint32_t offset) {
    const Opcode *opcode = &opcodes[map->prg[offset]];
    const bool indexed = opcode->mode == MODE_ABSOLUTE_X || opcode->mode == MODE_ABSOLUTE_Y;
    return opcode->operation == OP_LDA && indexed ? map->targets[offset] : NOT_IN_ROM;
}

bool idiom_jump_table(const CodeMap *map, const uint32_t *run, size_t count, JumpTable *table) {
    const uint8_t *jump = map->prg + run[count - 1];
    const bool returns = opcodes[jump[0]].operation == OP_RTS;
    if (!returns && opcodes[jump[0]].mode != MODE_INDIRECT) {
        return false;
    }
    int32_t halves[2] = {NOT_IN_ROM, NOT_IN_ROM};
    uint32_t pushes = 0;
    for (size_t i = count - 1; i-- > 1;) {
        const uint8_t *bytes = map->prg + run[i];
        const Operation operation = opcodes[bytes[0]].operation;
        if (returns && operation == OP_PLA) {
            break;
        }
        const uint32_t half =
            returns ? pushes : (uint32_t)(instruction_operand(bytes, 0) - instruction_operand(jump, 0));
        if (operation == (returns ? OP_PHA : OP_STA) && half < 2) {
            halves[half] = table_loaded_by(map, run[i - 1]);
            pushes++;
        }
    }
    // With an INX or INY between them, both loads name the same place.
    const int32_t gap = halves[1] - halves[0];
    *table = (JumpTable){(uint32_t)halves[0], (uint32_t)halves[1] + (gap == 0), gap == 0 || gap == 1 ? 2 : 1,
                         returns};
    return halves[0] != NOT_IN_ROM && halves[1] != NOT_IN_ROM;
}

bool idiom_always_branches(const uint8_t *before, const uint8_t *branch) {
    const Opcode *first = &opcodes[before[0]];
    const Operation test = opcodes[branch[0]].operation;
    if (first->mode == MODE_RELATIVE) {
        // Opposite branches differ in this bit alone.
        return (before[0] ^ branch[0]) == 0x20;
    }
    if (first->mode == MODE_IMMEDIATE &&
        (first->operation == OP_LDA || first->operation == OP_LDX || first->operation == OP_LDY)) {
        return test == (before[1] == 0 ? OP_BEQ : OP_BNE) || test == (before[1] < 0x80 ? OP_BPL : OP_BMI);
    }
    return (first->operation == OP_CLC && test == OP_BCC) || (first->operation == OP_SEC && test == OP_BCS) ||
           (first->operation == OP_CLV && test == OP_BVC);
}

bool idiom_is_nonsense(const uint8_t *instruction) {
    return opcodes[instruction[0]].operation == OP_JAM ||
           (instruction[0] == 0xFF && instruction_operand(instruction, 0) == 0xFFFF);
}

// The few that new games use on purpose.
static bool is_useful_unofficial(const Opcode *opcode) {
    const Operation operation = opcode->operation;
    return operation == OP_AXS || operation == OP_ALR || operation == OP_ANC ||
           ((operation == OP_LAX || operation == OP_SAX) &&
            (opcode->mode == MODE_ZERO_PAGE || opcode->mode == MODE_ABSOLUTE));
}

bool idiom_is_odd(const uint8_t *instruction) {
    const Opcode *opcode = &opcodes[instruction[0]];
    const uint32_t address = opcode->mode >= MODE_ABSOLUTE ? instruction_operand(instruction, 0) : 0;
    const bool nothing_there = (address >= 0x0800 && address < 0x2000) ||
                               (address >= 0x2008 && address < 0x4000) ||
                               (address >= 0x4018 && address < 0x5000);
    // BIT also serves to skip two bytes, whatever they are.
    return !(opcode->official || is_useful_unofficial(opcode)) || opcode->operation == OP_BRK ||
           opcode->operation == OP_SED || (nothing_there && opcode->operation != OP_BIT) ||
           (opcode->mode == MODE_INDIRECT_X && !idiom_is_common(instruction));
}

bool idiom_is_common(const uint8_t *instruction) {
    switch (opcodes[instruction[0]].operation) {
    case OP_LDA:
    case OP_LDX:
    case OP_LDY:
    case OP_STA:
    case OP_STX:
    case OP_STY:
    case OP_CMP:
    case OP_BEQ:
    case OP_BNE:
    case OP_JSR:
    case OP_JMP:
        return true;
    default:
        return false;
    }
}
