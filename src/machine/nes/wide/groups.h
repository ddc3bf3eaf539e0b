// Splitting, merging and scheduling groups, and stopping the lanes that are due.
//
// Invariant: a lane stops after the first instruction that takes its own time to its own ROW_DUE, whichever
// lanes it runs with. So a group's times are checked before it is set aside or merged, never after.
#pragma once

#include "base/memory.h"
#include "machine/nes/wide/banks.h"

INLINE void set_lanes(Cpu *cpu, LaneSet lanes) {
    cpu->run->instructions += cpu->executed;
    cpu->run->lane_instructions += (uint64_t)cpu->executed * (uint32_t)__builtin_popcountll(cpu->lanes);
    cpu->executed = 0;
    cpu->lanes = lanes;
    cpu->leader = first_lane(lanes | (LaneSet)1 << (LANES - 1));
    cpu->mask = vec_mask(lanes);
}

// The group's registers must be in `saved`.
INLINE void enqueue(Cpu *cpu, Group group) {
    uint32_t at = cpu->waiting_count;
    while (at > 0 && cpu->waiting[at - 1].place <= group.place) {
        Group *other = &cpu->waiting[--at];
        if (other->place == group.place) {
            cpu_add_time(cpu, vec_mask(group.lanes), group.clock - other->clock);
            other->lanes |= group.lanes;
            other->left = MIN(other->left, group.left);
            return;
        }
    }
    for (uint32_t i = cpu->waiting_count++; i > at; i--) {
        cpu->waiting[i] = cpu->waiting[i - 1];
        __asm__(""); // a call to memmove costs more than these few moves
    }
    cpu->waiting[at] = group;
    cpu->next_place = MIN(cpu->next_place, group.place);
}

INLINE Group dequeue(Cpu *cpu) {
    const Group group = cpu->waiting[--cpu->waiting_count];
    cpu->next_place = cpu->waiting_count > 0 ? cpu->waiting[cpu->waiting_count - 1].place : PLACE_NONE;
    return group;
}

// Moves lanes of a group, whose registers are live, into the state's rows.
static void stop_lanes(Cpu *cpu, const Group *group, LaneSet lanes, uint32_t last) {
    const Vec mask = vec_mask(lanes);
    cpu_store(cpu, ROW_A, mask, cpu->live.a);
    cpu_store(cpu, ROW_X, mask, cpu->live.x);
    cpu_store(cpu, ROW_Y, mask, cpu->live.y);
    cpu_store(cpu, ROW_P, mask, cpu_flags(cpu));
    cpu_store(cpu, ROW_S, mask, vec_of(group->place >> PLACE_STACK_SHIFT));
    cpu_store(cpu, ROW_PC, mask, vec_of(group->place));
    cpu_store(cpu, ROW_PC + 1, mask, vec_of(group->place >> 8));
    cpu_store(cpu, ROW_LAST, mask, vec_of(last));
    cpu_store(cpu, ROW_LAST_NOTES, mask, vec_of(last >> NOTES_SHIFT));
    cpu_add_time(cpu, mask, group->clock);
    cpu->stopped |= lanes;
}

// The least of `due - now` over the lanes of the mask, none of which is due.
INLINE int32_t least_gap(const Word *due, Word now, Vec mask) {
    const Vec all = vec_of(0xFF);
    const Word gap_less_one = word_add(*due, (Word){vec_xor(now.low, all), vec_xor(now.high, all)});
    const Word gaps = {vec_blend(mask, gap_less_one.low, all), vec_blend(mask, gap_less_one.high, all)};
    uint16_t least = 0xFFFF;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        least = MIN(least, (uint16_t)word_lane(&gaps, lane));
    }
    return least + 1;
}

// Stops the group's lanes that are due, and works out exactly how long the others have.
OUT_OF_LINE void stop_due_lanes(Cpu *cpu, Group *group, uint32_t last) {
    const LaneSet forced = group->lanes & cpu->forced;
    if (UNLIKELY(forced != 0)) {
        stop_lanes(cpu, group, forced, last | cpu->forced_notes);
        cpu->forced &= ~forced;
        group->lanes &= ~forced;
    }
    const Word now = cpu_times(cpu, group->clock);
    const LaneSet due = group->lanes & vec_lanes(word_at_least(now, *cpu_word(cpu, ROW_DUE)));
    if (due != 0) {
        stop_lanes(cpu, group, due, last);
        group->lanes &= ~due;
    }
    if (group->lanes != 0) {
        group->left = least_gap(cpu_word(cpu, ROW_DUE), now, vec_mask(group->lanes));
    }
}

INLINE Group running_group(const Cpu *cpu) {
    return (Group){cpu->lanes, cpu->place, cpu_clock(cpu), cpu->left};
}

INLINE void save_registers(Cpu *cpu) {
    registers_blend(&cpu->saved, &cpu->live, cpu->lanes, cpu->mask);
}

