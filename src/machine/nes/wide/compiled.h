// Runs compiled code (compiler/compiler.h) between the interpreter's turns.
#pragma once

#include "machine/nes/wide/control.h"

// With no more cycles left than this, hardly a block would fit.
enum { NEAR_DEADLINE = 16 };
enum { USUAL_COMPILE_THRESHOLD = 128 };

static void diverge_at(Cpu *cpu, uint32_t next, uint32_t operand) {
    cpu->place = cpu->handover.stack << PLACE_STACK_SHIFT | next;
    diverge(cpu, cpu->lanes & ~cpu->handover.staying, operand);
}

static const CompilerTarget compiler_target = {
    .part_lanes = PART_LANES,
    .fields = {[FIELD_A] = offsetof(Cpu, live.a),
               [FIELD_RESULT] = offsetof(Cpu, live.result),
               [FIELD_CARRY] = offsetof(Cpu, live.carry),
               [FIELD_X] = offsetof(Cpu, live.x),
               [FIELD_Y] = offsetof(Cpu, live.y),
               [FIELD_OVERFLOW] = offsetof(Cpu, live.overflow),
               [FIELD_DATA] = offsetof(Cpu, data),
               [FIELD_OPERAND_LOW] = offsetof(Cpu, operand.low),
               [FIELD_OPERAND_HIGH] = offsetof(Cpu, operand.high),
               [FIELD_MASK] = offsetof(Cpu, mask),
               [FIELD_NEGATIVE] = offsetof(Cpu, live.negative),
               [FIELD_LANES] = offsetof(Cpu, lanes),
               [FIELD_LEADER] = offsetof(Cpu, leader),
               [FIELD_LEFT] = offsetof(Cpu, left),
               [FIELD_LAST] = offsetof(Cpu, last),
               [FIELD_EXECUTED] = offsetof(Cpu, executed),
               [FIELD_NEXT_PLACE] = offsetof(Cpu, next_place),
               [FIELD_REMAPPED] = offsetof(Cpu, remapped),
               [FIELD_PAGES] = offsetof(Cpu, pages),
               [FIELD_RAM_ROWS] = offsetof(Cpu, ram_rows),
               [FIELD_HANDOVER] = offsetof(Cpu, handover)},
    .helpers = {[HELPER_READ] = (HelperCode *)bus_read,
                [HELPER_WRITE] = (HelperCode *)bus_write,
                [HELPER_READ_ARRAY] = (HelperCode *)array_read,
                [HELPER_WRITE_ARRAY] = (HelperCode *)array_write,
                [HELPER_BEGIN_MODIFY] = (HelperCode *)bus_begin_modify,
                [HELPER_END_MODIFY] = (HelperCode *)bus_end_modify,
                [HELPER_WRITE_MODE_FLAGS] = (HelperCode *)write_mode_flags,
                [HELPER_DIVERGE] = (HelperCode *)diverge_at}};

// The machine's compiler is made when it first runs.
INLINE Compiler *find_compiler(Nes *nes) {
    if (COMPILES && !nes->tried_compiler) {
        nes->tried_compiler = true;
        nes->compiler = compiler_new(&compiler_target, nes->batch,
                                     nes->setup.compiles_at_once ? 1 : USUAL_COMPILE_THRESHOLD);
    }
    return COMPILES ? nes->compiler : NULL;
}

// A watched pass of a wait loop stays in the interpreter.
INLINE bool may_run_compiled(const Cpu *cpu, int32_t left) {
    return COMPILES && left > NEAR_DEADLINE && cpu->probe_place == PLACE_NONE && cpu->compiler;
}

// The instructions after which the interpreter looks for compiled code.
INLINE bool may_end_block(Operation operation, Mode mode) {
    return mode == MODE_RELATIVE || operation == OP_JMP || operation == OP_JSR || operation == OP_RTS ||
           operation == OP_RTI || operation == OP_PHP || operation == OP_PLP || operation == OP_TXS;
}

INLINE MemoryView memory_view(const Cpu *cpu) {
    return (MemoryView){cpu->nes->batch, cpu->pages, cpu->ram_rows, cpu->lanes};
}

OUT_OF_LINE bool find_code(Cpu *cpu) {
    if (cpu->banks_vary) {
        banks_cache_running(cpu);
    }
    const MemoryView view = memory_view(cpu);
    return compiler_find(cpu->compiler, &view, cpu->place & PLACE_PC);
}

// Takes the running group over from compiled code.
INLINE void take_over(Cpu *cpu, Exit exit) {
    cpu->place = cpu->handover.stack << PLACE_STACK_SHIFT | exit.pc;
    if (exit.context.scalar_x) {
        vec_put(&cpu->live.x, vec_of(cpu->handover.x));
    }
    if (exit.context.scalar_y) {
        vec_put(&cpu->live.y, vec_of(cpu->handover.y));
    }
    if (UNLIKELY(context_prepaid(exit.context) != 0)) {
        cpu->left += context_prepaid(exit.context);
        cpu->executed--;
    }
}

// Like choose_group(), but it runs on until it comes to an instruction for the interpreter.
OUT_OF_LINE bool run_compiled(Cpu *cpu) {
    Compiler *compiler = cpu->compiler;
    for (bool missed = false; choose_group(cpu);) {
        const uint32_t pc = cpu->place & PLACE_PC;
        if (!may_run_compiled(cpu, cpu->left) || cpu->place & PLACE_WAITING ||
            ((missed || compiler->entries[pc] == 0) && !find_code(cpu))) {
            return true;
        }
        cpu->handover.stack = cpu->place >> PLACE_STACK_SHIFT;
        const uint32_t number = compiler->host.enter(cpu, pc);
        Link *link = &compiler->links[number];
        missed = number == 0;
        take_over(cpu, missed ? (Exit){.pc = (uint16_t)cpu->handover.pc} : link->exit);
        if (UNLIKELY(link->exit.links)) {
            const MemoryView view = memory_view(cpu);
            compiler_follow(compiler, &view, link);
        }
        if (!missed && cpu->left > 0 && !cpu->remapped && cpu->place < cpu->next_place) {
            return true;
        }
    }
    return false;
}
