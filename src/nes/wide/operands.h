// The fast paths of an instruction: operands, the stack and jumps, when all running lanes agree on the
// address.
#pragma once

#include "nes/wide/bus.h"
#include "nes/wide/parking.h"

// What the interpreter keeps in the host's registers. Its address never escapes: around a slow path it is
// saved to the Cpu and loaded again.
typedef struct {
    Cpu *cpu;
    Vec *rows;
    uint8_t *touched;
    const uint8_t *page; // the ROM that the program counter is in
    uint32_t place;
    uint32_t stop; // from this place on, the page ends or another group may be in the way
    int32_t left;
    uint32_t last;
    uint32_t executed;
} Hot;

// For after any change of `place` other than running on.
INLINE void hot_aim(Hot *hot) {
    hot->page = hot->cpu->pages[hot->place >> 13 & 7];
    const uint32_t page_end = (hot->place | (PRG_PAGE - 1)) - 2;
    hot->stop = hot->page ? MIN(page_end, hot->cpu->next_place) : 0;
}

INLINE void hot_save(Hot *hot) {
    hot->cpu->place = hot->place;
    hot->cpu->left = hot->left;
    hot->cpu->last = hot->last;
    hot->cpu->executed += hot->executed;
    hot->executed = 0;
}

INLINE void hot_load(Hot *hot) {
    hot->place = hot->cpu->place;
    hot->left = hot->cpu->left;
    hot_aim(hot);
}

// For a slow path that can move the group.
#define SLOWLY(hot, call) (hot_save(hot), (call), hot_load(hot))
// For one that cannot, though it may switch banks.
#define ON_BUS(hot, call)                                                                                    \
    (hot_save(hot), (call), (hot)->left = (hot)->cpu->left,                                                  \
     (hot)->stop = (hot)->cpu->remapped ? 0 : (hot)->stop)

INLINE void observe(const Hot *hot, uint32_t address, Vec value, bool write, bool stack) {
    const Nes *nes = hot->cpu->nes;
    if (LANES == 1 && UNLIKELY(nes->observer.access != NULL)) {
        const NesAccess access = {nes_rom_offset(nes, 0, (uint16_t)address), (uint16_t)address,
                                  vec_lane(&value, 0), write, stack};
        nes->observer.access(nes->observer.context, &access);
    }
}

INLINE void hot_store(const Hot *hot, uint32_t row, Vec value) {
    vec_store(&hot->rows[row], hot->cpu->mask, value);
    hot->touched[row] = 1;
}

INLINE bool all_running(const Cpu *cpu, Vec mask) {
    return LANES == 1 || (cpu->lanes & ~vec_lanes(mask)) == 0;
}

// Gives the leader's byte, and the mask of the lanes that have the same.
INLINE Vec leading(const Cpu *cpu, const Vec *vec, uint32_t *byte) {
    *byte = vec_lane(vec, cpu->leader);
    return vec_equal(*vec, vec_of(*byte));
}

INLINE Vec leading_word(const Hot *hot, uint32_t low_row, uint32_t high_row, uint32_t *word) {
    uint32_t high = 0;
    const Vec same =
        vec_and(leading(hot->cpu, &hot->rows[low_row], word), leading(hot->cpu, &hot->rows[high_row], &high));
    *word |= high << 8;
    return same;
}

typedef struct {
    uint32_t address; // the leader's
    bool common;      // to all running lanes
    bool crossed;
} Target;

INLINE Vec read_pointer(const Hot *hot, uint32_t at, uint32_t *address) {
    observe(hot, at & 0xFF, hot->rows[at & 0xFF], false, false);
    observe(hot, (at + 1) & 0xFF, hot->rows[(at + 1) & 0xFF], false, false);
    return leading_word(hot, at & 0xFF, (at + 1) & 0xFF, address);
}

INLINE Target locate(const Hot *hot, Mode mode, uint32_t operand) {
    if (mode == MODE_ZERO_PAGE || mode == MODE_ABSOLUTE) {
        return (Target){operand, true, false};
    }
    const Cpu *cpu = hot->cpu;
    const bool by_x = mode == MODE_ZERO_PAGE_X || mode == MODE_ABSOLUTE_X || mode == MODE_INDIRECT_X;
    uint32_t index = 0;
    Vec same = leading(cpu, by_x ? &cpu->live.x : &cpu->live.y, &index);
    if (mode == MODE_ZERO_PAGE_X || mode == MODE_ZERO_PAGE_Y) {
        return (Target){(operand + index) & 0xFF, all_running(cpu, same), false};
    }
    uint32_t base = operand;
    if (mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y) {
        same = vec_and(same, read_pointer(hot, operand + (by_x ? index : 0), &base));
        index = by_x ? 0 : index;
    }
    return (Target){(base + index) & 0xFFFF, all_running(cpu, same), (base & 0xFF) + index > 0xFF};
}

INLINE Vec load(Hot *hot, Mode mode, uint32_t operand) {
    if (mode == MODE_IMMEDIATE) {
        return vec_of(operand);
    }
    Cpu *cpu = hot->cpu;
    const Target target = locate(hot, mode, operand);
    const int32_t row = bus_row(cpu, target.address, false);
    Vec value;
    if (LIKELY(target.common && row >= 0)) {
        hot->left -= target.crossed;
        value = vec_copy(&hot->rows[row]);
    } else if (target.common && target.address >= 0x8000) {
        hot->left -= target.crossed;
        value = vec_of(cpu->pages[target.address >> 13][target.address % PRG_PAGE]);
    } else {
        ON_BUS(hot, bus_read(cpu, mode, operand));
        value = vec_copy(&cpu->data);
    }
    observe(hot, target.address, value, false, false);
    return value;
}

