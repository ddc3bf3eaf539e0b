// What the OBSERVED builds do before an instruction: look for a trap (observer.h), and if there is one, tell
// the observer and the watchpoints.
#pragma once

#include "machine/nes/wide/operands.h"

INLINE uint32_t operand_of(const uint8_t *bytes, Mode mode) {
    return mode_length(mode) == 3 ? bytes[1] | bytes[2] * 256U : bytes[1];
}

INLINE bool stack_is_trapped(const Hot *hot, Operation operation) {
    const int32_t pushed = operation_pushes(operation);
    const uint32_t lowest = (hot_place(hot) >> PLACE_STACK_SHIFT) + 1 - (uint32_t)MAX(pushed, 0);
    uint32_t traps = 0;
    for (int32_t i = 0; i < MAX(pushed, -pushed); i++) {
        traps |= hot->cpu->traps.addresses[ROW_STACK + (lowest + (uint32_t)i) % 0x100];
    }
    return traps & TRAP_STACK;
}

INLINE bool operand_is_trapped(const Hot *hot, Access access, Mode mode) {
    const Cpu *cpu = hot->cpu;
    const bool writes = access != ACCESS_READ;
    if (LANES > 1 && !(writes && cpu->nes->watches_writes)) {
        return false;
    }
    const uint32_t operand = operand_of(hot->next, mode);
    const Target target = locate(hot, mode, operand);
    const uint32_t kinds = (access != ACCESS_WRITE ? TRAP_READ : 0) | (writes ? TRAP_WRITE : 0);
    if (!target.common || cpu->traps.addresses[target.address] & kinds) {
        return true;
    }
    if (LANES > 1) {
        return false;
    }
    const bool indirect = mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y;
    const uint32_t pointer = operand + (mode == MODE_INDIRECT_X ? vec_lane(&cpu->live.x, 0) : 0);
    if (indirect &&
        (cpu->traps.addresses[pointer % 0x100] | cpu->traps.addresses[(pointer + 1) % 0x100]) & TRAP_READ) {
        return true;
    }
    const uint8_t *rom =
        access != ACCESS_WRITE && mode >= MODE_INDIRECT_X ? cpu->pages[target.address >> 13] : NULL;
    return rom && rom[target.address % PRG_PAGE + 3 * cpu->verdict_offset] &
                      (indirect ? TRAP_INDIRECT : TRAP_DIRECT);
}

INLINE bool is_trapped(const Hot *hot, Operation operation, Mode mode) {
    const Cpu *cpu = hot->cpu;
    const uint32_t trap = hot->next[2 * cpu->verdict_offset];
    if (UNLIKELY(trap != 0) &&
        (!mode_indexes(mode) ||
         cpu->lanes & vec_lanes(vec_at_least(mode_uses_x(mode) ? hot->x : hot->y, vec_of(~trap))))) {
        return true;
    }
    const Access access = mode >= MODE_ZERO_PAGE ? operation_access(operation) : ACCESS_NONE;
    return access != ACCESS_NONE ? operand_is_trapped(hot, access, mode) : stack_is_trapped(hot, operation);
}

static void report_instruction(Cpu *cpu, const uint8_t *bytes, int32_t rom_offset) {
    Nes *nes = cpu->nes;
    const Vec flags = cpu_flags(cpu);
    const int32_t time = (uint16_t)(word_lane(cpu_word(cpu, ROW_TIME), 0) + (uint32_t)cpu_clock(cpu));
    const NesInstruction instruction = {.cycle = nes->observed_cycles + (uint64_t)time,
                                        .rom_offset = rom_offset,
                                        .clocks = (time - FIRST_CYCLE) * nes->region->cycle_clocks +
                                                  vec_lane(&cpu->rows[ROW_PHASE], 0),
                                        .entered = nes->entered,
                                        .pc = (uint16_t)cpu->place,
                                        .bytes = {bytes[0], bytes[1], bytes[2]},
                                        .a = vec_lane(&cpu->live.a, 0),
                                        .x = vec_lane(&cpu->live.x, 0),
                                        .y = vec_lane(&cpu->live.y, 0),
                                        .p = vec_lane(&flags, 0) | FLAG_UNUSED,
                                        .s = (uint8_t)(cpu->place >> PLACE_STACK_SHIFT)};
    nes->observer.instruction(nes->observer.context, &instruction);
}

// RAM is also written through its mirrors.
INLINE bool range_holds(const WatchedRange *range, uint32_t address) {
    const uint32_t last = (uint32_t)(range->last - range->first);
    return address - range->first <= last ||
           (range->writes && address < 0x2000 && address % RAM_SIZE - range->first <= last);
}

