// Runs a chip's scalar code for many lanes: once for each leader, whose effects go to all that match it
// (lane.h).
#pragma once

#include "base/memory.h"
#include "machine/nes/opcodes.h"
#include "machine/nes/wide/cpu.h"

typedef uint8_t ChipCode(Lane *lane);

typedef struct {
    ChipCode *code;
    uint32_t address;
    int32_t clock;       // added to ROW_TIME, it gives the start of the instruction
    int32_t length;      // of the instruction; 0 at a stop
    int32_t cycles_left; // in the instruction after this access
    bool answers;        // what the code returns goes to cpu->data; otherwise that is the written value
} ChipCall;

// Sets marks aside for every leader of one call, and returns the first. The one after the last is for rows on
// which all lanes agree.
enum { MARKS_A_CALL = 2 * LANES + 1 };

INLINE uint32_t reserve_marks(Nes *nes) {
    if (UNLIKELY(nes->last_mark > UINT32_MAX - MARKS_A_CALL)) {
        memset(nes->row_marks, 0, nes->batch->size * sizeof *nes->row_marks);
        nes->last_mark = 0;
    }
    nes->last_mark += MARKS_A_CALL;
    return nes->last_mark - MARKS_A_CALL + 1;
}

// Later leaders need not log the rows, among those just read, that are the same in all the lanes still to
// come.
INLINE void mark_common_rows(const Cpu *cpu, const Lane *lane, LaneSet pending) {
    for (const uint32_t *read = cpu->nes->row_reads; read < lane->next_read; read++) {
        const uint32_t row = *read >> 8;
        lane->marks[row] = like_first(&cpu->rows[row], pending) == pending ? cpu->nes->last_mark : 0;
    }
}

// Zero in the lanes that have every byte of a log of reads.
INLINE Vec differences_from(const Cpu *cpu, const uint32_t *read, const uint32_t *end) {
    Vec differences = vec_of(0);
    for (; read < end; read++) {
        differences = vec_or(differences, vec_xor(cpu_row(cpu, *read >> 8), vec_of(*(const uint8_t *)read)));
    }
    return differences;
}

// The lanes for which the chip would have done just what it did for the leader.
INLINE Vec matching_lanes(const Cpu *cpu, const Lane *lane, int32_t clock) {
    const Vec differences = vec_or(vec_bits(vec_xor(cpu->data, vec_of(lane->value)), lane->value_bits),
                                   differences_from(cpu, cpu->nes->row_reads, lane->next_read));
    Vec same = vec_equal(differences, vec_of(0));
    if (lane->earliest > 0) {
        same = vec_and(same, word_at_least(cpu_times(cpu, clock), word_of((uint32_t)lane->earliest)));
    }
    if (lane->latest < NEVER) {
        same = vec_and(same, word_at_least(word_of((uint32_t)lane->latest), cpu_times(cpu, clock)));
    }
    return same;
}

INLINE void share_writes(const Cpu *cpu, const Lane *lane, uint32_t leader, Vec mask) {
    Vec *rows = cpu->rows;
    for (const uint32_t *row = cpu->nes->row_writes; row < lane->next_write; row++) {
        vec_store(&rows[*row], mask, vec_of(vec_lane(&rows[*row], leader)));
    }
}

// Returns the most cycles that a lane was delayed by.
OUT_OF_LINE int32_t chips_run(Cpu *cpu, const ChipCall *call, LaneSet pending) {
    Nes *nes = cpu->nes;
    const bool fceux = nes->timing.fceux;
    const int32_t access = call->length == 0 || fceux ? call->length : call->length - 1 - call->cycles_left;
    int32_t most_delay = 0;
    LaneSet rescheduled = 0;
    const uint32_t first_mark = LANES > 1 ? reserve_marks(nes) : 0;
    for (uint32_t mark = first_mark; pending != 0; mark += 2) {
        const uint32_t leader = first_lane(pending);
        LaneSet served = (LaneSet)1 << leader;
        Lane lane;
        lane.nes = nes;
        lane.bytes = (uint8_t *)cpu->rows + leader;
        lane.touched = cpu->touched;
        lane.shift = (uint32_t)__builtin_ctz(LANES);
        lane.marks = nes->row_marks;
        const bool shared = LANES > 1 && pending != served;
        lane.read_mark = shared ? mark : 0;
        lane.write_mark = shared ? mark + 1 : 0;
        lane.least_logged = 1;
        lane.copy_count = 0;
        lane.next_read = nes->row_reads;
        lane.next_write = nes->row_writes;
        lane.start = (uint16_t)((int32_t)word_lane(cpu_word(cpu, ROW_TIME), leader) + call->clock);
        lane.delay = lane.earliest = 0;
        lane.latest = NEVER;
        lane.length = call->length;
        lane.access = access;
        lane.ppu_access = fceux ? 0 : access;
        lane.address = (uint16_t)call->address;
        lane.value = vec_lane(&cpu->data, leader);
        lane.value_bits = 0;
        lane.rolled = (cpu->rolled & served) != 0;
        lane.in_call = cpu->run->in_call;
        lane.rescheduled = lane.remapped = false;

        const uint8_t answer = call->code(&lane);
        if (shared) {
            served |= pending & vec_lanes(matching_lanes(cpu, &lane, call->clock)) &
                      (lane.rolled ? cpu->rolled : ~cpu->rolled);
        }
        const Vec mask = vec_mask(served);
        if (shared) {
            share_writes(cpu, &lane, leader, mask);
        }
        if (!call->answers) {
            for (uint32_t i = 0; i < lane.copy_count; i++) {
                cpu_store(cpu, lane.copies[i], mask, cpu->data);
            }
        } else if (LIKELY(lane.copy_count == 0)) {
            vec_store(&cpu->data, mask, vec_of(answer));
        } else {
            vec_store(&cpu->data, mask, cpu_row(cpu, lane.copies[0]));
        }
        if (call->address == 0x2002) {
            const uint32_t until = answer & 0x80 || lane.delay != 0 ? 0 : (uint32_t)lane.latest;
            vec_store(&cpu->status_holds.low, mask, vec_of(until));
            vec_store(&cpu->status_holds.high, mask, vec_of(until >> 8));
        }
        if (lane.delay != 0) {
            cpu_add_time(cpu, mask, lane.delay);
            most_delay = MAX(most_delay, lane.delay);
        }
        rescheduled |= lane.rescheduled ? served : 0;
        cpu->remapped |= lane.remapped;
        pending &= ~served;
        if (pending != 0 && mark == first_mark) {
            mark_common_rows(cpu, &lane, pending);
        }
    }
    if (rescheduled != 0) {
        cpu_choose_due(cpu, vec_mask(rescheduled));
        cpu_check_times(cpu);
    }
    return most_delay;
}

// For an access by the running instruction.
INLINE void chips_access(Cpu *cpu, ChipCode *code, uint32_t address, LaneSet lanes, int32_t cycles_left,
                         bool answers) {
    const int32_t cycles = opcodes[cpu->last & 0xFF].cycles;
    const ChipCall call = {code,        address, cpu_clock(cpu) - cycles, cycles + cpu->extra_cycles,
                           cycles_left, answers};
    const int32_t delay = chips_run(cpu, &call, lanes);
    cpu->left -= delay;
    cpu->limit -= delay;
}

// For lanes that are stopped.
INLINE void chips_at_stop(Cpu *cpu, ChipCode *code, LaneSet lanes) {
    chips_run(cpu, &(ChipCall){.code = code, .answers = true}, lanes);
    cpu->remapped = false;
}
