// The fast paths of an instruction: operands, the stack and jumps, when all running lanes agree on the
// address.
#pragma once

#include "machine/nes/wide/arrays.h"
#include "machine/nes/wide/idle_loops.h"

// What the interpreter keeps in the host's registers. Its address never escapes: around a slow path it is
// saved to the Cpu and loaded again.
typedef struct {
    Vec a;
    Vec result;
    Vec carry;
    Vec x; // these two are also kept up to date in the Cpu, where one lane's byte can be read
    Vec y;
    Cpu *cpu;
    Vec *rows;
    const uint8_t *next; // the next instruction, in Nes.prg
    const uint8_t *stop; // from here on, the page ends or another group may be in the way
    uintptr_t origin;    // `next` less this is the place
    int32_t left;
    uint32_t last;
    uint32_t executed;
} Hot;

INLINE uint32_t hot_place(const Hot *hot) {
    return (uint32_t)((uintptr_t)hot->next - hot->origin);
}

// For any change of place other than running on.
INLINE void hot_go(Hot *hot, uint32_t place) {
    const Cpu *cpu = hot->cpu;
    const uint8_t *rom = cpu->pages[place >> 13 & 7];
    const uint32_t page_start = place & ~(PRG_PAGE - 1U);
    const uint8_t *page = rom ? rom : cpu->spare_page;
    const int32_t room = rom ? MIN(PRG_PAGE - 3, (int32_t)(cpu->next_place - page_start)) : 0;
    hot->next = page + place % PRG_PAGE;
    hot->stop = page + MAX(room, 0);
    hot->origin = (uintptr_t)page - page_start;
}

INLINE void hot_save(Hot *hot) {
    Cpu *cpu = hot->cpu;
    vec_put(&cpu->live.a, hot->a);
    vec_put(&cpu->live.result, hot->result);
    vec_put(&cpu->live.carry, hot->carry);
    cpu->place = hot_place(hot);
    cpu->left = hot->left;
    cpu->last = hot->last;
    cpu->executed += hot->executed;
    hot->executed = 0;
}

INLINE void hot_load(Hot *hot) {
    const Cpu *cpu = hot->cpu;
    hot->a = vec_copy(&cpu->live.a);
    hot->result = vec_copy(&cpu->live.result);
    hot->carry = vec_copy(&cpu->live.carry);
    hot->x = vec_copy(&cpu->live.x);
    hot->y = vec_copy(&cpu->live.y);
    hot->left = cpu->left;
}

// For a slow path that can move the group.
#define SLOWLY(hot, call) (hot_save(hot), (call), hot_load(hot), hot_go(hot, (hot)->cpu->place))
// For one that cannot, though it may switch banks.
#define ON_BUS(hot, call)                                                                                    \
    (hot_save(hot), (call), hot_load(hot), (hot)->stop = (hot)->cpu->remapped ? (hot)->next : (hot)->stop)

INLINE void observe(const Hot *hot, uint32_t address, Vec value, bool write, bool stack) {
#if OBSERVED && LANES == 1
    const Nes *nes = hot->cpu->nes;
    if (UNLIKELY(hot->cpu->reporting) && nes->observer.access) {
        const NesAccess access = {nes_rom_offset(nes, 0, (uint16_t)address), (uint16_t)address, value.part[0],
                                  write, stack};
        nes->observer.access(nes->observer.context, &access);
    }
#else
    (void)hot, (void)address, (void)value, (void)write, (void)stack;
#endif
}

INLINE Vec hot_row(const Hot *hot, uint32_t row) {
    return vec_copy(&hot->rows[row]);
}

INLINE void hot_store(const Hot *hot, uint32_t row, Vec value) {
    vec_store(&hot->rows[row], vec_copy(&hot->cpu->mask), value);
    lane_touch_row(hot->cpu->nes, hot->cpu->touched, row);
}

INLINE bool all_agree(const Hot *hot, Vec differences) {
    return LANES == 1 || vec_is_zero_in(differences, vec_copy(&hot->cpu->mask));
}

// Gives the leader's byte, and each lane's difference from it.
INLINE Vec leading(const Cpu *cpu, const Vec *vec, uint32_t *byte) {
    *byte = vec_lane(vec, cpu->leader);
    return vec_xor(vec_copy(vec), vec_of_lane(vec, cpu->leader));
}

INLINE Vec leading_word(const Hot *hot, uint32_t low_row, uint32_t high_row, uint32_t *word) {
    uint32_t high = 0;
    const Vec differences =
        vec_or(leading(hot->cpu, &hot->rows[low_row], word), leading(hot->cpu, &hot->rows[high_row], &high));
    *word |= high << 8;
    return differences;
}

typedef struct {
    uint32_t address; // the leader's
    bool common;      // to all running lanes
    bool crossed;
} Target;

