// Instructions that are not in plain ROM: in RAM, in the ports, on the open bus, or across two banks.
#pragma once

#include "machine/nes/wide/operands.h"

enum { OPCODE_JSR = 0x20, OPCODE_NOP = 0xEA };

// Sets the other lanes aside where they stand, before this instruction.
INLINE void keep_only(Cpu *cpu, LaneSet lanes) {
    if (lanes != cpu->lanes) {
        Group others = running_group(cpu);
        others.lanes &= ~lanes;
        save_registers(cpu);
        enqueue(cpu, others);
        set_lanes(cpu, lanes);
    }
}

// Returns the leader's byte of an instruction, and puts every lane's in `bytes`.
INLINE uint8_t fetch_byte(Cpu *cpu, uint32_t address, Vec *bytes) {
    uint32_t row = 0;
    const Vec *source = &cpu->data;
    if (LIKELY(bus_row(cpu, address & PLACE_PC, false, &row))) {
        source = &cpu->rows[row];
    } else {
        const Word from = word_of(address);
        bus_gather(cpu, &from, cpu->lanes, 1 - (int32_t)((address - cpu->place) & PLACE_PC));
    }
    vec_put(bytes, vec_copy(source));
    return vec_lane(source, cpu->leader);
}

typedef enum { FETCHED_PLAIN, FETCHED_VARYING, FETCHED_NOTHING } Fetched;

// Copies the leader's instruction to `bytes`, and sets aside the lanes that have another opcode there, or
// that would jump elsewhere. FETCHED_VARYING leaves the operands, which differ, in `cpu->operand`.
INLINE Fetched fetch_instruction(Cpu *cpu, uint32_t pc, uint8_t *bytes) {
    Word *operand = &cpu->operand;
    bytes[0] = fetch_byte(cpu, pc, &operand->low);
    keep_only(cpu, like_first(&operand->low, cpu->lanes));
    const Opcode *opcode = &opcodes[bytes[0]];
    const uint32_t length = mode_length(opcode->mode);
    // Even an instruction of one byte reads two.
    bytes[1] = length > 1 || cpu->on_open_bus ? fetch_byte(cpu, pc + 1, &operand->low) : 0;
    vec_put(&operand->high, vec_of(0));
    bytes[2] = length > 2 ? fetch_byte(cpu, pc + 2, &operand->high) : 0;
    // A call reads its last byte after its pushes, which may land on it.
    const uint32_t depth = ((cpu->place >> PLACE_STACK_SHIFT) - (pc + 2)) % 0x100;
    if (UNLIKELY(bytes[0] == OPCODE_JSR && depth < 2 && pc < 0x2000 && (pc + 2) % RAM_SIZE >> 8 == 1) &&
        !cpu->nes->timing.quicknes) {
        bytes[2] = (uint8_t)((pc + 2) >> (depth == 0 ? 8 : 0));
        vec_put(&operand->high, vec_of(bytes[2]));
    }
    const LaneSet same = cpu->lanes & word_lanes_with(word_copy(operand), bytes[1] | bytes[2] * 256U);
    if (same == cpu->lanes || length == 1) {
        return FETCHED_PLAIN;
    }
    if (operation_access(opcode->operation) != ACCESS_NONE) {
        return FETCHED_VARYING;
    }
    keep_only(cpu, same);
    return FETCHED_PLAIN;
}

static bool branch_is_taken(const Cpu *cpu, uint8_t code) {
    static const uint8_t tested[] = {FLAG_NEGATIVE, FLAG_OVERFLOW, FLAG_CARRY, FLAG_ZERO};
    const Vec flags = cpu_flags(cpu);
    return ((vec_lane(&flags, cpu->leader) & tested[code >> 6]) != 0) == (code >> 5 & 1);
}

// Makes the rest of the bus cycles of an instruction that has no data access, and returns the address of the
// instruction that finds the result on the bus. 0 means a jump, which leaves its own high byte there.
static uint32_t finish_bus_cycles(Cpu *cpu, uint32_t pc, const uint8_t *bytes) {
    const Opcode *opcode = &opcodes[bytes[0]];
    const uint32_t next = pc + mode_length(opcode->mode);
    const uint32_t above = ROW_STACK + ((cpu->place >> PLACE_STACK_SHIFT) + 1) % 0x100;
    switch (opcode->operation) {
    case OP_BRK:
    case OP_JMP:
    case OP_JSR:
    case OP_RTI:
    case OP_RTS:
        return 0;
    case OP_PHA:
    case OP_PHP:
        cpu->data = opcode->operation == OP_PHA ? cpu->live.a
                                                : vec_or(cpu_flags(cpu), vec_of(FLAG_BREAK | FLAG_UNUSED));
        bus_keep_value(cpu, cpu->nes->timing.hardware ? cpu->lanes : 0);
        return next;
    case OP_PLA:
    case OP_PLP:
        cpu->data = cpu_row(cpu, above);
        bus_keep_value(cpu, cpu->lanes);
        return next;
    default:
        break;
    }
    if (opcode->mode != MODE_RELATIVE || !branch_is_taken(cpu, bytes[0])) {
        return next;
    }
    const uint32_t target = branch_target(next, bytes[1]);
    const Word dummies[] = {word_of(next), word_of((next & 0xFF00) | (target & 0xFF))};
    for (int32_t i = 0; cpu->nes->timing.cycle_exact && i < ((next ^ target) >> 8 ? 2 : 1); i++) {
        bus_gather(cpu, &dummies[i], cpu->lanes, -1 - i);
    }
    return target;
}

