// The working state of the CPU while it runs a frame. The files of this folder make one translation unit,
// engine.c, which is compiled once for each lane width.
//
// Lanes with the same stack pointer and program counter form a group, and one group runs at a time.
// Its registers are in `live`, where the other lanes hold junk, so only stores to memory need the mask.
// The registers of the groups that wait are in `saved`, and those of stopped lanes in the state's rows.
// A lane's time is its ROW_TIME plus its group's clock.
#pragma once

#include "machine/nes/compiler/compiler.h"
#include "machine/nes/lane.h"
#include "machine/nes/opcodes.h"
#include "machine/nes/wide/lanes.h"

// Whether this build runs hot code compiled (compiled.h).
#define COMPILES (LANES == 64 && PART_LANES >= 32 && !OBSERVED)

typedef struct {
    Vec a;
    Vec x;
    Vec y;
    Vec result;       // Z is set where it is 0, and N where its top bit is
    Vec carry;        // a mask
    Vec overflow;     // in the top bit
    LaneSet negative; // N is set here too, for BIT and PLP, which can set N and Z together
} Registers;

// A place is the stack pointer above the program counter. The lowest one runs first: the deepest call, then
// the lowest address. That makes lanes meet again after each `if`, loop and call.
enum { PLACE_STACK = 0xFF << PLACE_STACK_SHIFT, PLACE_PC = 0xFFFF };
// Groups at the start of a wait loop go last, so that all lanes wait together.
enum { PLACE_WAITING = 1 << 28, PLACE_NONE = 1 << 30 };

typedef struct {
    LaneSet lanes;
    uint32_t place;
    int32_t clock;
    int32_t left; // no lane is due for at least this many cycles
} Group;

enum { NOTES_SHIFT = 8 };

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): the fields are grouped by use
    Registers live;
    Vec mask; // of `lanes`
    Vec data; // on the bus, in the slow paths
    Word address;
    Word operand; // of an instruction in RAM, where it differs between lanes
    Registers saved;
    Vec held[4];       // the pads, in the order of an Input's bytes
    Word status_holds; // until when the last read of $2002 would give the same again

    Handover handover;
    uint32_t next_place; // that of the first waiting group
    uint32_t executed;   // since the running lanes last changed

    // The running group.
    LaneSet lanes;
    uint32_t leader;
    uint32_t place;
    int32_t left;
    int32_t limit;           // its clock is limit - left
    const uint8_t *pages[8]; // the ROM in each 8 KiB of the address space, or NULL (banks.h)
    uint32_t ram_rows[2][8]; // likewise the first row of cartridge RAM, for reading and for writing, or 0
    bool banks_vary;         // among all the active lanes
    bool on_open_bus;        // the instruction comes from where there is no memory, so ROW_OPEN_BUS is kept
    uint32_t last;           // the opcode just run, with its LAST_ notes
    int32_t extra_cycles;    // that the lanes on the bus spend on a page crossing

    // Business for the end of the instruction.
    bool remapped;
    LaneSet forced; // these stop now, whatever their time
    uint32_t forced_notes;

    // The pass through a wait loop that is being watched.
    uint32_t probe_place;
    int32_t probe_clock;

    uint32_t waiting_count;
    LaneSet stopped;

    Compiler *compiler; // may be NULL
    uint8_t *spare_page;
    size_t verdict_offset;
    Vec *rows;
    uint8_t *touched;
    Nes *nes;
    NesRun *run;
    LaneSet rolled;
    NesTraps traps;       // these two are for traps.h
    bool reporting;       // the observer sees the accesses of this instruction
    Group waiting[LANES]; // highest place first
} Cpu;

INLINE uint32_t place_at(uint32_t place, uint32_t pc) {
    return (place & PLACE_STACK) | (pc & PLACE_PC);
}

INLINE int32_t cpu_clock(const Cpu *cpu) {
    return cpu->limit - cpu->left;
}

// Makes the end of this instruction look at each lane's time.
INLINE void cpu_check_times(Cpu *cpu) {
    cpu->limit -= cpu->left;
    cpu->left = 0;
}

INLINE Vec cpu_row(const Cpu *cpu, uint32_t row) {
    return vec_copy(&cpu->rows[row]);
}

