#include "machine/nes/lane.h"

#include <string.h>

#include "base/memory.h"

Lane lane_alone(const Nes *nes, uint32_t index) {
    const Batch *batch = nes->batch;
    lane_flag_stretches(batch);
    Lane lane = {.nes = nes,
                 .bytes = batch->rows + index,
                 .touched = batch->touched,
                 .shift = (uint32_t)__builtin_ctz(batch->lanes),
                 .marks = nes->row_marks,
                 .next_write = nes->row_writes};
    lane.start = batch_row(batch, ROW_TIME)[index] | batch_row(batch, ROW_TIME + 1)[index] << 8;
    return lane;
}

void lane_get_16(Lane *lane, uint32_t row, uint8_t *bytes) {
    static const uint8_t untouched[16];
    const bool same_in_all_lanes =
        lane->least_logged && memcmp(lane->touched + row, untouched, sizeof untouched) == 0;
    if (same_in_all_lanes || lane->shift == 0) {
        memcpy(bytes, (same_in_all_lanes ? lane->nes->batch->base : lane->bytes) + row, sizeof untouched);
        return;
    }
    for (uint32_t i = 0; i < sizeof untouched; i++) {
        bytes[i] = lane_get(lane, row + i);
    }
}

int32_t lane_lines_reached(Lane *lane, int32_t first, int32_t count) {
    // Work it out from the leader's time, then ask only about the two events on either side.
    const int32_t cycles = lane->start + lane->delay + lane->ppu_access - FIRST_CYCLE;
    const int32_t clocks = cycles * lane->nes->region->cycle_clocks + lane_get(lane, ROW_PHASE);
    const int32_t dot = lane->nes->region->dot_clocks == 4 ? clocks / 4 : clocks / 5;
    const int32_t reached = dot < first ? 0 : MIN((dot - first) / LINE_DOTS + 1, count);
    if (reached > 0) {
        lane_reached(lane, first + (reached - 1) * LINE_DOTS);
    }
    if (reached < count) {
        lane_reached(lane, first + reached * LINE_DOTS);
    }
    return reached;
}

void lane_shift_time(Lane *lane, uint32_t row, int32_t cycles) {
    const int32_t time = lane_get_word(lane, row);
    if (time != NEVER && time != 0) {
        lane_put_word(lane, row, MAX(time - cycles, 0));
    }
}

uint8_t lane_read_prg(Lane *lane, uint16_t address) {
    const uint32_t page = lane_get(lane, page_row(address / PRG_PAGE));
    if (page_is_rom(lane->nes, address / PRG_PAGE, page)) {
        return lane->nes->prg[page * PRG_PAGE + address % PRG_PAGE];
    }
    const uint32_t row = page_ram_row(lane->nes, page, CART_RAM_OFF);
    return row != 0 ? lane_get(lane, row + address % PRG_PAGE) : 0;
}
