// What each 6502 operation does, the unofficial ones too. The NES has no decimal mode.
#pragma once

#include "machine/nes/wide/operands.h"

INLINE Vec set_result(Hot *hot, Vec value) {
    hot->cpu->live.negative = 0;
    hot->result = value;
    return value;
}

INLINE void set_a(Hot *hot, Vec value) {
    hot->a = set_result(hot, value);
}

INLINE void set_x(Hot *hot, Vec value) {
    hot->x = set_result(hot, value);
    vec_put(&hot->cpu->live.x, value);
}

INLINE void set_y(Hot *hot, Vec value) {
    hot->y = set_result(hot, value);
    vec_put(&hot->cpu->live.y, value);
}

INLINE void set_overflow(const Hot *hot, Vec value) {
    vec_put(&hot->cpu->live.overflow, value);
}

INLINE void add(Hot *hot, Vec value) {
    const Vec sum = vec_sub(vec_add(hot->a, value), hot->carry);
    const Vec carries_in = vec_xor(vec_xor(hot->a, value), sum);
    const Vec overflow = vec_and(vec_xor(hot->a, sum), vec_xor(value, sum));
    hot->carry = vec_negative(vec_xor(carries_in, overflow));
    set_overflow(hot, overflow);
    set_a(hot, sum);
}

INLINE void subtract(Hot *hot, Vec value) {
    add(hot, vec_complement(value));
}

// `with` is a pointer because fetching `value` may go by a slow path.
INLINE Vec compare(Hot *hot, const Vec *with, Vec value) {
    hot->carry = vec_at_least(vec_copy(with), value);
    return set_result(hot, vec_sub(vec_copy(with), value));
}

INLINE Vec shift_left(Hot *hot, Vec value) {
    hot->carry = vec_negative(value);
    return set_result(hot, vec_add(value, value));
}

INLINE Vec rotate_left(Hot *hot, Vec value) {
    const Vec rotated = vec_sub(vec_add(value, value), hot->carry);
    hot->carry = vec_negative(value);
    return set_result(hot, rotated);
}

INLINE Vec shift_right(Hot *hot, Vec value) {
    hot->carry = vec_has(value, 1);
    return set_result(hot, vec_halve(value));
}

INLINE Vec rotate_right(Hot *hot, Vec value) {
    const Vec rotated = vec_or(vec_halve(value), vec_bits(hot->carry, 0x80));
    hot->carry = vec_has(value, 1);
    return set_result(hot, rotated);
}

INLINE Vec increment(Hot *hot, Vec value) {
    return set_result(hot, vec_add(value, vec_of(1)));
}

INLINE Vec decrement(Hot *hot, Vec value) {
    return set_result(hot, vec_sub(value, vec_of(1)));
}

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

INLINE void combine(Hot *hot, Vec (*how)(Vec, Vec), Vec value) {
    set_a(hot, how(hot->a, value));
}

INLINE void test_bits(Hot *hot, Vec value) {
    hot->result = vec_without(vec_of(1), vec_equal(vec_and(hot->a, value), vec_of(0)));
    hot->cpu->live.negative = vec_lanes(value);
    set_overflow(hot, vec_add(value, value));
}

INLINE void and_then_rotate(Hot *hot, Vec value) {
    hot->a = rotate_right(hot, vec_and(hot->a, value));
    const Vec bit_6 = vec_add(hot->a, hot->a);
    hot->carry = vec_negative(bit_6);
    set_overflow(hot, vec_xor(bit_6, vec_add(bit_6, bit_6)));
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

INLINE Vec a_and_x(const Hot *hot) {
    return vec_and(hot->a, hot->x);
}

// Only these lanes stop, until a reset.
OUT_OF_LINE void jam(Cpu *cpu) {
    cpu->place = place_at(cpu->place, cpu->place - 1);
    cpu_store(cpu, ROW_JAMMED, cpu->mask, vec_of(0xFF));
    cpu->forced = cpu->lanes;
    cpu->forced_notes = 0;
    cpu_check_times(cpu);
}

#define DEFINE(name, ...)                                                                                    \
    HANDLER void do_##name(Hot *hot, Mode mode, uint32_t operand) {                                          \
        (void)mode, (void)operand;                                                                           \
        __VA_ARGS__;                                                                                         \
    }
#define VALUE load(hot, mode, operand)
#define STORE(value) store(hot, mode, operand, value)
#define MODIFY(change) modify(hot, mode, operand, change)
#define NEGATIVE (vec_lanes(hot->result) | hot->cpu->live.negative)

// clang-format off
DEFINE(LDA, set_a(hot, VALUE))
DEFINE(LDX, set_x(hot, VALUE))
DEFINE(LDY, set_y(hot, VALUE))
DEFINE(STA, STORE(hot->a))
DEFINE(STX, STORE(hot->x))
DEFINE(STY, STORE(hot->y))
DEFINE(TAX, set_x(hot, hot->a))
DEFINE(TAY, set_y(hot, hot->a))
DEFINE(TXA, set_a(hot, hot->x))
DEFINE(TYA, set_a(hot, hot->y))
DEFINE(TSX, set_x(hot, stack_pointer(hot)))
DEFINE(TXS, set_stack_pointer(hot, hot->x))

