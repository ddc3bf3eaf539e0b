#include "search/moves/savestate_pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static uint8_t *slot_at(const SavestatePool *pool, uint32_t slot) {
    return pool->slots + (size_t)slot * pool->batch->size;
}

bool savestates_create(SavestatePool *pool, Batch *batch, uint32_t slot_count, Error *error) {
    *pool = (SavestatePool){.batch = batch, .slot_count = slot_count};
    pool->rows = memory_new(batch->size, sizeof *pool->rows, error);
    pool->listed = memory_new(batch->size, 1, error);
    pool->lengths = memory_new(slot_count, sizeof *pool->lengths, error);
    pool->slots = memory_new(slot_count, batch->size, error);
    return pool->rows && pool->listed && pool->lengths && pool->slots;
}

void savestates_destroy(SavestatePool *pool) {
    free(pool->slots);
    free(pool->rows);
    free(pool->listed);
    free(pool->lengths);
}

void savestates_clear(SavestatePool *pool) {
    memset(pool->listed, 0, pool->batch->size);
    pool->row_count = 0;
}

void savestates_sync(SavestatePool *pool) {
    const Batch batch = *pool->batch;
    FOR_EACH_STRETCH(first, batch) {
        FOR_EACH_LANE(bit, lanes_of_flags(batch.touched + first) & ~lanes_of_flags(pool->listed + first)) {
            pool->listed[first + bit] = 1;
            pool->rows[pool->row_count++] = first + bit;
        }
    }
}

void savestates_touch_rows(const SavestatePool *pool) {
    const Batch batch = *pool->batch;
    const uint32_t *rows = pool->rows;
    for (uint32_t i = 0, count = pool->row_count; i < count; i++) {
        batch_touch(&batch, rows[i]);
    }
}

// Row r of `source` is at r * stride.
static void gather(SavestatePool *pool, uint32_t slot, const uint8_t *source, size_t stride) {
    uint8_t *restrict bytes = slot_at(pool, slot);
    const uint32_t *rows = pool->rows;
    const uint32_t count = pool->lengths[slot] = pool->row_count;
    for (uint32_t i = 0; i < count; i++) {
        bytes[i] = source[rows[i] * stride];
    }
}

void savestates_save(SavestatePool *pool, uint32_t slot, uint32_t lane) {
    gather(pool, slot, pool->batch->rows + lane, pool->batch->lanes);
}

void savestates_save_state(SavestatePool *pool, uint32_t slot, const uint8_t *state) {
    Batch *batch = pool->batch;
    for (uint32_t row = 0; row < batch->size; row++) {
        if (state[row] != batch->base[row]) {
            batch_touch(batch, row);
        }
    }
    savestates_sync(pool);
    gather(pool, slot, state, 1);
}

void savestates_load(SavestatePool *pool, uint32_t slot, uint32_t lane) {
    const uint8_t *base = pool->batch->base;
    const uint32_t *rows = pool->rows;
    const uint32_t length = pool->lengths[slot];
    const uint32_t count = pool->row_count;
    const size_t lanes = pool->batch->lanes;
    uint8_t *restrict column = pool->batch->rows + lane;
    const uint8_t *bytes = slot_at(pool, slot);
    for (uint32_t i = 0; i < length; i++) {
        column[rows[i] * lanes] = bytes[i];
    }
    for (uint32_t i = length; i < count; i++) {
        column[rows[i] * lanes] = base[rows[i]];
    }
}
