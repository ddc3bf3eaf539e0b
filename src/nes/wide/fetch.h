// Instructions that are not in plain ROM: in RAM, in the ports, across two banks, or watched by an observer.
#pragma once

#include "nes/wide/bus.h"
#include "nes/wide/groups.h"

// Sets the other lanes aside where they stand, before this instruction.
static void keep_only(Cpu *cpu, LaneSet lanes) {
    if (lanes != cpu->lanes) {
        Group others = running_group(cpu);
        others.lanes &= ~lanes;
        save_registers(cpu);
        enqueue(cpu, others);
        set_lanes(cpu, lanes);
    }
}

static uint8_t fetch_byte(Cpu *cpu, uint32_t address, bool used) {
    bus_read_at(cpu, address & PLACE_PC, cpu->lanes, 0);
    if (used) {
        keep_only(cpu, like_first(&cpu->data, cpu->lanes));
    }
    return vec_lane(&cpu->data, cpu->leader);
}

static void report_instruction(Cpu *cpu) {
    Nes *nes = cpu->nes;
    const Vec flags = cpu_flags(cpu);
    const uint32_t time = (uint16_t)(word_lane(cpu_word(cpu, ROW_TIME), 0) + (uint32_t)cpu_clock(cpu));
    const NesInstruction instruction = {.cycle = nes->observed_cycles + time,
                                        .rom_offset = nes_rom_offset(nes, 0, (uint16_t)cpu->place),
                                        .pc = (uint16_t)cpu->place,
                                        .bytes = {cpu->fetched[0], cpu->fetched[1], cpu->fetched[2]},
                                        .a = vec_lane(&cpu->live.a, 0),
                                        .x = vec_lane(&cpu->live.x, 0),
                                        .y = vec_lane(&cpu->live.y, 0),
                                        .p = vec_lane(&flags, 0) | FLAG_UNUSED,
                                        .s = (uint8_t)(cpu->place >> PLACE_STACK_SHIFT)};
    nes->observer.instruction(nes->observer.context, &instruction);
}

// Fills `cpu->fetched`, keeping only the lanes that have the leader's instruction. False if the lanes have
// come back from a call instead, and are gone.
OUT_OF_LINE bool fetch_slowly(Cpu *cpu) {
    cpu->place = place_at(cpu->place, cpu->place);
    const uint32_t pc = cpu->place & PLACE_PC;
    if (pc == CALL_RETURN && cpu->run->in_call) {
        const Group group = running_group(cpu);
        stop_lanes(cpu, &group, cpu->lanes, 0);
        cpu->run->returned |= cpu->lanes;
        set_lanes(cpu, 0);
        return false;
    }
    // A port cannot be read twice, so there the lanes go one by one. Even an instruction of one byte reads
    // two.
    const bool in_ports = pc >= 0x1FFE && pc < 0x4020;
    if (in_ports) {
        keep_only(cpu, (LaneSet)1 << cpu->leader);
        cpu->last = 0xEA;
    }
    const int32_t head_start = in_ports ? opcodes[0xEA].cycles : 0;
    cpu->left -= head_start;
    cpu->fetched[0] = fetch_byte(cpu, pc, true);
    const uint32_t length = mode_length(opcodes[cpu->fetched[0]].mode);
    cpu->fetched[1] = length > 1 || in_ports ? fetch_byte(cpu, pc + 1, length > 1) : 0;
    cpu->fetched[2] = length > 2 ? fetch_byte(cpu, pc + 2, true) : 0;
    cpu->left += head_start;
    if (LANES == 1 && cpu->nes->observer.instruction) {
        report_instruction(cpu);
    }
    return true;
}
