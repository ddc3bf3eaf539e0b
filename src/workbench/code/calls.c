#include "workbench/code/calls.h"

#include "machine/nes/instruction.h"
#include "machine/nes_machine.h"

enum { INTERRUPT_PUSHES = 3 };

static void leave_to(CallStack *stack, int32_t s) {
    while (stack->depth > 0 && stack->calls[stack->depth - 1].s < s) {
        stack->depth--;
    }
}

static void enter(CallStack *stack, ActiveCall call) {
    if (stack->depth < CALL_DEPTH_LIMIT) {
        call.serial = ++stack->serials;
        stack->calls[stack->depth++] = call;
    }
}

void calls_before(CallStack *stack, const CodeStep *step) {
    const NesInstruction *cpu = &step->cpu;
    leave_to(stack, cpu->s + (cpu->entered ? INTERRUPT_PUSHES : 0));
    if (cpu->entered) {
        enter(stack, (ActiveCall){step_place(step), step_place(step), cpu->entered, .s = cpu->s});
    }
}

void calls_after(CallStack *stack, const CodeStep *step) {
    const NesInstruction *cpu = &step->cpu;
    const Operation operation = opcodes[cpu->bytes[0]].operation;
    const int32_t s = cpu->s - operation_pushes(operation);
    leave_to(stack, s);
    if (operation == OP_JSR) {
        const uint16_t target = instruction_operand(cpu->bytes, cpu->pc);
        const CodePlace routine = {nes_machine_rom_offset(step->machine, 0, target), target};
        enter(stack, (ActiveCall){routine, step_place(step), .s = (uint8_t)s});
    }
}

void calls_clear_trap(const CodeStep *step) {
    const Operation operation = opcodes[step->cpu.bytes[0]].operation;
    if (step->cpu.rom_offset != NOT_IN_ROM && operation != OP_JSR && operation != OP_RTS &&
        operation != OP_RTI) {
        nes_machine_traps(step->machine).code[step->cpu.rom_offset] = 0;
    }
}
