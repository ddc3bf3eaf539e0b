// What operations.h needs of the interpreter besides its operands: the flags, and the rarer changes of place.
#pragma once

#include "machine/nes/wide/operands.h"

INLINE void clear_negative(const Hot *hot) {
    hot->cpu->live.negative = 0;
}

INLINE void set_negative(const Hot *hot, Vec value) {
    hot->cpu->live.negative = vec_lanes(value);
}

INLINE void set_overflow(const Hot *hot, Vec value) {
    vec_put(&hot->cpu->live.overflow, value);
}

INLINE void note_x(const Hot *hot) {
    vec_put(&hot->cpu->live.x, hot->x);
}

INLINE void note_y(const Hot *hot) {
    vec_put(&hot->cpu->live.y, hot->y);
}

// clang-format off
INLINE LaneSet if_zero(const Hot *hot) { return vec_lanes_with(hot->result, 0); }
INLINE LaneSet if_negative(const Hot *hot) { return vec_lanes(hot->result) | hot->cpu->live.negative; }
INLINE LaneSet if_carry(const Hot *hot) { return vec_lanes(hot->carry); }
INLINE LaneSet if_overflow(const Hot *hot) { return vec_lanes(vec_copy(&hot->cpu->live.overflow)); }
INLINE LaneSet unless(LaneSet condition) { return ~condition; }
// clang-format on

// Stepping an index over a record takes the same instruction several times. This runs the repeats of the one
// just begun, as far as the interpreter would have run on, and returns how many steps that makes in all.
INLINE Vec index_steps(Hot *hot) {
    uint32_t steps = 1;
    for (; hot->next < hot->stop && hot->next[0] == hot->last && hot->left > 0 && !OBSERVED; steps++) {
        hot->next++;
        hot->left -= 2;
        hot->executed++;
    }
    return vec_of(steps);
}

// Sets those of I and D that are in `which` from `cpu->data`. Where I flips, so does ROW_DUE. A lane whose
// IRQ is due already stops in either case, for the chips to say which side of the flip it fell on.
OUT_OF_LINE void write_mode_flags(Cpu *cpu, uint32_t which, uint32_t notes) {
    const Vec old = cpu_row(cpu, ROW_P);
    const Vec changes = vec_and(vec_bits(vec_xor(old, vec_copy(&cpu->data)), which), vec_copy(&cpu->mask));
    const Vec flipped = vec_has(changes, FLAG_INTERRUPT);
    cpu_store(cpu, ROW_P, vec_copy(&cpu->mask), vec_xor(old, changes));
    if (vec_is_clear(flipped)) {
        return;
    }
    cpu_choose_due(cpu, flipped);
    cpu->forced = vec_lanes(vec_and(
        flipped, word_at_least(cpu_times(cpu, cpu_clock(cpu)), word_copy(cpu_word(cpu, ROW_DUE_IF_OPEN)))));
    cpu->forced_notes = notes << NOTES_SHIFT;
    cpu_check_times(cpu);
}

INLINE void set_mode_flags(Hot *hot, uint32_t which, Vec flags, uint32_t notes) {
    vec_put(&hot->cpu->data, flags);
    ON_BUS(hot, write_mode_flags(hot->cpu, which, notes));
}

INLINE void pull_flags(Hot *hot, uint32_t notes) {
    set_mode_flags(hot, FLAG_INTERRUPT | FLAG_DECIMAL, pull_one(hot), notes);
    ON_BUS(hot, registers_set_flags(&hot->cpu->live, vec_copy(&hot->cpu->data)));
}

INLINE void push_flags(Hot *hot) {
    hot_save(hot);
    push_one(hot, vec_or(cpu_flags(hot->cpu), vec_of(FLAG_BREAK | FLAG_UNUSED)));
}

// The pointer's high byte comes from the same page as its low byte.
INLINE void jump_through(Hot *hot, uint32_t pointer) {
    Cpu *cpu = hot->cpu;
    vec_put(&cpu->operand.low, load(hot, MODE_ABSOLUTE, pointer));
    vec_put(&cpu->operand.high, load(hot, MODE_ABSOLUTE, (pointer & 0xFF00) | ((pointer + 1) & 0xFF)));
    word_put(&cpu->address, word_copy(&cpu->operand));
    SLOWLY(hot, scatter(hot->cpu, 0));
}

INLINE void jump_to(Hot *hot, Mode mode, uint32_t operand) {
    const uint8_t *closer = hot->next - 1;
    if (mode == MODE_INDIRECT) {
        jump_through(hot, operand);
    } else {
        hot_go(hot, place_at(hot_place(hot), operand));
        look_for_wait(hot, closer);
    }
}

INLINE void break_to_handler(Hot *hot) {
    call(hot, 1, 0);
    push_flags(hot);
    set_mode_flags(hot, FLAG_INTERRUPT, vec_of(0xFF), 0);
    jump_through(hot, VECTOR_IRQ);
}

INLINE Vec stack_pointer(const Hot *hot) {
    return vec_of(hot_place(hot) >> PLACE_STACK_SHIFT);
}

INLINE void set_stack_pointer(Hot *hot, Vec value) {
    vec_put(&hot->cpu->data, value);
    SLOWLY(hot, scatter_stacks(hot->cpu));
}

INLINE void store_unstable(Hot *hot, Mode mode, uint32_t operand, Vec value) {
    vec_put(&hot->cpu->data, value);
    ON_BUS(hot, bus_write_unstable(hot->cpu, mode, operand));
    observe(hot, word_lane(&hot->cpu->address, 0), vec_copy(&hot->cpu->data), true, false);
}

// Only these lanes stop, until a reset.
OUT_OF_LINE void jam_lanes(Cpu *cpu) {
    cpu->place = place_at(cpu->place, cpu->place - 1);
    cpu_store(cpu, ROW_JAMMED, cpu->mask, vec_of(0xFF));
    cpu->forced = cpu->lanes;
    cpu->forced_notes = 0;
    cpu_check_times(cpu);
}

INLINE void jam(Hot *hot) {
    SLOWLY(hot, jam_lanes(hot->cpu));
}