INLINE Vec read_pointer(const Hot *hot, uint32_t at, uint32_t *address) {
    observe(hot, at & 0xFF, hot_row(hot, at & 0xFF), false, false);
    observe(hot, (at + 1) & 0xFF, hot_row(hot, (at + 1) & 0xFF), false, false);
    return leading_word(hot, at & 0xFF, (at + 1) & 0xFF, address);
}

INLINE Target locate(const Hot *hot, Mode mode, uint32_t operand) {
    if (mode == MODE_ZERO_PAGE || mode == MODE_ABSOLUTE || mode == MODE_VARYING) {
        return (Target){operand, mode != MODE_VARYING, false};
    }
    const Cpu *cpu = hot->cpu;
    const bool by_x = mode == MODE_ZERO_PAGE_X || mode == MODE_ABSOLUTE_X || mode == MODE_INDIRECT_X;
    const Vec *indexes = by_x ? &cpu->live.x : &cpu->live.y;
    uint32_t index = vec_lane(indexes, cpu->leader);
    Vec differences = vec_xor(by_x ? hot->x : hot->y, vec_of_lane(indexes, cpu->leader));
    if (mode == MODE_ZERO_PAGE_X || mode == MODE_ZERO_PAGE_Y) {
        return (Target){(operand + index) & 0xFF, all_agree(hot, differences), false};
    }
    uint32_t base = operand;
    if (mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y) {
        differences = vec_or(differences, read_pointer(hot, operand + (by_x ? index : 0), &base));
        index = by_x ? 0 : index;
        if (COMPILES && cpu->compiler) {
            cpu->compiler->profile.pointed[hot_place(hot) & PLACE_PC] = (uint8_t)((base + index) >> 13 & 7);
        }
    }
    return (Target){(base + index) & 0xFFFF, all_agree(hot, differences), (base & 0xFF) + index > 0xFF};
}

// Where a slow path has made its access.
INLINE uint32_t accessed(const Hot *hot, Mode mode, Target target) {
    return mode == MODE_VARYING ? word_lane(&hot->cpu->address, 0) : target.address;
}

INLINE Vec load(Hot *hot, Mode mode, uint32_t operand) {
    if (mode == MODE_IMMEDIATE) {
        return vec_of(operand);
    }
    Cpu *cpu = hot->cpu;
    const Target target = locate(hot, mode, operand);
    const Vec *source = &cpu->data;
    uint32_t row = 0;
    if (LIKELY(target.common && bus_row(cpu, target.address, false, &row))) {
        hot->left -= target.crossed;
        source = &hot->rows[row];
    } else if (LIKELY(target.common && cpu->pages[target.address >> 13])) {
        hot->left -= target.crossed;
        const Vec value = vec_of(cpu->pages[target.address >> 13][target.address % PRG_PAGE]);
        observe(hot, target.address, value, false, false);
        return value;
    } else {
        ON_BUS(hot, (mode_is_array(mode) ? array_read : bus_read)(cpu, mode, operand));
    }
    observe(hot, accessed(hot, mode, target), vec_copy(source), false, false);
    return vec_copy(source);
}

INLINE void store(Hot *hot, Mode mode, uint32_t operand, Vec value) {
    const Target target = locate(hot, mode, operand);
    uint32_t row = 0;
    if (mode != MODE_VARYING) {
        observe(hot, target.address, value, true, false);
    }
    if (LIKELY(target.common && bus_row(hot->cpu, target.address, true, &row))) {
        hot_store(hot, row, value);
    } else {
        vec_put(&hot->cpu->data, value);
        ON_BUS(hot, (mode_is_array(mode) ? array_write : bus_write)(hot->cpu, mode, operand));
    }
    if (mode == MODE_VARYING) {
        observe(hot, accessed(hot, mode, target), value, true, false);
    }
}

typedef Vec Change(Hot *hot, Vec value);

// Returns the new value.
INLINE Vec modify(Hot *hot, Mode mode, uint32_t operand, Change *change) {
    Cpu *cpu = hot->cpu;
    if (mode == MODE_ACCUMULATOR) {
        return hot->a = change(hot, hot->a);
    }
    const Target target = locate(hot, mode, operand);
    uint32_t row = 0;
    if (LIKELY(target.common && bus_row(cpu, target.address, true, &row))) {
        observe(hot, target.address, hot_row(hot, row), false, false);
        hot_store(hot, row, change(hot, hot_row(hot, row)));
    } else {
        ON_BUS(hot, bus_begin_modify(cpu, mode, operand));
        observe(hot, accessed(hot, mode, target), vec_copy(&cpu->data), false, false);
        vec_put(&cpu->data, change(hot, vec_copy(&cpu->data)));
        ON_BUS(hot, bus_end_modify(cpu));
    }
    observe(hot, accessed(hot, mode, target), hot->result, true, false);
    return hot->result;
}