INLINE void store(Hot *hot, Mode mode, uint32_t operand, Vec value) {
    const Target target = locate(hot, mode, operand);
    const int32_t row = bus_row(hot->cpu, target.address, true);
    observe(hot, target.address, value, true, false);
    if (LIKELY(target.common && row >= 0)) {
        hot_store(hot, (uint32_t)row, value);
    } else {
        hot->cpu->data = value;
        ON_BUS(hot, bus_write(hot->cpu, mode, operand));
    }
}

typedef Vec Change(Registers *live, Vec value);

// Returns the new value.
INLINE Vec modify(Hot *hot, Mode mode, uint32_t operand, Change *change) {
    Cpu *cpu = hot->cpu;
    if (mode == MODE_ACCUMULATOR) {
        return cpu->live.a = change(&cpu->live, cpu->live.a);
    }
    const Target target = locate(hot, mode, operand);
    const int32_t row = bus_row(cpu, target.address, true);
    Vec value;
    if (LIKELY(target.common && row >= 0)) {
        observe(hot, target.address, hot->rows[row], false, false);
        value = change(&cpu->live, hot->rows[row]);
        hot_store(hot, (uint32_t)row, value);
    } else {
        ON_BUS(hot, bus_begin_modify(cpu, mode, operand));
        observe(hot, target.address, cpu->data, false, false);
        cpu->data = change(&cpu->live, cpu->data);
        ON_BUS(hot, bus_end_modify(cpu));
        value = vec_copy(&cpu->data);
    }
    observe(hot, target.address, value, true, false);
    return value;
}

INLINE uint32_t stack_row(const Hot *hot) {
    return ROW_STACK + (hot->place >> PLACE_STACK_SHIFT);
}

INLINE void move_stack(Hot *hot, int32_t bytes) {
    hot->place = (hot->place + (uint32_t)bytes * (1U << PLACE_STACK_SHIFT)) & (PLACE_STACK | PLACE_PC);
}

// After these, call hot_aim() or jump().
INLINE void push(Hot *hot, Vec value) {
    observe(hot, stack_row(hot), value, true, true);
    hot_store(hot, stack_row(hot), value);
    move_stack(hot, -1);
}

INLINE uint32_t pull_row(Hot *hot) {
    move_stack(hot, 1);
    observe(hot, stack_row(hot), hot->rows[stack_row(hot)], false, true);
    return stack_row(hot);
}

INLINE void jump(Hot *hot, uint32_t pc) {
    hot->place = place_at(hot->place, pc);
    hot_aim(hot);
}

// Pulls an address and goes `offset` past it.
INLINE void return_to(Hot *hot, uint32_t offset) {
    const uint32_t low = pull_row(hot);
    const uint32_t high = pull_row(hot);
    uint32_t target = 0;
    if (LIKELY(all_running(hot->cpu, leading_word(hot, low, high, &target)))) {
        jump(hot, target + offset);
    } else {
        hot->cpu->address = (Word){hot->rows[low], hot->rows[high]};
        SLOWLY(hot, scatter(hot->cpu, offset));
    }
}

// For a jump or a branch that has just gone from the instruction that ends at `end` to `hot->place`.
INLINE void look_for_wait(Hot *hot, uint32_t end) {
    const uint32_t size = (end - hot->place) & PLACE_PC;
    const uint32_t start = hot->place % PRG_PAGE;
    if (size - 1 < LONGEST_WAIT_LOOP && hot->page && start + size <= PRG_PAGE) {
        const Nes *nes = hot->cpu->nes;
        uint8_t *verdict = nes->loop_verdicts + (hot->page - nes->prg) + start + size - 1;
        if (UNLIKELY(*verdict != LOOP_WORKS)) {
            SLOWLY(hot, park(hot->cpu, hot->page + start, size, verdict));
            return;
        }
    }
    hot->cpu->probe_place = PLACE_NONE;
}

INLINE uint32_t branch_target(uint32_t place, uint32_t operand) {
    return place_at(place, place + (operand ^ 0x80) - 0x80);
}

INLINE uint32_t branch_notes(uint32_t place, uint32_t target) {
    return LAST_BRANCH_TAKEN | ((place ^ target) >> 8 & 1) * LAST_BRANCH_CROSSED;
}

// The lanes that go to the lower address run on.
OUT_OF_LINE void diverge(Cpu *cpu, LaneSet taken, uint32_t operand) {
    const uint32_t target = branch_target(cpu->place, operand);
    const uint32_t notes = branch_notes(cpu->place, target);
    const bool back = operand >= 0x80;
    split(cpu, back ? cpu->lanes & ~taken : taken, back ? cpu->place : target,
          back ? 0 : 1 + (int32_t)notes / 2, back ? 0 : notes);
}

INLINE void branch(Hot *hot, uint32_t operand, LaneSet condition) {
    const LaneSet lanes = LANES == 1 ? 1 : hot->cpu->lanes;
    const LaneSet taken = condition & lanes;
    if (taken == 0) {
        return;
    }
    if (taken != lanes) {
        SLOWLY(hot, diverge(hot->cpu, taken, operand));
        if (operand < 0x80) {
            return;
        }
    }
    const uint32_t end = hot->place;
    hot->place = branch_target(end, operand);
    const uint32_t notes = branch_notes(end, hot->place);
    hot->left -= 1 + (int32_t)notes / 2;
    hot->last |= notes << NOTES_SHIFT;
    if (UNLIKELY((((end - 2) ^ hot->place) | (end ^ hot->place)) >= PRG_PAGE)) {
        hot_aim(hot);
    }
    look_for_wait(hot, end);
}