// Which of the lanes write to the range. `cpu->address` has each one's operand.
static LaneSet lanes_writing(const Cpu *cpu, const Opcode *opcode, const WatchedRange *range, LaneSet lanes) {
    for (int32_t i = 0; i < operation_pushes(opcode->operation); i++) {
        if (range_holds(range, ROW_STACK + ((cpu->place >> PLACE_STACK_SHIFT) - (uint32_t)i) % 0x100)) {
            return lanes;
        }
    }
    LaneSet writing = 0;
    for (LaneSet same = 0; opcode_access(opcode) >= ACCESS_WRITE && lanes != 0; lanes &= ~same) {
        const uint32_t address = word_lane(&cpu->address, first_lane(lanes));
        same = lanes & word_lanes_with(cpu->address, address);
        writing |= range_holds(range, address) ? same : 0;
    }
    return writing;
}

static void note_watchpoints(Cpu *cpu, const uint8_t *bytes, bool varying, int32_t rom_offset) {
    const Nes *nes = cpu->nes;
    const Opcode *opcode = &opcodes[bytes[0]];
    const Mode mode = opcode->mode;
    if (nes->watches_writes && opcode_access(opcode) >= ACCESS_WRITE) {
        cpu->last = varying ? bytes[0] : cpu->last;
        bus_find_base(cpu, varying ? MODE_VARYING : mode, operand_of(bytes, mode));
        if (mode == MODE_ABSOLUTE_X || mode == MODE_ABSOLUTE_Y || mode == MODE_INDIRECT_Y) {
            cpu->address =
                word_add(cpu->address, (Word){mode_uses_x(mode) ? cpu->live.x : cpu->live.y, vec_of(0)});
        }
    }
    for (uint32_t i = 0; i < nes->watchpoints.range_count; i++) {
        const WatchedRange *range = &nes->watchpoints.ranges[i];
        const bool in_bank =
            range->bank == WATCHPOINT_ANY ||
            (rom_offset != NOT_IN_ROM && rom_offset / (int32_t)nes->mapper->bank_size == range->bank);
        const LaneSet lanes = range->writes ? lanes_writing(cpu, opcode, range, cpu->lanes)
                              : in_bank && range_holds(range, cpu->place & PLACE_PC) ? cpu->lanes
                                                                                     : 0;
        if (lanes != 0) {
            cpu_store(cpu, nes->watchpoint_row + WATCHPOINT_RANGES + i, vec_mask(lanes), vec_of(1));
        }
    }
}

// `varying` tells that the operand is in `cpu->operand`.
OUT_OF_LINE void spring_trap(Cpu *cpu, const uint8_t *bytes, bool varying) {
    Nes *nes = cpu->nes;
    const Mode mode = opcodes[bytes[0]].mode;
    const int32_t rom_offset = nes_rom_offset(nes, cpu->leader, (uint16_t)cpu->place);
    if (nes->watchpoints.range_count > 0) {
        note_watchpoints(cpu, bytes, varying, rom_offset);
    }
    if (nes->observer.group) {
        const Vec *indexes = !mode_indexes(mode) ? NULL : mode_uses_x(mode) ? &cpu->live.x : &cpu->live.y;
        nes->observer.group(nes->observer.context, &(NesGroup){cpu->lanes, rom_offset, (uint16_t)cpu->place,
                                                               (uint8_t)(cpu->place >> PLACE_STACK_SHIFT),
                                                               bytes, (const uint8_t *)indexes});
    }
    if (LANES == 1 && nes->observer.instruction) {
        report_instruction(cpu, bytes, rom_offset);
    }
    if (LANES == 1) {
        nes->entered = ENTERED_NOTHING;
        nes->traps_next = mode == MODE_INDIRECT;
        cpu->reporting = true;
    }
}

HANDLER void look_for_trap(Hot *hot, Operation operation, Mode mode) {
    Cpu *cpu = hot->cpu;
    const bool follows = LANES == 1 && UNLIKELY(cpu->reporting);
    if (follows) {
        cpu->reporting = false; // or finding the operand would count as an access
    }
    if (UNLIKELY((follows && cpu->nes->traps_next) || is_trapped(hot, operation, mode))) {
        hot_save(hot);
        spring_trap(cpu, hot->next, false);
    } else if (follows && cpu->nes->observer.pause) {
        cpu->nes->observer.pause(cpu->nes->observer.context);
    }
}