// The stack is reached through a copy of the place. Hand that to hot_go() afterwards.
INLINE uint32_t stack_row(uint32_t place) {
    return ROW_STACK + (place >> PLACE_STACK_SHIFT);
}

INLINE void push(const Hot *hot, uint32_t *place, Vec value) {
    observe(hot, stack_row(*place), value, true, true);
    hot_store(hot, stack_row(*place), value);
    *place = (*place - (1U << PLACE_STACK_SHIFT)) & (PLACE_STACK | PLACE_PC);
}

INLINE uint32_t pull_row(const Hot *hot, uint32_t *place) {
    *place = (*place + (1U << PLACE_STACK_SHIFT)) & (PLACE_STACK | PLACE_PC);
    observe(hot, stack_row(*place), hot_row(hot, stack_row(*place)), false, true);
    return stack_row(*place);
}

INLINE void push_one(Hot *hot, Vec value) {
    uint32_t place = hot_place(hot);
    push(hot, &place, value);
    hot_go(hot, place);
}

INLINE Vec pull_one(Hot *hot) {
    uint32_t place = hot_place(hot);
    const uint32_t row = pull_row(hot, &place);
    hot_go(hot, place);
    return hot_row(hot, row);
}

// Pushes the address that is `offset` past the next instruction, and goes to `pc`.
INLINE void call(Hot *hot, int32_t offset, uint32_t pc) {
    uint32_t place = hot_place(hot);
    const uint32_t back = place + (uint32_t)offset;
    push(hot, &place, vec_of(back >> 8));
    push(hot, &place, vec_of(back));
    hot_go(hot, place_at(place, pc));
}

// Pulls an address and goes `offset` past it.
INLINE void return_to(Hot *hot, uint32_t offset) {
    uint32_t place = hot_place(hot);
    const uint32_t low = pull_row(hot, &place);
    const uint32_t high = pull_row(hot, &place);
    uint32_t target = 0;
    const bool common = all_agree(hot, leading_word(hot, low, high, &target));
    hot_go(hot, place_at(place, target + offset));
    if (UNLIKELY(!common)) {
        vec_put(&hot->cpu->address.low, hot_row(hot, low));
        vec_put(&hot->cpu->address.high, hot_row(hot, high));
        SLOWLY(hot, scatter(hot->cpu, offset));
    }
}

// For a jump or a branch, whose last byte is `closer`, that has just been taken.
INLINE void look_for_wait(Hot *hot, const uint8_t *closer) {
    if (UNLIKELY(closer[hot->cpu->verdict_offset] != LOOP_WORKS)) {
        const uint8_t *start = hot->next;
        SLOWLY(hot, skip_idle_loop(hot->cpu, start, closer));
    } else {
        hot->cpu->probe_place = PLACE_NONE;
    }
}

INLINE uint32_t branch_target(uint32_t place, uint32_t operand) {
    return place_at(place, place + (operand ^ 0x80) - 0x80);
}

// The lanes that go to the lower address run on.
OUT_OF_LINE void diverge(Cpu *cpu, LaneSet taken, uint32_t operand) {
    const uint32_t target = branch_target(cpu->place, operand);
    const int32_t crossed = (cpu->place ^ target) >> 8 & 1;
    const bool back = operand >= 0x80;
    split(cpu, back ? cpu->lanes & ~taken : taken, back ? cpu->place : target, back ? 0 : 1 + crossed,
          back ? 0 : LAST_BRANCH_TAKEN | (crossed ? LAST_BRANCH_CROSSED : 0));
}

INLINE void branch(Hot *hot, uint32_t operand, LaneSet condition) {
    const LaneSet lanes = LANES == 1 ? 1 : hot->cpu->lanes;
    const LaneSet taken = condition & lanes;
    const uint8_t *closer = hot->next - 1;
    if (taken == 0) {
        return;
    }
    if (taken != lanes) {
        SLOWLY(hot, diverge(hot->cpu, taken, operand));
        if (operand < 0x80) {
            return;
        }
    }
    // Nes.prg is aligned, so its addresses cross a page where the CPU's do.
    const uintptr_t end = (uintptr_t)hot->next;
    const intptr_t distance = (int8_t)operand; // NOLINT(bugprone-signed-char-misuse): it is a signed byte
    if (UNLIKELY((end ^ (end + (uintptr_t)distance)) >= 0x100)) {
        hot_go(hot, branch_target(hot_place(hot), operand));
        hot->left -= 2;
        hot->last |= (LAST_BRANCH_TAKEN | LAST_BRANCH_CROSSED) << NOTES_SHIFT;
    } else {
        hot->next += distance;
        hot->left -= 1;
        hot->last |= LAST_BRANCH_TAKEN << NOTES_SHIFT;
    }
    look_for_wait(hot, closer);
}