DEFINE(ORA, combine(hot, vec_or, VALUE))
DEFINE(AND, combine(hot, vec_and, VALUE))
DEFINE(EOR, combine(hot, vec_xor, VALUE))
DEFINE(ADC, add(hot, VALUE))
DEFINE(SBC, subtract(hot, VALUE))
DEFINE(CMP, compare(hot, &hot->a, VALUE))
DEFINE(CPX, compare(hot, &hot->x, VALUE))
DEFINE(CPY, compare(hot, &hot->y, VALUE))
DEFINE(BIT, test_bits(hot, VALUE))
DEFINE(NOP, mode == MODE_IMPLIED ? (void)0 : (void)VALUE)

DEFINE(ASL, MODIFY(shift_left))
DEFINE(LSR, MODIFY(shift_right))
DEFINE(ROL, MODIFY(rotate_left))
DEFINE(ROR, MODIFY(rotate_right))
DEFINE(INC, MODIFY(increment))
DEFINE(DEC, MODIFY(decrement))
DEFINE(INX, set_x(hot, vec_add(hot->x, index_steps(hot))))
DEFINE(INY, set_y(hot, vec_add(hot->y, index_steps(hot))))
DEFINE(DEX, set_x(hot, vec_sub(hot->x, index_steps(hot))))
DEFINE(DEY, set_y(hot, vec_sub(hot->y, index_steps(hot))))

DEFINE(CLC, hot->carry = vec_of(0))
DEFINE(SEC, hot->carry = vec_of(0xFF))
DEFINE(CLV, set_overflow(hot, vec_of(0)))
DEFINE(CLD, set_mode_flags(hot, FLAG_DECIMAL, vec_of(0), 0))
DEFINE(SED, set_mode_flags(hot, FLAG_DECIMAL, vec_of(0xFF), 0))
DEFINE(CLI, set_mode_flags(hot, FLAG_INTERRUPT, vec_of(0), LAST_FLIPPED_I))
DEFINE(SEI, set_mode_flags(hot, FLAG_INTERRUPT, vec_of(0xFF), LAST_FLIPPED_I))

DEFINE(PHA, push_one(hot, hot->a))
DEFINE(PHP, push_flags(hot))
DEFINE(PLA, set_a(hot, pull_one(hot)))
DEFINE(PLP, pull_flags(hot, LAST_FLIPPED_I))

DEFINE(BEQ, branch(hot, operand, vec_lanes_with(hot->result, 0)))
DEFINE(BNE, branch(hot, operand, ~vec_lanes_with(hot->result, 0)))
DEFINE(BMI, branch(hot, operand, NEGATIVE))
DEFINE(BPL, branch(hot, operand, ~NEGATIVE))
DEFINE(BCS, branch(hot, operand, vec_lanes(hot->carry)))
DEFINE(BCC, branch(hot, operand, ~vec_lanes(hot->carry)))
DEFINE(BVS, branch(hot, operand, vec_lanes(vec_copy(&hot->cpu->live.overflow))))
DEFINE(BVC, branch(hot, operand, ~vec_lanes(vec_copy(&hot->cpu->live.overflow))))
DEFINE(JMP, jump_to(hot, mode, operand))
DEFINE(JSR, call(hot, -1, operand))
DEFINE(RTS, return_to(hot, 1))
DEFINE(RTI, pull_flags(hot, 0); return_to(hot, 0))
DEFINE(BRK, break_to_handler(hot))

DEFINE(JAM, SLOWLY(hot, jam(hot->cpu)))
DEFINE(LAX, set_a(hot, VALUE); set_x(hot, hot->a))
DEFINE(SAX, STORE(a_and_x(hot)))
DEFINE(SLO, combine(hot, vec_or, MODIFY(shift_left)))
DEFINE(RLA, combine(hot, vec_and, MODIFY(rotate_left)))
DEFINE(SRE, combine(hot, vec_xor, MODIFY(shift_right)))
DEFINE(RRA, add(hot, MODIFY(rotate_right)))
DEFINE(DCP, compare(hot, &hot->a, MODIFY(decrement)))
DEFINE(ISC, subtract(hot, MODIFY(increment)))
DEFINE(ANC, combine(hot, vec_and, VALUE); hot->carry = vec_negative(hot->a))
DEFINE(ALR, combine(hot, vec_and, VALUE); hot->a = shift_right(hot, hot->a))
DEFINE(ARR, and_then_rotate(hot, VALUE))
DEFINE(ANE, hot->a = vec_and(vec_or(hot->a, vec_of(0xEE)), hot->x); combine(hot, vec_and, VALUE))
DEFINE(AXS, set_x(hot, a_and_x(hot)); set_x(hot, compare(hot, &hot->x, VALUE)))
DEFINE(LAS, hot->a = stack_pointer(hot); do_AND(hot, mode, operand); set_x(hot, hot->a); set_stack_pointer(hot, hot->a))
DEFINE(SHA, store_unstable(hot, mode, operand, a_and_x(hot)))
DEFINE(SHX, store_unstable(hot, mode, operand, hot->x))
DEFINE(SHY, store_unstable(hot, mode, operand, hot->y))
DEFINE(TAS, do_SHA(hot, mode, operand); set_stack_pointer(hot, a_and_x(hot)))
// clang-format on
