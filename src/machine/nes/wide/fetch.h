// Instructions that are not in plain ROM: in RAM, in the ports, or across two banks.
#pragma once

#include "machine/nes/wide/operands.h"

enum { OPCODE_NOP = 0xEA };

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
        bus_read(cpu, MODE_ABSOLUTE, address & PLACE_PC);
    }
    vec_put(bytes, vec_copy(source));
    return vec_lane(source, cpu->leader);
}

typedef enum { FETCHED_PLAIN, FETCHED_VARYING, FETCHED_NOTHING } Fetched;

// Copies the leader's instruction to `bytes`, and sets aside the lanes that have another opcode there, or
// that would jump elsewhere. FETCHED_VARYING leaves the operands, which differ, in `cpu->operand`.
INLINE Fetched fetch_instruction(Cpu *cpu, uint32_t pc, bool in_ports, uint8_t *bytes) {
    Word *operand = &cpu->operand;
    bytes[0] = fetch_byte(cpu, pc, &operand->low);
    keep_only(cpu, like_first(&operand->low, cpu->lanes));
    const Opcode *opcode = &opcodes[bytes[0]];
    const uint32_t length = mode_length(opcode->mode);
    // Even an instruction of one byte reads two.
    bytes[1] = length > 1 || in_ports ? fetch_byte(cpu, pc + 1, &operand->low) : 0;
    vec_put(&operand->high, vec_of(0));
    bytes[2] = length > 2 ? fetch_byte(cpu, pc + 2, &operand->high) : 0;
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
    if (cpu->banks_vary && pc >> 13 >= FIRST_BANKED_PAGE) {
        keep_only(cpu, banks_like_first(cpu, pc, cpu->lanes));
        banks_cache_running(cpu);
    }
    // A port cannot be read twice, so there the lanes go one by one. Its fetches are timed as those of a NOP.
    const bool in_ports = pc >= 0x1FFE && pc < 0x4020;
    const int32_t head_start = in_ports ? opcodes[OPCODE_NOP].cycles : 0;
    if (UNLIKELY(in_ports)) {
        keep_only(cpu, (LaneSet)1 << cpu->leader);
        cpu->last = OPCODE_NOP;
    }
    cpu->left -= head_start;
    const Fetched fetched = fetch_instruction(cpu, pc, in_ports, bytes);
    cpu->left += head_start;

    return fetched;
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
