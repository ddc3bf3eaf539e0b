#include "search/states.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/kernels/kernels.h"

typedef uint8_t Tile __attribute__((vector_size(KERNEL_TILE), aligned(1), may_alias));

bool states_create(States *states, uint32_t size, Error *error) {
    *states = (States){.size = size,
                       .base = memory_new(size, 1, error),
                       .columns = memory_new(size, sizeof *states->columns, error),
                       .column_of = memory_new(size, sizeof *states->column_of, error),
                       .varies = memory_new(size, 1, error),
                       .splats = memory_new(UINT8_MAX + 1, sizeof *states->splats, error)};
    for (int value = 0; states->splats && value <= UINT8_MAX; value++) {
        memset(states->splats[value], value, LANES_LIMIT);
    }
    return states->base && states->columns && states->column_of && states->varies && states->splats;
}

void states_destroy(States *states) {
    free(states->base);
    free(states->columns);
    free(states->column_of);
    free(states->varies);
    free(states->splats);
    arena_free(&states->records);
    *states = (States){0};
}

static uint32_t count_rows(const uint64_t *row_set, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < size / 64; word++) {
        count += row_set[word] ? lanes_count(row_set[word]) : 0;
    }
    return count;
}

uint32_t states_stride(const uint64_t *row_set, uint32_t size) {
    return (count_rows(row_set, size) + KERNEL_TILE - 1) / KERNEL_TILE * KERNEL_TILE;
}

bool states_shape(States *states, const uint8_t *base, const uint64_t *row_set, size_t count, size_t slack,
                  Error *error) {
    for (uint32_t c = 0; c < states->stride; c++) {
        states->varies[states->columns[c]] = 0;
    }
    memmove(states->base, base, states->size);
    // The last tile is filled up with rows that do not need it.
    uint32_t padding = states_stride(row_set, states->size) - count_rows(row_set, states->size);
    states->stride = 0;
    for (uint32_t word = 0; word < states->size / 64; word++) {
        uint64_t rows = row_set[word];
        for (; padding > 0 && ~rows; padding--) {
            rows |= rows + 1;
        }
        FOR_EACH_LANE(bit, rows) {
            const uint32_t row = word * 64 + bit;
            states->varies[row] = 1;
            states->column_of[row] = states->stride;
            states->columns[states->stride++] = row;
        }
    }
    return arena_fit(&states->records, count * states->stride, slack, error);
}

void states_load(const States *states, Batch *batch, const uint32_t *indexes, uint32_t count) {
    const uint8_t *records[LANES_LIMIT];
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        records[lane] = states_record(states, indexes[lane < count ? lane : 0]);
    }
    batch_reset(batch, states->varies);
    kernels_for(batch->lanes)
        ->load(batch, states->columns, states->stride, records, lanes_first(batch->lanes));
}

// Lanes that are not wanted are written to a dump, which lies after the row pointers in the scratch space.
static void pack(const States *states, uint32_t lanes, LaneSet wanted, uint8_t **records,
                 const uint8_t **rows) {
    FOR_EACH_LANE(lane, lanes_first(lanes) & ~wanted) {
        records[lane] = (uint8_t *)(rows + states->stride);
    }
    kernels_for(lanes)->store(rows, states->stride, records, lanes, wanted);
}

void states_pack_batch(const States *states, const Batch *batch, LaneSet wanted, uint8_t **records,
                       const uint8_t **scratch) {
    for (uint32_t c = 0; c < states->stride; c++) {
        scratch[c] = batch_row(batch, states->columns[c]);
    }
    pack(states, batch->lanes, wanted, records, scratch);
}

void states_pack_delta(const States *states, const Delta *delta, LaneSet wanted, uint8_t **records,
                       const uint8_t **scratch) {
    const States shape = *states;
    for (uint32_t c = 0; c < shape.stride; c++) {
        scratch[c] = shape.splats[shape.base[shape.columns[c]]];
    }
    const uint8_t *bytes = delta_bytes(delta);
    for (uint32_t i = 0; i < delta->varying_count; i++, bytes += delta->lanes) {
        scratch[shape.column_of[delta->rows[i]]] = bytes;
    }
    for (uint32_t i = 0; i < delta->uniform_count; i++) {
        scratch[shape.column_of[delta->rows[delta->varying_count + i]]] = shape.splats[bytes[i]];
    }
    pack(states, delta->lanes, wanted, records, scratch);
}

void states_survey(const States *states, size_t first, size_t count, uint8_t *bits) {
    enum { GROUP = 32 }; // records that stay in the nearest cache while their tiles are gone through
    const uint32_t stride = states->stride;
    for (size_t done = 0; done < count; done += GROUP) {
        const uint8_t *group = states_record(states, first + done);
        for (uint32_t c = 0; c < stride; c += KERNEL_TILE) {
            Tile ones = {0};
            Tile zeros = {0};
            for (size_t i = 0; i < MIN(count - done, GROUP); i++) {
                const Tile tile = *(const Tile *)(group + i * stride + c);
                ones |= tile;
                zeros |= ~tile;
            }
            *(Tile *)(bits + c) |= ones;
            *(Tile *)(bits + stride + c) |= zeros;
        }
    }
}

void states_settle(States *states, const uint8_t *bits) {
    for (uint32_t c = 0; c < states->stride; c++) {
        if ((bits[c] & bits[states->stride + c]) == 0) {
            states->base[states->columns[c]] = bits[c];
            states->varies[states->columns[c]] = 0;
        }
    }
}
