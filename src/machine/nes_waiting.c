#include "machine/nes_waiting.h"

#include "machine/nes/instruction.h"
#include "machine/nes/wait_loop.h"
#include "machine/nes_machine.h"

enum { JMP_ABSOLUTE = 0x4C, BRANCH_MASK = 0x1F, BRANCH_PATTERN = 0x10, LONGEST_INSTRUCTION = 3 };

static void read_code(const Machine *machine, uint32_t lane, uint32_t address, uint8_t *code, uint32_t size) {
    for (uint32_t i = 0; i < size; i++) {
        code[i] = machine_read(machine, lane, address + i);
    }
}

bool nes_machine_in_wait_loop(const Machine *machine, uint32_t lane, uint16_t pc, uint16_t *loop_start) {
    uint8_t code[LONGEST_WAIT_LOOP];
    // Tries each jump ahead that leads back to here or before.
    for (uint32_t at = pc, end = 0; at < (uint32_t)pc + LONGEST_WAIT_LOOP; at = end) {
        read_code(machine, lane, at, code, LONGEST_INSTRUCTION);
        end = at + instruction_length(code[0]);
        const bool jumps = code[0] == JMP_ABSOLUTE || (code[0] & BRANCH_MASK) == BRANCH_PATTERN;
        const uint16_t start = instruction_operand(code, (uint16_t)at);
        if (jumps && start <= pc && end - start <= LONGEST_WAIT_LOOP) {
            WaitLoop loop;
            read_code(machine, lane, start, code, end - start);
            if (wait_loop_analyse(code, start, end - start, &loop)) {
                *loop_start = start;
                return true;
            }
        }
    }
    return false;
}

bool nes_machine_is_waiting(const Machine *machine, uint32_t lane) {
    return nes_machine_in_wait_loop(machine, lane, nes_machine_pc(machine, lane), &(uint16_t){0});
}
