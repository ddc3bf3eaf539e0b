#include "nes/lane.h"

#include "base/memory.h"

Lane lane_alone(const Nes *nes, uint32_t index) {
    const Batch *batch = nes->batch;
    Lane lane = {.nes = nes,
                 .bytes = batch->rows + index,
                 .touched = batch->touched,
                 .shift = (uint32_t)__builtin_ctz(batch->lanes),
                 .marks = nes->row_marks};
    lane.start = batch_row(batch, ROW_TIME)[index] | batch_row(batch, ROW_TIME + 1)[index] << 8;
    return lane;
}

int32_t lane_lines_reached(Lane *lane, int32_t first, int32_t count) {
    if (!lane_reached(lane, first)) {
        return 0;
    }
    if (lane_reached(lane, first + (count - 1) * LINE_DOTS)) {
        return count;
    }
    // Work it out from the leader's time, then ask only about the two events on either side.
    const RegionTiming *region = lane->nes->region;
    const int32_t cycles = lane->start + lane->delay + lane->ppu_access - FIRST_CYCLE;
    const int32_t dot = (cycles * region->cycle_clocks + lane_get(lane, ROW_PHASE)) / region->dot_clocks;
    const int32_t reached = (dot - first) / LINE_DOTS + 1;
    lane_reached(lane, first + (reached - 1) * LINE_DOTS);
    lane_reached(lane, first + reached * LINE_DOTS);
    return reached;
}

void lane_shift_time(Lane *lane, uint32_t row, int32_t cycles) {
    const int32_t time = lane_get_word(lane, row);
    if (time != NEVER && time != 0) {
        lane_put_word(lane, row, MAX(time - cycles, 0));
    }
}

uint8_t lane_read_prg(Lane *lane, uint16_t address) {
    return lane->nes
        ->prg[lane_get(lane, ROW_PRG_BANKS + (address >> 13 & 3U)) * PRG_PAGE + address % PRG_PAGE];
}
