// What each 6502 operation does, the unofficial ones too. The NES has no decimal mode.
// The interpreter runs this on vectors, and the compiler on values that stand for them.
#pragma once

#ifdef TRANSLATING
#include "machine/nes/compiler/control.h"
#else
#include "machine/nes/wide/control.h"
#endif

INLINE Vec set_result(Hot *hot, Vec value) {
    clear_negative(hot);
    hot->result = value;
    return value;
}

INLINE void set_a(Hot *hot, Vec value) {
    hot->a = set_result(hot, value);
}

INLINE void set_x(Hot *hot, Vec value) {
    hot->x = set_result(hot, value);
    note_x(hot);
}

INLINE void set_y(Hot *hot, Vec value) {
    hot->y = set_result(hot, value);
    note_y(hot);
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

INLINE void combine(Hot *hot, Vec (*how)(Vec, Vec), Vec value) {
    set_a(hot, how(hot->a, value));
}

INLINE void test_bits(Hot *hot, Vec value) {
    hot->result = vec_without(vec_of(1), vec_equal(vec_and(hot->a, value), vec_of(0)));
    set_negative(hot, value);
    set_overflow(hot, vec_add(value, value));
}

INLINE void and_then_rotate(Hot *hot, Vec value) {
    hot->a = rotate_right(hot, vec_and(hot->a, value));
    const Vec bit_6 = vec_add(hot->a, hot->a);
    hot->carry = vec_negative(bit_6);
    set_overflow(hot, vec_xor(bit_6, vec_add(bit_6, bit_6)));
}

INLINE Vec a_and_x(const Hot *hot) {
    return vec_and(hot->a, hot->x);
}

#define DEFINE(name, ...)                                                                                    \
    HANDLER void do_##name(Hot *hot, Mode mode, uint32_t operand) {                                          \
        (void)mode, (void)operand;                                                                           \
        __VA_ARGS__;                                                                                         \
    }
#define VALUE load(hot, mode, operand)
#define STORE(value) store(hot, mode, operand, value)
#define MODIFY(change) modify(hot, mode, operand, change)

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

DEFINE(BEQ, branch(hot, operand, if_zero(hot)))
DEFINE(BNE, branch(hot, operand, unless(if_zero(hot))))
DEFINE(BMI, branch(hot, operand, if_negative(hot)))
DEFINE(BPL, branch(hot, operand, unless(if_negative(hot))))
DEFINE(BCS, branch(hot, operand, if_carry(hot)))
DEFINE(BCC, branch(hot, operand, unless(if_carry(hot))))
DEFINE(BVS, branch(hot, operand, if_overflow(hot)))
DEFINE(BVC, branch(hot, operand, unless(if_overflow(hot))))
DEFINE(JMP, jump_to(hot, mode, operand))
DEFINE(JSR, call(hot, -1, operand))
DEFINE(RTS, return_to(hot, 1))
DEFINE(RTI, pull_flags(hot, 0); return_to(hot, 0))
DEFINE(BRK, break_to_handler(hot))

DEFINE(JAM, jam(hot))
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
