#include "machine/nes/nearby_code.h"

#include "base/memory.h"

static uint32_t read_code(Lane *lane, uint16_t address) {
    return address >= 0x6000 ? lane_read_prg(lane, address) : lane_get(lane, address % RAM_SIZE);
}

bool last_instruction_started_dma(Lane *lane) {
    const Opcode *last = &opcodes[lane_get(lane, ROW_LAST)];
    if (last->mode != MODE_ABSOLUTE || opcode_access(last) != ACCESS_WRITE) {
        return false;
    }
    const uint16_t pc = (uint16_t)lane_get_word(lane, ROW_PC);
    return read_code(lane, (uint16_t)(pc - 2)) == 0x14 && read_code(lane, (uint16_t)(pc - 1)) == 0x40;
}

// The interpreter does not note a read's page crossing. No such read changes its own index, so it can be
// found again.
int32_t last_instruction_extra_cycles(Lane *lane) {
    const Opcode *last = &opcodes[lane_get(lane, ROW_LAST)];
    const bool indexed =
        last->mode == MODE_ABSOLUTE_X || last->mode == MODE_ABSOLUTE_Y || last->mode == MODE_INDIRECT_Y;
    if (!indexed || opcode_access(last) != ACCESS_READ) {
        return __builtin_popcount(lane_get(lane, ROW_LAST_NOTES) & (LAST_BRANCH_TAKEN | LAST_BRANCH_CROSSED));
    }
    const uint32_t operand =
        read_code(lane, (uint16_t)((uint32_t)lane_get_word(lane, ROW_PC) + 1 - mode_length(last->mode)));
    const uint32_t low = last->mode == MODE_INDIRECT_Y ? lane_get(lane, operand) : operand;
    return low + lane_get(lane, last->mode == MODE_ABSOLUTE_X ? ROW_X : ROW_Y) > 0xFF;
}

const Opcode *nearby_opcode(Lane *lane, uint16_t address) {
    return &opcodes[read_code(lane, address)];
}

static int32_t find_write(Lane *lane, uint16_t address, int32_t spent) {
    enum { QUICKEST_WRITE = 3, JSR_TO_FIRST_PUSH = 4 };
    if (spent + QUICKEST_WRITE > LONGEST_INSTRUCTION) {
        return LONGEST_INSTRUCTION + 1;
    }
    const Opcode *opcode = nearby_opcode(lane, address);
    const Operation operation = opcode->operation;
    const int32_t after = spent + opcode->cycles;
    if (operation == OP_JSR) {
        return spent + JSR_TO_FIRST_PUSH;
    }
    if (opcode_access(opcode) >= ACCESS_WRITE || operation == OP_PHA || operation == OP_PHP) {
        return after;
    }
    const uint16_t next = (uint16_t)(address + mode_length(opcode->mode));
    if (opcode->mode == MODE_RELATIVE) {
        const uint32_t distance = (read_code(lane, (uint16_t)(address + 1)) ^ 0x80) - 0x80;
        const int32_t taken = find_write(lane, (uint16_t)(next + distance), after + 1);
        const int32_t passed = find_write(lane, next, after);
        return MIN(taken, passed);
    }
    // Returns and indirect jumps take so long that it does not matter where they go.
    const bool jumps = operation == OP_JMP;
    const uint32_t target =
        jumps ? read_code(lane, (uint16_t)(address + 1)) | read_code(lane, (uint16_t)(address + 2)) << 8
              : next;
    return find_write(lane, (uint16_t)target, after);
}

int32_t nearby_cycles_to_write(Lane *lane, uint16_t address) {
    return find_write(lane, address, 0);
}