// Takes some of the running lanes away to another place, after an instruction that cost them `cycles` more.
INLINE void split(Cpu *cpu, LaneSet lanes, uint32_t place, int32_t cycles, uint32_t notes) {
    Group group = {lanes, place, cpu_clock(cpu) + cycles, cpu->left - cycles};
    if (UNLIKELY(group.left <= 0)) {
        Group checked = group;
        stop_due_lanes(cpu, &checked, cpu->last | notes << NOTES_SHIFT);
        group = checked;
    }
    save_registers(cpu);
    if (group.lanes != 0) {
        enqueue(cpu, group);
    }
    set_lanes(cpu, cpu->lanes & ~lanes);
}

// Sends each running lane to its own `cpu->address` plus `offset`.
OUT_OF_LINE void scatter(Cpu *cpu, uint32_t offset) {
    for (;;) {
        const uint32_t target = word_lane(&cpu->address, cpu->leader);
        const LaneSet same = cpu->lanes & word_lanes_with(cpu->address, target);
        if (same == cpu->lanes) {
            cpu->place = place_at(cpu->place, target + offset);
            return;
        }
        split(cpu, same, place_at(cpu->place, target + offset), 0, 0);
    }
}

// Gives each running lane its own `cpu->data` as its stack pointer.
OUT_OF_LINE void scatter_stacks(Cpu *cpu) {
    for (;;) {
        const LaneSet same = like_first(&cpu->data, cpu->lanes);
        cpu->place = (cpu->place & PLACE_PC) | (uint32_t)vec_lane(&cpu->data, cpu->leader)
                                                   << PLACE_STACK_SHIFT;
        if (same == cpu->lanes) {
            return;
        }
        split(cpu, same, cpu->place, 0, 0);
    }
}

INLINE void resume_next(Cpu *cpu) {
    const Group group = dequeue(cpu);
    registers_copy(&cpu->live, &cpu->saved);
    set_lanes(cpu, group.lanes);
    cpu->place = group.place & ~(uint32_t)PLACE_WAITING;
    cpu->left = group.left;
    cpu->limit = group.clock + group.left;
    cpu->probe_place = group.place & PLACE_WAITING ? cpu->place : PLACE_NONE;
    cpu->probe_clock = group.clock;
    banks_follow_lanes(cpu);
}

INLINE void merge_next(Cpu *cpu) {
    const Group group = dequeue(cpu);
    const Vec mask = vec_mask(group.lanes);
    const int32_t clock = cpu_clock(cpu);
    registers_blend(&cpu->live, &cpu->saved, group.lanes, mask);
    cpu_add_time(cpu, mask, group.clock - clock);
    cpu->left = MIN(cpu->left, group.left);
    cpu->limit = clock + cpu->left;
    cpu->probe_place = PLACE_NONE;
    set_lanes(cpu, cpu->lanes | group.lanes);
    banks_follow_lanes(cpu);
}

// Between two instructions: settles which lanes run next. False when none is left.
OUT_OF_LINE bool choose_group(Cpu *cpu) {
    if (UNLIKELY(cpu->remapped)) {
        banks_review(cpu);
    }
    if (cpu->left <= 0 && cpu->lanes != 0) {
        Group group = running_group(cpu);
        stop_due_lanes(cpu, &group, cpu->last);
        set_lanes(cpu, group.lanes);
        cpu->left = group.left;
        cpu->limit = group.clock + group.left;
    }
    if (cpu->lanes != 0) {
        if (cpu->place < cpu->next_place) {
            return true;
        }
        if (cpu->place == cpu->next_place && !(cpu->place & PLACE_WAITING)) {
            merge_next(cpu);
            return true;
        }
        save_registers(cpu);
        enqueue(cpu, running_group(cpu));
    }
    if (cpu->waiting_count == 0) {
        return false;
    }
    resume_next(cpu);
    return true;
}

// Forms groups from stopped lanes. Each runs at least one instruction before it can stop again.
static void launch(Cpu *cpu, LaneSet lanes) {
    cpu->saved.a = cpu_row(cpu, ROW_A);
    cpu->saved.x = cpu_row(cpu, ROW_X);
    cpu->saved.y = cpu_row(cpu, ROW_Y);
    registers_set_flags(&cpu->saved, cpu_row(cpu, ROW_P));
    const Word *time = cpu_word(cpu, ROW_TIME);
    const Word *due = cpu_word(cpu, ROW_DUE);
    const bool overdue = (lanes & vec_lanes(word_at_least(*time, *due))) != 0;
    const int32_t left = overdue ? 0 : least_gap(due, *time, vec_mask(lanes));
    while (lanes != 0) {
        const uint32_t leader = first_lane(lanes);
        const uint32_t pc = word_lane(cpu_word(cpu, ROW_PC), leader);
        const uint32_t stack = vec_lane(&cpu->rows[ROW_S], leader);
        const LaneSet same =
            like_first(&cpu->rows[ROW_S], lanes) & word_lanes_with(*cpu_word(cpu, ROW_PC), pc);

        enqueue(cpu, (Group){same, stack << PLACE_STACK_SHIFT | pc, 0, left});
        lanes &= ~same;
    }
}
