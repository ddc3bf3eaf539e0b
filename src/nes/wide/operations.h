// What each 6502 operation does, the unofficial ones too. The NES has no decimal mode.
#pragma once

#include "nes/wide/operands.h"

INLINE Vec set_result(Registers *live, Vec value) {
    live->negative = 0;
    return live->result = value;
}

INLINE void add(Registers *live, Vec value) {
    const Vec a = live->a;
    const Vec sum = vec_sub(vec_add(a, value), live->carry);
    live->carry = vec_negative(vec_or(vec_and(a, value), vec_without(vec_or(a, value), sum)));
    live->overflow = vec_and(vec_xor(a, sum), vec_xor(value, sum));
    live->a = set_result(live, sum);
}

INLINE void subtract(Registers *live, Vec value) {
    add(live, vec_xor(value, vec_of(0xFF)));
}

INLINE Vec compare(Registers *live, const Vec *with, Vec value) {
    live->carry = vec_at_least(*with, value);
    return set_result(live, vec_sub(*with, value));
}

INLINE Vec shift_left(Registers *live, Vec value) {
    live->carry = vec_negative(value);
    return set_result(live, vec_add(value, value));
}

INLINE Vec rotate_left(Registers *live, Vec value) {
    const Vec rotated = vec_sub(vec_add(value, value), live->carry);
    live->carry = vec_negative(value);
    return set_result(live, rotated);
}

INLINE Vec shift_right(Registers *live, Vec value) {
    live->carry = vec_has(value, 1);
    return set_result(live, vec_halve(value));
}

INLINE Vec rotate_right(Registers *live, Vec value) {
    const Vec rotated = vec_or(vec_halve(value), vec_bits(live->carry, 0x80));
    live->carry = vec_has(value, 1);
    return set_result(live, rotated);
}

INLINE Vec increment(Registers *live, Vec value) {
    return set_result(live, vec_add(value, vec_of(1)));
}

INLINE Vec decrement(Registers *live, Vec value) {
    return set_result(live, vec_sub(value, vec_of(1)));
}

INLINE void combine(Registers *live, Vec (*how)(Vec, Vec), Vec value) {
    live->a = set_result(live, how(live->a, value));
}

INLINE void test_bits(Registers *live, Vec value) {
    const Vec zero = vec_equal(vec_and(live->a, value), vec_of(0));
    live->result = vec_without(vec_of(1), zero);
    live->negative = vec_lanes(value);
    live->overflow = vec_add(value, value);
}

INLINE void and_then_rotate(Registers *live, Vec value) {
    const Vec rotated = live->a = rotate_right(live, vec_and(live->a, value));
    const Vec bit_6 = vec_add(rotated, rotated);
    live->carry = vec_negative(bit_6);
    live->overflow = vec_xor(bit_6, vec_add(bit_6, bit_6));
}

// Sets those of I and D that are in `which` from `cpu->data`. Where I flips and an IRQ could come, the lane
// stops after this instruction to have its ROW_DUE worked out again.
OUT_OF_LINE void write_mode_flags(Cpu *cpu, uint32_t which, uint32_t notes) {
    const Vec old = cpu_row(cpu, ROW_P);
    const Vec changes = vec_bits(vec_xor(old, cpu->data), which);
    cpu_store(cpu, ROW_P, cpu->mask, vec_xor(old, changes));
    cpu->forced = cpu->lanes & vec_lanes(vec_has(changes, FLAG_INTERRUPT)) &
                  ~vec_lanes_with(cpu_row(cpu, ROW_IRQ_EXPECTED), 0);
    cpu->forced_notes = notes << NOTES_SHIFT;
    if (cpu->forced != 0) {
        cpu_check_times(cpu);
    }
}

INLINE void set_mode_flags(Hot *hot, uint32_t which, Vec flags, uint32_t notes) {
    hot->cpu->data = flags;
    SLOWLY(hot, write_mode_flags(hot->cpu, which, notes));
}

INLINE void pull_flags(Hot *hot, uint32_t notes) {
    const Vec flags = vec_copy(&hot->rows[pull_row(hot)]);
    registers_set_flags(&hot->cpu->live, flags);
    set_mode_flags(hot, FLAG_INTERRUPT | FLAG_DECIMAL, flags, notes);
}