INLINE const Word *cpu_word(const Cpu *cpu, uint32_t row) {
    return (const Word *)&cpu->rows[row];
}

INLINE void vec_store(Vec *target, Vec mask, Vec value) {
    if (LANES > 1) {
        value = vec_blend(mask, value, vec_copy(target));
    }
    vec_put(target, value);
}

// `mask` must hold at least one lane.
INLINE void cpu_store(const Cpu *cpu, uint32_t row, Vec mask, Vec value) {
    vec_store(&cpu->rows[row], mask, value);
    lane_touch_row(cpu->nes, cpu->touched, row);
}

INLINE void cpu_add_time(const Cpu *cpu, Vec mask, int32_t cycles) {
    word_put((Word *)&cpu->rows[ROW_TIME],
             word_add(word_copy(cpu_word(cpu, ROW_TIME)), word_where(mask, (uint32_t)cycles)));
}

// The time of each lane of a group whose clock is `clock`.
INLINE Word cpu_times(const Cpu *cpu, int32_t clock) {
    return word_add(word_copy(cpu_word(cpu, ROW_TIME)), word_of((uint32_t)clock));
}

// Sets ROW_DUE by the I flag.
INLINE void cpu_choose_due(const Cpu *cpu, Vec mask) {
    const Vec masked = vec_has(cpu_row(cpu, ROW_P), FLAG_INTERRUPT);
    cpu_store(cpu, ROW_DUE, mask,
              vec_blend(masked, cpu_row(cpu, ROW_DUE_IF_MASKED), cpu_row(cpu, ROW_DUE_IF_OPEN)));
    cpu_store(cpu, ROW_DUE + 1, mask,
              vec_blend(masked, cpu_row(cpu, ROW_DUE_IF_MASKED + 1), cpu_row(cpu, ROW_DUE_IF_OPEN + 1)));
}

// The lanes among `lanes` that have the same byte as the first of them.
INLINE LaneSet like_first(const Vec *vec, LaneSet lanes) {
    return LANES == 1 ? lanes : lanes & vec_equal_lanes(vec_copy(vec), vec_of_lane(vec, first_lane(lanes)));
}

// The I and D flags stay in ROW_P all the time.
INLINE Vec cpu_flags(const Cpu *cpu) {
    const Registers *live = &cpu->live;
    const Vec negative = vec_bits(vec_or(live->result, vec_mask(live->negative)), FLAG_NEGATIVE);
    const Vec zero = vec_bits(vec_equal(live->result, vec_of(0)), FLAG_ZERO);
    const Vec overflow = vec_bits(vec_negative(live->overflow), FLAG_OVERFLOW);
    const Vec others = vec_bits(cpu_row(cpu, ROW_P), FLAG_INTERRUPT | FLAG_DECIMAL);
    return vec_or(vec_or(negative, zero),
                  vec_or(vec_or(overflow, others), vec_bits(live->carry, FLAG_CARRY)));
}

INLINE void registers_set_flags(Registers *registers, Vec flags) {
    registers->result = vec_without(vec_of(FLAG_ZERO), flags);
    registers->negative = vec_lanes(flags);
    registers->carry = vec_has(flags, FLAG_CARRY);
    registers->overflow = vec_add(flags, flags);
}

INLINE void registers_copy(Registers *target, const Registers *source) {
    vec_put(&target->a, vec_copy(&source->a));
    vec_put(&target->x, vec_copy(&source->x));
    vec_put(&target->y, vec_copy(&source->y));
    vec_put(&target->result, vec_copy(&source->result));
    vec_put(&target->carry, vec_copy(&source->carry));
    vec_put(&target->overflow, vec_copy(&source->overflow));
    target->negative = source->negative;
}

INLINE void registers_blend(Registers *target, const Registers *source, LaneSet lanes, Vec mask) {
    vec_store(&target->a, mask, vec_copy(&source->a));
    vec_store(&target->x, mask, vec_copy(&source->x));
    vec_store(&target->y, mask, vec_copy(&source->y));
    vec_store(&target->result, mask, vec_copy(&source->result));
    vec_store(&target->carry, mask, vec_copy(&source->carry));
    vec_store(&target->overflow, mask, vec_copy(&source->overflow));
    target->negative = (target->negative & ~lanes) | (source->negative & lanes);
}
