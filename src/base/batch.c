#include "base/batch.h"

#include <assert.h>
#include <string.h>

#include "base/system.h"

enum { STRETCH = BATCH_STRETCH };

size_t batch_footprint(const Batch *batch) {
    return (size_t)batch->size * (batch->lanes + 2) + (batch->size + BATCH_SPAN) / STRETCH;
}

void batch_place(Batch *batch, void *memory) {
    batch->rows = memory;
    batch->base = batch_row(batch, batch->size);
    batch->touched = batch->base + batch->size;
    batch->stretches = batch->touched + batch->size;
}

bool batch_create(Batch *batch, uint32_t lanes, uint32_t size, Error *error) {
    assert(lanes >= 1 && lanes <= LANES_LIMIT && size % STRETCH == 0);
    *batch = (Batch){.lanes = lanes, .size = size};
    void *memory = pages_new(batch_footprint(batch), error);
    if (memory) {
        batch_place(batch, memory);
    }
    return memory != NULL;
}

void batch_destroy(Batch *batch) {
    pages_free(batch->rows, batch_footprint(batch));
    *batch = (Batch){0};
}

// Whether the STRETCH bytes at `a` and at `b` differ.
static bool differ(const uint8_t *a, const uint8_t *b) {
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(1), may_alias));
    const Pair *left = (const Pair *)a;
    const Pair *right = (const Pair *)b;
    const Pair any =
        (left[0] ^ right[0]) | (left[1] ^ right[1]) | (left[2] ^ right[2]) | (left[3] ^ right[3]);
    return (any[0] | any[1]) != 0;
}

// The rows of one stretch in which some lane may differ from `state`.
static uint64_t rows_apart(const Batch *batch, const uint8_t *state, uint32_t first) {
    uint64_t rows = batch->stretches[first / STRETCH] ? lanes_of_flags(batch->touched + first) : 0;
    if (differ(batch->base + first, state + first)) {
        uint8_t flags[STRETCH];
        for (uint32_t i = 0; i < STRETCH; i++) {
            flags[i] = (batch->base + first)[i] != (state + first)[i];
        }
        rows |= lanes_of_flags(flags);
    }
    return rows;
}

void batch_fill(Batch *batch, const uint8_t *state) {
    const Batch target = *batch;
    for (uint32_t first = 0; first < target.size; first += STRETCH) {
        FOR_EACH_LANE(bit, rows_apart(&target, state, first)) {
            const uint32_t row = first + bit;
            batch_spread(&target, row, state[row]);
            target.base[row] = state[row];
            target.touched[row] = 0;
        }
        target.stretches[first / STRETCH] = 0;
    }
}

void batch_put(Batch *batch, uint32_t lane, const uint8_t *state) {
    const Batch target = *batch;
    for (uint32_t first = 0; first < target.size; first += STRETCH) {
        FOR_EACH_LANE(bit, rows_apart(&target, state, first)) {
            batch_row(&target, first + bit)[lane] = state[first + bit];
            batch_touch(&target, first + bit);
        }
    }
}

void batch_get(const Batch *batch, uint32_t lane, uint8_t *state) {
    const Batch source = *batch;
    memcpy(state, source.base, source.size);
    FOR_EACH_STRETCH(first, source) {
        FOR_EACH_LANE(bit, lanes_of_flags(source.touched + first)) {
            state[first + bit] = batch_row(&source, first + bit)[lane];
        }
    }
}

uint32_t batch_touched_rows(const Batch *batch, uint32_t *rows) {
    const Batch source = *batch;
    uint32_t count = 0;
    FOR_EACH_STRETCH(first, source) {
        FOR_EACH_LANE(bit, lanes_of_flags(source.touched + first)) {
            rows[count++] = first + bit;
        }
    }
    return count;
}

void batch_reset(Batch *batch) {
    const Batch target = *batch;
    FOR_EACH_STRETCH(first, target) {
        FOR_EACH_LANE(bit, lanes_of_flags(target.touched + first)) {
            batch_spread(&target, first + bit, target.base[first + bit]);
            target.touched[first + bit] = 0;
        }
        target.stretches[first / STRETCH] = 0;
    }
}
