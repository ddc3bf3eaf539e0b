#include "machine/watchpoints.h"

enum { WORD_ROWS = 4 };

bool watchpoints_add_range(Watchpoints *watchpoints, WatchedRange range, uint32_t *row, Error *error) {
    uint32_t index = 0;
    for (; index < watchpoints->range_count; index++) {
        const WatchedRange *known = &watchpoints->ranges[index];
        if (known->writes == range.writes && known->first == range.first && known->last == range.last &&
            known->bank == range.bank && known->rom_offset == range.rom_offset) {
            break;
        }
    }
    if (index == WATCHPOINT_RANGE_LIMIT) {
        return FAIL(error, "ran() and wrote() can watch at most %d ranges", WATCHPOINT_RANGE_LIMIT);
    }
    watchpoints->ranges[index] = range;
    watchpoints->range_count += index == watchpoints->range_count;
    *row = WATCHPOINT_RANGES + index;
    return true;
}

// A row that stays as it was is left untouched, so that a search need not look at it.
static void change(const Batch *batch, uint32_t row, uint32_t lane, uint32_t value) {
    if (batch_row(batch, row)[lane] != (uint8_t)value) {
        batch_row(batch, row)[lane] = (uint8_t)value;
        batch_touch(batch, row);
    }
}

static uint32_t get_word(const Batch *batch, uint32_t row, uint32_t lane) {
    uint32_t word = 0;
    for (uint32_t i = WORD_ROWS; i-- > 0;) {
        word = word << 8 | batch_row(batch, row + i)[lane];
    }
    return word;
}

static void put_word(const Batch *batch, uint32_t row, uint32_t lane, uint32_t word) {
    for (uint32_t i = 0; i < WORD_ROWS; i++) {
        change(batch, row + i, lane, word >> 8 * i);
    }
}

void watchpoints_begin_frame(const Watchpoints *watchpoints, const Batch *batch, uint32_t first_row,
                             LaneSet lanes) {
    for (uint32_t i = 0; i < watchpoints->range_count; i++) {
        const uint32_t row = first_row + WATCHPOINT_RANGES + i;
        if (batch->touched[row] || batch->base[row] != 0) {
            batch_set(batch, row, lanes, 0);
        }
    }
}

void watchpoints_end_frame(const Watchpoints *watchpoints, const Batch *batch, uint32_t first_row,
                           LaneSet lanes, const Input *inputs, LaneSet polled) {
    FOR_EACH_LANE(lane, watchpoints->lag ? lanes : 0) {
        change(batch, first_row + WATCHPOINT_LAG, lane, ~polled >> lane & 1);
    }
    FOR_EACH_LANE(lane, watchpoints_keep_input(watchpoints) ? lanes : 0) {
        const uint32_t before = get_word(batch, first_row + WATCHPOINT_INPUT, lane);
        const uint32_t now = (uint32_t)inputs[lane];
        put_word(batch, first_row + WATCHPOINT_INPUT, lane, now);
        if (watchpoints->previous_input) {
            put_word(batch, first_row + WATCHPOINT_PREVIOUS_INPUT, lane, before);
        }
        if (watchpoints->presses && (now & ~before) != 0) {
            const uint32_t row = first_row + WATCHPOINT_PRESSES;
            put_word(batch, row, lane,
                     get_word(batch, row, lane) + (uint32_t)__builtin_popcount(now & ~before));
        }
    }
}