INLINE void push_flags(Hot *hot) {
    push(hot, vec_or(cpu_flags(hot->cpu), vec_of(FLAG_BREAK | FLAG_UNUSED)));
}

INLINE void push_address(Hot *hot, uint32_t address) {
    push(hot, vec_of(address >> 8));
    push(hot, vec_of(address));
}

// The pointer's high byte comes from the same page as its low byte.
INLINE void jump_through(Hot *hot, uint32_t pointer) {
    const Vec low = load(hot, MODE_ABSOLUTE, pointer);
    const Vec high = load(hot, MODE_ABSOLUTE, (pointer & 0xFF00) | ((pointer + 1) & 0xFF));
    hot->cpu->address = (Word){low, high};
    SLOWLY(hot, scatter(hot->cpu, 0));
}

INLINE void jump_to(Hot *hot, Mode mode, uint32_t operand) {
    const uint32_t end = hot->place;
    if (mode == MODE_INDIRECT) {
        jump_through(hot, operand);
    } else {
        jump(hot, operand);
        look_for_wait(hot, end);
    }
}

INLINE void break_to_handler(Hot *hot) {
    push_address(hot, hot->place + 1);
    push_flags(hot);
    set_mode_flags(hot, FLAG_INTERRUPT, vec_of(0xFF), 0);
    jump_through(hot, VECTOR_IRQ);
}

INLINE Vec stack_pointer(const Hot *hot) {
    return vec_of(hot->place >> PLACE_STACK_SHIFT);
}

INLINE void set_stack_pointer(Hot *hot, Vec value) {
    hot->cpu->data = value;
    SLOWLY(hot, scatter_stacks(hot->cpu));
}

INLINE void store_unstable(Hot *hot, Mode mode, uint32_t operand, Vec value) {
    hot->cpu->data = value;
    ON_BUS(hot, bus_write_unstable(hot->cpu, mode, operand));
    observe(hot, word_lane(&hot->cpu->address, 0), hot->cpu->data, true, false);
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
    INLINE void do_##name(Hot *hot, Mode mode, uint32_t operand) {                                           \
        Registers *live = &hot->cpu->live;                                                                   \
        (void)live, (void)mode, (void)operand;                                                               \
        __VA_ARGS__;                                                                                         \
    }
#define VALUE load(hot, mode, operand)
#define STORE(value) store(hot, mode, operand, value)
#define MODIFY(change) modify(hot, mode, operand, change)

// clang-format off
DEFINE(LDA, live->a = set_result(live, VALUE))
DEFINE(LDX, live->x = set_result(live, VALUE))
DEFINE(LDY, live->y = set_result(live, VALUE))
DEFINE(STA, STORE(live->a))
DEFINE(STX, STORE(live->x))
DEFINE(STY, STORE(live->y))
DEFINE(TAX, live->x = set_result(live, live->a))
DEFINE(TAY, live->y = set_result(live, live->a))
DEFINE(TXA, live->a = set_result(live, live->x))
DEFINE(TYA, live->a = set_result(live, live->y))
DEFINE(TSX, live->x = set_result(live, stack_pointer(hot)))
DEFINE(TXS, set_stack_pointer(hot, live->x))

DEFINE(ORA, combine(live, vec_or, VALUE))
DEFINE(AND, combine(live, vec_and, VALUE))
DEFINE(EOR, combine(live, vec_xor, VALUE))
DEFINE(ADC, add(live, VALUE))
DEFINE(SBC, subtract(live, VALUE))
DEFINE(CMP, compare(live, &live->a, VALUE))
DEFINE(CPX, compare(live, &live->x, VALUE))
DEFINE(CPY, compare(live, &live->y, VALUE))
DEFINE(BIT, test_bits(live, VALUE))
DEFINE(NOP, mode == MODE_IMPLIED ? (void)0 : (void)VALUE)