// Where there is no memory, an instruction is made of what the ports give and of what the last one left on
// the bus. A port cannot be read twice, so the lanes go one by one. The fetches are timed as those of a NOP.
static Fetched fetch_from_open_bus(Cpu *cpu, uint32_t pc, uint8_t *bytes) {
    keep_only(cpu, (LaneSet)1 << cpu->leader);
    const bool runs_on = word_lane(cpu_word(cpu, ROW_OPEN_BUS_PC), cpu->leader) == pc;
    cpu->data = runs_on ? cpu_row(cpu, ROW_OPEN_BUS) : vec_of(pc >> 8);
    cpu->on_open_bus = true;
    cpu->last = OPCODE_NOP;
    cpu->left -= opcodes[OPCODE_NOP].cycles;
    fetch_instruction(cpu, pc, bytes);
    const uint32_t next = finish_bus_cycles(cpu, pc, bytes);
    cpu->left += opcodes[OPCODE_NOP].cycles;
    cpu_store(cpu, ROW_OPEN_BUS_PC, cpu->mask, vec_of(next));
    cpu_store(cpu, ROW_OPEN_BUS_PC + 1, cpu->mask, vec_of(next >> 8));
    cpu->on_open_bus = opcode_access(&opcodes[bytes[0]]) != ACCESS_NONE;
    return cpu->on_open_bus ? FETCHED_VARYING : FETCHED_PLAIN;
}

// FETCHED_NOTHING means that the lanes have come back from a call instead, and are gone.
OUT_OF_LINE Fetched fetch_slowly(Cpu *cpu, uint8_t *bytes) {
    const uint32_t pc = cpu->place & PLACE_PC;
    if (UNLIKELY(pc == CALL_RETURN && cpu->run->in_call)) {
        const Group group = running_group(cpu);
        stop_lanes(cpu, &group, cpu->lanes, 0);
        cpu->run->returned |= cpu->lanes;
        set_lanes(cpu, 0);
        return FETCHED_NOTHING;
    }
    if (cpu->banks_vary && pc >> 13 >= FIRST_BANKED_WINDOW) {
        keep_only(cpu, banks_like_first(cpu, pc, cpu->lanes));
        banks_cache_running(cpu);
    }
    uint32_t row = 0;
    const bool in_memory = cpu->pages[pc >> 13] || (bus_row(cpu, pc, false, &row) && pc >> 1 != 0x1FFF >> 1);
    return in_memory ? fetch_instruction(cpu, pc, bytes) : fetch_from_open_bus(cpu, pc, bytes);
}

// Points the interpreter at the spot in the spare page where the instruction at `place` is to be copied. The
// spot has the same low byte, so that a branch crosses a page there when it really does.
INLINE uint8_t *fetch_aim(Hot *hot, uint32_t place) {
    uint8_t *copy = hot->cpu->spare_page + 0x100 + place % 0x100;
    hot->next = copy;
    hot->stop = hot->cpu->spare_page;
    hot->origin = (uintptr_t)copy - place;
    return copy;
}

// For running on in RAM, when nothing else needs attention and all running lanes have the same opcode.
// FETCHED_NOTHING leaves the instruction to fetch_slowly().
INLINE Fetched fetch_quickly(Hot *hot) {
    Cpu *cpu = hot->cpu;
    const uint32_t place = hot_place(hot);
    uint32_t row = 0;
    uint32_t code = 0;
    if (hot->left <= 0 || place >= cpu->next_place || cpu->remapped || place % RAM_SIZE > RAM_SIZE - 4 ||
        place & ~(uint32_t)(PLACE_STACK | PLACE_PC) || !bus_row(cpu, place & PLACE_PC, false, &row) ||
        !all_agree(hot, leading(cpu, &hot->rows[row], &code))) {
        return FETCHED_NOTHING;
    }
    if (UNLIKELY(code == OPCODE_JSR && row + 2 - ROW_STACK < 0x100)) {
        return FETCHED_NOTHING;
    }
    const uint32_t length = mode_length(opcodes[code].mode);
    const uint32_t low = vec_lane(&hot->rows[row + 1], cpu->leader);
    const uint32_t high = vec_lane(&hot->rows[row + 2], cpu->leader);
    const uint32_t bytes = code | low << 8 | high << 16;
    memcpy(fetch_aim(hot, place), &bytes, sizeof bytes);
    const Vec has_low = vec_of(length > 1 ? 0xFF : 0);
    const Vec has_high = vec_of(length > 2 ? 0xFF : 0);
    const Vec differences = vec_or(vec_and(vec_xor(hot_row(hot, row + 1), vec_of(low)), has_low),
                                   vec_and(vec_xor(hot_row(hot, row + 2), vec_of(high)), has_high));
    if (all_agree(hot, differences)) {
        return FETCHED_PLAIN;
    }
    word_put(&cpu->operand, (Word){hot_row(hot, row + 1), vec_and(hot_row(hot, row + 2), has_high)});
    return operation_access(opcodes[code].operation) != ACCESS_NONE ? FETCHED_VARYING : FETCHED_NOTHING;
}
