#include "base/batch.h"

#include <assert.h>
#include <string.h>

#include "base/system.h"

static size_t footprint(const Batch *batch) {
    return (size_t)batch->size * (batch->lanes + 2);
}

bool batch_create(Batch *batch, uint32_t lanes, uint32_t size, Error *error) {
    assert(lanes >= 1 && lanes <= LANES_LIMIT && size % 64 == 0);
    *batch = (Batch){.lanes = lanes, .size = size};
    batch->rows = pages_new(footprint(batch), error);
    if (!batch->rows) {
        return false;
    }
    batch->base = batch_row(batch, size);
    batch->touched = batch->base + size;
    return true;
}

void batch_destroy(Batch *batch) {
    pages_free(batch->rows, footprint(batch));
    *batch = (Batch){0};
}

void batch_fill(Batch *batch, const uint8_t *state) {
    for (uint32_t row = 0; row < batch->size; row++) {
        if (batch->touched[row] || batch->base[row] != state[row]) {
            memset(batch_row(batch, row), state[row], batch->lanes);
            batch->base[row] = state[row];
            batch->touched[row] = 0;
        }
    }
}

void batch_put(Batch *batch, uint32_t lane, const uint8_t *state) {
    for (uint32_t row = 0; row < batch->size; row++) {
        if (batch->touched[row] || batch->base[row] != state[row]) {
            batch_row(batch, row)[lane] = state[row];
            batch->touched[row] = 1;
        }
    }
}

void batch_get(const Batch *batch, uint32_t lane, uint8_t *state) {
    for (uint32_t row = 0; row < batch->size; row++) {
        state[row] = batch->touched[row] ? batch_row(batch, row)[lane] : batch->base[row];
    }
}
