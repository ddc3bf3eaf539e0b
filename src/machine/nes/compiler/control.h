// Compiles what wide/control.h does: the flags, the stack, jumps and branches. What is rare is declined,
// which ends the block and leaves that instruction to the interpreter.
#pragma once

#include "machine/nes/compiler/operands.h"
#include "machine/nes/wait_loop.h"

INLINE void set_negative(Hot *hot, Vec value) {
    hot->negative = in_block(hot, value);
}

INLINE void clear_negative(Hot *hot) {
    set_negative(hot, vec_of(0));
}

INLINE void set_overflow(Hot *hot, Vec value) {
    hot->overflow = value;
}

INLINE void note_x(const Hot *hot) {
    (void)hot;
}

INLINE void note_y(const Hot *hot) {
    (void)hot;
}

INLINE Vec index_steps(const Hot *hot) {
    (void)hot;
    return vec_of(1);
}

static void set_mode_flags(Hot *hot, uint32_t which, Vec flags, uint32_t notes) {
    put_field(hot, FIELD_DATA, flags);
    call_helper(hot, HELPER_WRITE_MODE_FLAGS, which, notes);
}

INLINE Vec stack_pointer(const Hot *hot) {
    return hot->stack;
}

INLINE Place stack_place(const Hot *hot, uint32_t above) {
    return place_in_rows(hot, ROW_STACK, vec_add(hot->stack, vec_of(above)));
}

static void push_one(Hot *hot, Vec value) {
    write_place(hot, stack_place(hot, 0), value);
    hot->stack = vec_sub(hot->stack, vec_of(1));
}

static Vec pull_one(Hot *hot) {
    hot->stack = vec_add(hot->stack, vec_of(1));
    return read_place(hot, stack_place(hot, 0));
}

static void dispatch(Hot *hot, Value address) {
    charge(hot);
    add_settled(hot, (Step){STEP_DISPATCH, .in = {address}});
    hot->ended = true;
}

// Whether code at `pc` needs no look at the banks.
INLINE bool is_nearby(const Hot *hot, uint32_t pc) {
    return pc / PRG_PAGE == hot->pc / PRG_PAGE || pc < RAM_SIZE;
}

static void go_to(Hot *hot, uint32_t pc) {
    charge(hot);
    const uint32_t window = pc / PRG_PAGE;
    if (!is_nearby(hot, pc) && !(hot->view->pages[window] && translate_bank(hot->view, pc))) {
        dispatch(hot, block_constant(hot->block, pc));
        return;
    }
    if (!is_nearby(hot, pc)) {
        guard_field(hot, FIELD_PAGES, window * sizeof(void *), (uint32_t)translate_bank(hot->view, pc),
                    add_exit(hot, pc, (Context){0}, false));
    }
    add_settled(hot, (Step){STEP_JUMP, .exit = add_exit(hot, pc, (Context){0}, true)});
    hot->block->runs_on = hot->ended = true;
}

// Goes `offset` past the address in two rows, which the lanes must agree on, after so many pulls.
static void jump_by_rows(Hot *hot, Place low_place, Place high_place, uint32_t offset, uint32_t pulls) {
    Vec differences = vec_of(0);
    const Vec low = leading(hot, low_place, &differences);
    const Vec high = leading(hot, high_place, &differences);
    hot->declined |= hot->context.way != WAY_USUAL;
    guard_agreement(hot, differences);
    hot->stack = vec_add(hot->stack, vec_of(pulls));
    dispatch(hot, add_step(hot, (Step){STEP_ADDRESS, KIND_SCALAR,
                                       .in = {low.value, high.value, block_constant(hot->block, offset)}})
                      .value);
}

static void return_to(Hot *hot, uint32_t offset) {
    const Place low = stack_place(hot, 1);
    jump_by_rows(hot, low, stack_place(hot, 2), offset, 2);
}

static void call(Hot *hot, int32_t offset, uint32_t pc) {
    const uint32_t back = hot->next + (uint32_t)offset;
    hot->declined |= hot->next - ROW_STACK <= 0x102; // its pushes may land on it
    push_one(hot, vec_of(back >> 8));
    push_one(hot, vec_of(back));
    go_to(hot, pc);
}

