#include "search/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/kernels/kernels.h"

bool changes_create(Changes *changes, uint32_t state_size, Error *error) {
    *changes = (Changes){.varying = memory_new(state_size, sizeof *changes->varying, error),
                         .uniform = memory_new(state_size, sizeof *changes->uniform, error),
                         .values = memory_new(state_size, 1, error)};
    return changes->varying && changes->uniform && changes->values;
}

void changes_destroy(Changes *changes) {
    free(changes->varying);
    free(changes->uniform);
    free(changes->values);
    *changes = (Changes){0};
}

void changes_find(Changes *changes, const Batch *batch, LaneSet active) {
    kernels_for(batch->lanes)->find_changes(changes, batch, active);
}

static void add_rows(const uint32_t *rows, uint32_t count, uint64_t *row_set) {
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t bit = (uint64_t)1 << rows[i] % 64;
        if (!(row_set[rows[i] / 64] & bit)) {
            row_set[rows[i] / 64] |= bit;
        }
    }
}

void changes_add_rows(const Changes *changes, uint64_t *row_set) {
    add_rows(changes->varying, changes->varying_count, row_set);
    add_rows(changes->uniform, changes->uniform_count, row_set);
}

size_t delta_size(const Changes *changes, uint32_t lanes) {
    const size_t size = sizeof(Delta) + changes->varying_count * (sizeof(uint32_t) + lanes) +
                        changes->uniform_count * (sizeof(uint32_t) + 1);
    return (size + 3) / 4 * 4;
}

void delta_write(Delta *delta, const Changes *changes, const Batch *batch) {
    const Changes lists = *changes;
    const Batch source = *batch;
    *delta = (Delta){source.lanes, lists.varying_count, lists.uniform_count};
    memcpy(delta->rows, lists.varying, lists.varying_count * sizeof(uint32_t));
    memcpy(delta->rows + lists.varying_count, lists.uniform, lists.uniform_count * sizeof(uint32_t));
    uint8_t *bytes = (uint8_t *)delta_bytes(delta);
    for (uint32_t i = 0; i < lists.varying_count; i++, bytes += source.lanes) {
        if (source.lanes == LANES_LIMIT) { // a constant size is copied inline
            memcpy(bytes, batch_row(&source, lists.varying[i]), LANES_LIMIT);
        } else {
            memcpy(bytes, batch_row(&source, lists.varying[i]), source.lanes);
        }
    }
    memcpy(bytes, lists.values, lists.uniform_count);
}

void delta_copy_lanes(const Delta *delta, const uint32_t *sources, Batch *batch) {
    const Batch target = *batch;
    const uint32_t varying = delta->varying_count;
    const uint32_t count = varying + delta->uniform_count;
    const uint8_t *values = delta_bytes(delta) + (size_t)varying * target.lanes;
    for (uint32_t i = 0; i < count; i++) {
        target.touched[delta->rows[i]] = 0; // so that the reset passes over it
    }
    batch_reset(batch);
    kernels_for(target.lanes)->copy_lanes(delta, sources, batch);
    for (uint32_t i = varying; i < count; i++) {
        batch_spread(&target, delta->rows[i], values[i - varying]);
    }
    for (uint32_t i = 0; i < count; i++) {
        batch_touch(&target, delta->rows[i]);
    }
}
