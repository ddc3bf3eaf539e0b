#include "machine/libretro/rows.h"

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

static bool is_unchanged(const Rows *rows, size_t row, const uint8_t *bytes, size_t size) {
    return memcmp(rows->state + row, bytes, size) == 0;
}

// Inlined, so that whole stretches are handled at a constant size.
static inline __attribute__((always_inline)) void update_short(const Rows *rows, uint32_t row,
                                                               const uint8_t *bytes, size_t size) {
    if (is_unchanged(rows, row, bytes, size)) {
        return;
    }
    uint8_t changed[SHORT_STRETCH] = {0};
    for (size_t i = 0; i < size; i++) {
        changed[i] = rows->state[row + i] != bytes[i];
    }
    const Rows view = *rows;
    FOR_EACH_LANE(i, lanes_of_flags(changed)) {
        batch_row(&view.batch, row + i)[view.lane] = bytes[i];
        batch_touch(&view.batch, row + i);
    }
}

static void update_long(const Rows *rows, uint32_t row, const uint8_t *bytes, size_t size) {
    if (is_unchanged(rows, row, bytes, size)) {
        return;
    }
    for (; size >= SHORT_STRETCH; row += SHORT_STRETCH, bytes += SHORT_STRETCH, size -= SHORT_STRETCH) {
        update_short(rows, row, bytes, SHORT_STRETCH);
    }
    update_short(rows, row, bytes, size);
}

void rows_update(Rows *rows, uint32_t row, const void *bytes, size_t size) {
    for (uint32_t at = 0; at < size; at += LONG_STRETCH) {
        update_long(rows, row + at, (const uint8_t *)bytes + at, MIN(LONG_STRETCH, size - at));
    }
}