// The interpreter skips the passes of a wait loop, so its last instruction is declined.
static void note_target(Hot *hot, uint32_t target) {
    const uint8_t *rom = hot->view->pages[hot->pc / PRG_PAGE];
    const uint32_t size = hot->next - target;
    hot->declined |= rom && size - 1 < LONGEST_WAIT_LOOP && target / PRG_PAGE == hot->pc / PRG_PAGE &&
                     wait_loop_analyse(rom + target % PRG_PAGE, (uint16_t)target, size, &(WaitLoop){0});
    hot->profile->flags[target] |= CODE_IS_LABEL;
}

static void jump_to(Hot *hot, Mode mode, uint32_t operand) {
    if (mode == MODE_INDIRECT) {
        hot->declined |= operand >= RAM_SIZE || operand % 0x100 == 0xFF;
        jump_by_rows(hot, place_of_row(operand), place_of_row(operand + 1), 0, 0);
    } else {
        note_target(hot, operand);
        go_to(hot, operand);
    }
}

typedef struct {
    Vec flag;
    uint32_t test; // BRANCH_ flags
} Condition;

INLINE Condition if_zero(const Hot *hot) {
    return (Condition){hot->result, BRANCH_IF_ZERO};
}

INLINE Condition if_negative(const Hot *hot) {
    return hot->negative.block ? (Condition){vec_or(hot->result, hot->negative), 0}
                               : (Condition){hot->result, BRANCH_OR_NEGATIVE};
}

INLINE Condition if_carry(const Hot *hot) {
    return (Condition){hot->carry, 0};
}

INLINE Condition if_overflow(const Hot *hot) {
    return (Condition){hot->overflow, 0};
}

INLINE Condition unless(Condition condition) {
    return (Condition){condition.flag, condition.test ^ BRANCH_INVERTED};
}

// In translate.c.
static bool run_skipped(Hot *hot, Condition condition, uint32_t target, int32_t taken_cycles);

static void branch(Hot *hot, uint32_t operand, Condition condition) {
    const uint32_t target = (hot->next + (operand ^ 0x80) - 0x80) % ADDRESSES;
    const int32_t taken_cycles = (hot->next ^ target) >> 8 ? 2 : 1;
    note_target(hot, target);
    hot->profile->flags[hot->next] |= operand >= 0x80 ? CODE_IS_LABEL : 0;
    hot->declined |= !is_nearby(hot, target);
    charge(hot);
    uint32_t number = 0;
    bool taken = false;
    if (context_prepaid(hot->context) != 0) {
        if (operand < 0x80 && run_skipped(hot, condition, target, taken_cycles)) {
            go_to(hot, target);
            return;
        }
        // The lanes that are set aside need all of their registers.
        keep(hot, FIELD_X, hot->x);
        keep(hot, FIELD_Y, hot->y);
        call_helper(hot, HELPER_DIVERGE, hot->next, operand);
        taken = operand >= 0x80;
    } else if (is_constant(hot, condition.flag, &number) && !(condition.test & BRANCH_OR_NEGATIVE)) {
        taken = (condition.test & BRANCH_IF_ZERO ? number == 0 : number >= 0x80) !=
                ((condition.test & BRANCH_INVERTED) != 0);
    } else {
        const uint16_t exit = add_exit(hot, target, (Context){0}, true);
        add_exit(hot, hot->pc,
                 (Context){.way = taken_cycles == 1 ? WAY_DIVERGING : WAY_DIVERGING_ACROSS,
                           .revision = hot->context.revision,
                           .not_negative = negative_is_clear(hot)},
                 true);
        hot->cycles += taken_cycles;
        const Value flag =
            condition.test & BRANCH_OR_NEGATIVE ? vector_of(hot, condition.flag) : condition.flag.value;
        add_settled(hot, (Step){STEP_BRANCH, .exit = exit, .in = {flag}, .number = (int32_t)condition.test});
        hot->cycles -= taken_cycles;
    }
    if (taken) {
        hot->cycles += taken_cycles;
        go_to(hot, target);
    }
}

#define DECLINED(name, ...)                                                                                  \
    __attribute__((unused)) static void name(Hot *hot, ##__VA_ARGS__) {                                      \
        hot->declined = true;                                                                                \
    }
#define UNUSED __attribute__((unused))

DECLINED(set_stack_pointer, UNUSED Vec value)
DECLINED(push_flags)
DECLINED(pull_flags, UNUSED uint32_t notes)
DECLINED(break_to_handler)
DECLINED(store_unstable, UNUSED Mode mode, UNUSED uint32_t operand, UNUSED Vec value)
DECLINED(jam)