DEFINE(ASL, MODIFY(shift_left))
DEFINE(LSR, MODIFY(shift_right))
DEFINE(ROL, MODIFY(rotate_left))
DEFINE(ROR, MODIFY(rotate_right))
DEFINE(INC, MODIFY(increment))
DEFINE(DEC, MODIFY(decrement))
DEFINE(INX, live->x = increment(live, live->x))
DEFINE(INY, live->y = increment(live, live->y))
DEFINE(DEX, live->x = decrement(live, live->x))
DEFINE(DEY, live->y = decrement(live, live->y))

DEFINE(CLC, live->carry = vec_of(0))
DEFINE(SEC, live->carry = vec_of(0xFF))
DEFINE(CLV, live->overflow = vec_of(0))
DEFINE(CLD, set_mode_flags(hot, FLAG_DECIMAL, vec_of(0), 0))
DEFINE(SED, set_mode_flags(hot, FLAG_DECIMAL, vec_of(0xFF), 0))
DEFINE(CLI, set_mode_flags(hot, FLAG_INTERRUPT, vec_of(0), LAST_FLIPPED_I))
DEFINE(SEI, set_mode_flags(hot, FLAG_INTERRUPT, vec_of(0xFF), LAST_FLIPPED_I))

DEFINE(PHA, push(hot, live->a); hot_aim(hot))
DEFINE(PHP, push_flags(hot); hot_aim(hot))
DEFINE(PLA, live->a = set_result(live, hot->rows[pull_row(hot)]); hot_aim(hot))
DEFINE(PLP, pull_flags(hot, LAST_FLIPPED_I))

DEFINE(BEQ, branch(hot, operand, vec_lanes_with(live->result, 0)))
DEFINE(BNE, branch(hot, operand, ~vec_lanes_with(live->result, 0)))
DEFINE(BMI, branch(hot, operand, vec_lanes(live->result) | live->negative))
DEFINE(BPL, branch(hot, operand, ~(vec_lanes(live->result) | live->negative)))
DEFINE(BCS, branch(hot, operand, vec_lanes(live->carry)))
DEFINE(BCC, branch(hot, operand, ~vec_lanes(live->carry)))
DEFINE(BVS, branch(hot, operand, vec_lanes(live->overflow)))
DEFINE(BVC, branch(hot, operand, ~vec_lanes(live->overflow)))
DEFINE(JMP, jump_to(hot, mode, operand))
DEFINE(JSR, push_address(hot, hot->place - 1); jump(hot, operand))
DEFINE(RTS, return_to(hot, 1))
DEFINE(RTI, pull_flags(hot, 0); return_to(hot, 0))
DEFINE(BRK, break_to_handler(hot))

DEFINE(JAM, SLOWLY(hot, jam(hot->cpu)))
DEFINE(LAX, live->a = live->x = set_result(live, VALUE))
DEFINE(SAX, STORE(vec_and(live->a, live->x)))
DEFINE(SLO, combine(live, vec_or, MODIFY(shift_left)))
DEFINE(RLA, combine(live, vec_and, MODIFY(rotate_left)))
DEFINE(SRE, combine(live, vec_xor, MODIFY(shift_right)))
DEFINE(RRA, add(live, MODIFY(rotate_right)))
DEFINE(DCP, compare(live, &live->a, MODIFY(decrement)))
DEFINE(ISC, subtract(live, MODIFY(increment)))
DEFINE(ANC, combine(live, vec_and, VALUE); live->carry = vec_negative(live->a))
DEFINE(ALR, live->a = shift_right(live, vec_and(live->a, VALUE)))
DEFINE(ARR, and_then_rotate(live, VALUE))
DEFINE(ANE, live->a = set_result(live, vec_and(vec_or(live->a, vec_of(0xEE)), vec_and(live->x, VALUE))))
DEFINE(AXS, live->x = vec_and(live->a, live->x); live->x = compare(live, &live->x, VALUE))
DEFINE(LAS, live->a = live->x = set_result(live, vec_and(VALUE, stack_pointer(hot))); set_stack_pointer(hot, live->a))
DEFINE(SHA, store_unstable(hot, mode, operand, vec_and(live->a, live->x)))
DEFINE(SHX, store_unstable(hot, mode, operand, live->x))
DEFINE(SHY, store_unstable(hot, mode, operand, live->y))
DEFINE(TAS, do_SHA(hot, mode, operand); set_stack_pointer(hot, vec_and(live->a, live->x)))
// clang-format on
