#include "search/moves/savestate_pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

enum { BLOCK = 64, PIECE = 256 };

static size_t slots_size(const SavestatePool *pool) {
    return ((size_t)pool->batch->size + PIECE - 1) / PIECE * PIECE * pool->slot_count;
}

// The piece of a slot that begins with its byte number `first`.
static uint8_t *piece_of(const SavestatePool *pool, uint32_t slot, uint32_t first) {
    return pool->slots + (size_t)first * pool->slot_count + (size_t)slot * PIECE;
}

bool savestates_create(SavestatePool *pool, Batch *batch, uint32_t slot_count, Error *error) {
    *pool = (SavestatePool){.batch = batch, .slot_count = slot_count};
    pool->rows = memory_new(batch->size, sizeof *pool->rows, error);
    pool->listed = memory_new(batch->size, 1, error);
    pool->lengths = memory_new(slot_count, sizeof *pool->lengths, error);
    pool->slots = pages_new(slots_size(pool), error);
    return pool->rows && pool->listed && pool->lengths && pool->slots;
}

void savestates_destroy(SavestatePool *pool) {
    if (pool->slots) {
        pages_free(pool->slots, slots_size(pool));
    }
    free(pool->rows);
    free(pool->listed);
    free(pool->lengths);
}

void savestates_clear(SavestatePool *pool) {
    memset(pool->listed, 0, pool->batch->size);
    pool->row_count = 0;
}

void savestates_sync(SavestatePool *pool) {
    const Batch *batch = pool->batch;
    if (memcmp(batch->touched, pool->listed, batch->size) == 0) {
        return;
    }
    for (uint32_t block = 0; block < batch->size; block += BLOCK) {
        if (memcmp(batch->touched + block, pool->listed + block, BLOCK) == 0) {
            continue;
        }
        for (uint32_t row = block; row < block + BLOCK; row++) {
            if (pool->listed[row]) {
                batch_touch(batch, row); // loading writes to all these rows
            } else if (batch->touched[row]) {
                pool->listed[row] = 1;
                pool->rows[pool->row_count++] = row;
            }
        }
    }
}

// Row r of `source` is at r * stride.
static void gather(SavestatePool *pool, uint32_t slot, const uint8_t *source, size_t stride) {
    for (uint32_t first = 0; first < pool->row_count; first += PIECE) {
        uint8_t *restrict bytes = piece_of(pool, slot, first);
        const uint32_t *rows = pool->rows + first;
        const uint32_t count = MIN(PIECE, pool->row_count - first);
        for (uint32_t i = 0; i < count; i++) {
            bytes[i] = source[rows[i] * stride];
        }
    }
    pool->lengths[slot] = pool->row_count;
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
    for (uint32_t first = 0; first < length; first += PIECE) {
        const uint8_t *bytes = piece_of(pool, slot, first);
        const uint32_t end = MIN(first + PIECE, length);
        for (uint32_t i = first; i < end; i++) {
            column[rows[i] * lanes] = bytes[i - first];
        }
    }
    for (uint32_t i = length; i < count; i++) {
        column[rows[i] * lanes] = base[rows[i]];
    }
}
