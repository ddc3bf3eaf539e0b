#include "libretro/rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

// Nearly all of a state stays as it was, and the C library compares long stretches fastest.
enum { LONG_STRETCH = 2048, SHORT_STRETCH = LANES_LIMIT };

bool rows_open(Rows *rows, const Batch *batch, Error *error) {
    *rows = (Rows){.batch = *batch, .state = batch->rows};
    if (batch->lanes == 1) {
        return true;
    }
    rows->state = pages_new(batch->size, error);
    rows->touched = memory_new(batch->size, sizeof *rows->touched, error);
    return rows->state && rows->touched;
}

void rows_close(Rows *rows) {
    if (rows->batch.lanes > 1) {
        pages_free(rows->state, rows->batch.size);
        free(rows->touched);
    }
}

void rows_refresh(Rows *rows) {
    if (rows->batch.lanes > 1) {
        memcpy(rows->state, rows->batch.base, rows->batch.size);
        rows->touched_count = batch_touched_rows(&rows->batch, rows->touched);
    }
}

void rows_select(Rows *rows, uint32_t lane) {
    const Rows view = *rows;
    for (uint32_t i = 0; i < view.touched_count; i++) {
        view.state[view.touched[i]] = batch_row(&view.batch, view.touched[i])[lane];
    }
    rows->lane = lane;
}

static void update_short(const Rows *rows, uint32_t row, const uint8_t *bytes, size_t size) {
    const Rows view = *rows;
    uint8_t fresh[SHORT_STRETCH] = {0};
    uint8_t changed[SHORT_STRETCH] = {0};
    memcpy(fresh, bytes, size);
    memcpy(changed, view.state + row, size);
    for (size_t i = 0; i < SHORT_STRETCH; i++) {
        changed[i] = changed[i] != fresh[i];
    }
    FOR_EACH_LANE(i, lanes_of_flags(changed)) {
        batch_row(&view.batch, row + i)[view.lane] = fresh[i];
        view.batch.touched[row + i] = 1;
    }
}

static void update_stretches(const Rows *rows, uint32_t row, const uint8_t *bytes, size_t size,
                             uint32_t stretch) {
    for (uint32_t at = 0; at < size; at += stretch) {
        const size_t length = MIN(stretch, size - at);
        if (memcmp(rows->state + row + at, bytes + at, length) == 0) {
            continue;
        }
        if (stretch == LONG_STRETCH) {
            update_stretches(rows, row + at, bytes + at, length, SHORT_STRETCH);
        } else {
            update_short(rows, row + at, bytes + at, length);
        }
    }
}

void rows_update(Rows *rows, uint32_t row, const void *bytes, size_t size) {
    update_stretches(rows, row, bytes, size, LONG_STRETCH);
}
