// How the chips around the CPU are written once, as plain scalar code, and still serve many lanes.
//
// A chip's code runs for one lane, the leader, and reaches that lane's state only through this file. Each row
// that it reads is logged, and each question about the time narrows an interval. Every other lane with the
// same bytes in those rows, and a time in that interval, would have done just the same; the caller
// (wide/chips.h) gives those lanes the same writes and picks a new leader from the rest. So a chip should ask
// for as little as it needs, and as late as it can.
#pragma once

#include "machine/nes/pages.h"

typedef struct {
    const Nes *nes;
    uint8_t *bytes; // the leader's byte of row 0
    uint8_t *touched;
    uint32_t shift; // log2 of the lane count

    // A read is logged if the row's mark is below read_mark, and a write unless it is write_mark. Both are 0
    // when no lane can follow.
    uint32_t *marks;
    uint32_t read_mark;
    uint32_t write_mark;
    uint8_t least_logged; // 1 leaves out the untouched rows, in which all lanes agree for now
    uint32_t *next_read;  // row << 8 | value
    uint32_t *next_write;

    int32_t start;    // of the instruction that makes the access; at a stop, of the next one
    int32_t delay;    // cycles that the chips have added since
    int32_t earliest; // the bounds on `start` within which all answers so far stay the same
    int32_t latest;
    int32_t length;     // of the instruction; 0 at a stop
    int32_t access;     // cycles from its start to the access
    int32_t ppu_access; // the same, as the PPU's events see it

    uint16_t address;
    uint8_t value;      // being written; for a read, the open bus
    uint8_t value_bits; // those that the chip looked at
    uint32_t copies[2]; // rows that take each lane's own value; for a read, the row that gives it
    uint32_t copy_count;

    bool rolled;      // the frame's clock has started again since this step began
    bool in_call;     // interrupts are off
    bool rescheduled; // ROW_DUE_IF_OPEN or ROW_DUE_IF_MASKED may have changed
    bool remapped;    // the CPU sees other banks
} Lane;

// Left to itself, the compiler stops inlining these once the chips are large enough.
#define LANE_INLINE static inline __attribute__((always_inline))

// A frame writes all over the rows before the nametables, so their stretches are flagged once, beforehand.
static inline void lane_flag_stretches(const Batch *batch) {
    memset(batch->stretches, 1, ROW_NAMETABLES / BATCH_STRETCH);
}

// `touched` is the batch's, which callers keep at hand.
LANE_INLINE void lane_touch_row(const Nes *nes, uint8_t *touched, uint32_t row) {
    touched[row] = 1;
    if (__builtin_expect(row >= ROW_NAMETABLES, 0)) {
        batch_touch(nes->batch, row);
    }
}

// A lane on its own, at a stop.
Lane lane_alone(const Nes *nes, uint32_t index);

LANE_INLINE uint8_t lane_get(Lane *lane, uint32_t row) {
    const uint8_t value = lane->bytes[row << lane->shift];
    if (lane->marks[row] < lane->read_mark && lane->touched[row] >= lane->least_logged) {
        lane->marks[row] = lane->read_mark;
        *lane->next_read++ = row << 8 | value;
    }
    return value;
}

LANE_INLINE void lane_put(Lane *lane, uint32_t row, uint32_t value) {
    if (lane->marks[row] != lane->write_mark) {
        lane->marks[row] = lane->write_mark;
        *lane->next_write++ = row;
    }
    lane_touch_row(lane->nes, lane->touched, row);
    lane->bytes[row << lane->shift] = (uint8_t)value;
}

// Writes only a value that is new, and says whether it was.
LANE_INLINE bool lane_change(Lane *lane, uint32_t row, uint32_t value) {
    if (lane_get(lane, row) == (uint8_t)value) {
        return false;
    }
    lane_put(lane, row, value);
    return true;
}

LANE_INLINE int32_t lane_get_word(Lane *lane, uint32_t row) {
    return lane_get(lane, row) | lane_get(lane, row + 1) << 8;
}

LANE_INLINE void lane_put_word(Lane *lane, uint32_t row, int32_t value) {
    lane_put(lane, row, (uint32_t)value);
    lane_put(lane, row + 1, (uint32_t)value >> 8);
}

// Sixteen rows at once.
void lane_get_16(Lane *lane, uint32_t row, uint8_t *bytes);

static inline uint8_t lane_value(Lane *lane, uint8_t bits) {
    lane->value_bits |= bits;
    return lane->value & bits;
}

// Stores the written value without looking at it. The chip must not read that row afterwards.
static inline void lane_copy_value(Lane *lane, uint32_t row) {
    lane->copies[lane->copy_count++] = row;
}

// Answers a read with each lane's own byte of a row, without looking at it. Return what this returns.
static inline uint8_t lane_answer_row(Lane *lane, uint32_t row) {
    lane_copy_value(lane, row);
    return 0;
}

// Whether the instruction starts at `cycle` or later.
LANE_INLINE bool lane_passed(Lane *lane, int32_t cycle) {
    const int32_t threshold = cycle - lane->delay;
    if (lane->start >= threshold) {
        lane->earliest = threshold > lane->earliest ? threshold : lane->earliest;
        return true;
    }
    lane->latest = threshold <= lane->latest ? threshold - 1 : lane->latest;
    return false;
}

// The exact start of the instruction. Only lanes at that very cycle can follow this leader.
static inline int32_t lane_time(Lane *lane) {
    lane->earliest = lane->latest = lane->start;
    return lane->start + lane->delay;
}

// The first cycle that starts at or after a dot.
static inline int32_t lane_cycle_at(Lane *lane, int32_t dot) {
    const RegionTiming *region = lane->nes->region;
    const uint32_t clocks =
        (uint32_t)(dot * region->dot_clocks + region->cycle_clocks - 1 - lane_get(lane, ROW_PHASE));
    // Spelled out, because dividing by a constant is many times quicker.
    return FIRST_CYCLE + (int32_t)(region->cycle_clocks == 12 ? clocks / 12 : clocks / 16);
}

// The dots by which the CPU's cycles trail the frame's start. QuickNES leaves them out of some of its sums.
static inline int32_t lane_phase_dots(Lane *lane) {
    return lane_get(lane, ROW_PHASE) / lane->nes->region->dot_clocks;
}

// Whether the PPU has reached a dot by the time of the access.
static inline bool lane_reached(Lane *lane, int32_t dot) {
    return lane_passed(lane, lane_cycle_at(lane, dot) - lane->ppu_access);
}

// How many of `count` events, one a line from the dot `first` on, the PPU has reached.
int32_t lane_lines_reached(Lane *lane, int32_t first, int32_t count);

// Moves a stored time back when the frame's clock starts again.
void lane_shift_time(Lane *lane, uint32_t row, int32_t cycles);

// The ROM or RAM at an address from $6000 up; 0 where there is none.
uint8_t lane_read_prg(Lane *lane, uint16_t address);
