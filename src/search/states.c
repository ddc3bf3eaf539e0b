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
                       .base_record = memory_new(size, 1, error),
                       .splats = memory_new(UINT8_MAX + 1, sizeof *states->splats, error)};
    for (int value = 0; states->splats && value <= UINT8_MAX; value++) {
        memset(states->splats[value], value, LANES_LIMIT);
    }
    return states->base && states->columns && states->column_of && states->base_record && states->splats;
}

void states_destroy(States *states) {
    free(states->base);
    free(states->columns);
    free(states->column_of);
    free(states->base_record);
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
            states->base_record[states->stride] = states->base[row];
            states->column_of[row] = states->stride;
            states->columns[states->stride++] = row;
        }
    }
    return arena_fit(&states->records, count * states->stride, slack, error);
}

static bool tile_differs(const States *states, const uint8_t *const *records, uint32_t count, uint32_t c) {
    typedef uint64_t Halves __attribute__((vector_size(KERNEL_TILE)));
    const Tile base = *(const Tile *)(states->base_record + c);
    for (uint32_t i = 0; i < count; i++) {
        const Halves difference = (Halves)(*(const Tile *)(records[i] + c) ^ base);
        if (difference[0] | difference[1]) {
            return true;
        }
    }
    return false;
}

void states_load(const States *states, Batch *batch, const uint32_t *indexes, uint32_t count) {
    const States shape = *states;
    const uint8_t *records[LANES_LIMIT];
    const uint8_t *distinct[LANES_LIMIT];
    uint32_t distinct_count = 0;
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        records[lane] = distinct[distinct_count] = states_record(&shape, indexes[MIN(lane, count - 1)]);
        distinct_count += lane == 0 || records[lane] != records[lane - 1];
    }
    batch_reset(batch);
    const Batch target = *batch;
    for (uint32_t start = 0, end = 0; start < shape.stride; start = end += KERNEL_TILE) {
        while (end < shape.stride && tile_differs(&shape, distinct, distinct_count, end)) {
            end += KERNEL_TILE;
        }
        if (end > start) {
            kernels_for(batch->lanes)->load(batch, shape.columns, start, end, records);
        }
        for (uint32_t c = start; c < end; c++) {
            batch_touch(&target, shape.columns[c]);
        }
    }
}

// The scratch space holds a row for each column, then a record for unwanted lanes, then a flag for each tile.
static uint8_t *dump_in(const States *states, const uint8_t **scratch) {
    return (uint8_t *)(scratch + states->stride);
}

static void aim_at_dump(uint8_t *dump, LaneSet unwanted, uint8_t **records) {
    FOR_EACH_LANE(lane, unwanted) {
        records[lane] = dump;
    }
}

void states_pack_batch(const States *states, const Batch *batch, LaneSet wanted, uint8_t **records,
                       const uint8_t **scratch) {
    for (uint32_t c = 0; c < states->stride; c++) {
        scratch[c] = batch_row(batch, states->columns[c]);
    }
    aim_at_dump(dump_in(states, scratch), ~wanted, records);
    kernels_for(batch->lanes)->store(scratch, 0, states->stride, records, batch->lanes, wanted);
}

// Points the columns of each tile that the delta has a row in at their bytes, and flags that tile.
static void find_rows(const States *states, const Delta *delta, const uint8_t **rows, uint8_t *flags) {
    const States shape = *states;
    const uint32_t varying = delta->varying_count;
    const uint32_t count = varying + delta->uniform_count;
    const uint8_t *bytes = delta_bytes(delta);
    const uint8_t *values = bytes + (size_t)varying * delta->lanes;
    memset(flags, 0, shape.stride / KERNEL_TILE);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t column = shape.column_of[delta->rows[i]];
        const uint32_t tile = column / KERNEL_TILE;
        for (uint32_t c = tile * KERNEL_TILE; !flags[tile] && c < (tile + 1) * KERNEL_TILE; c++) {
            rows[c] = shape.splats[shape.base_record[c]];
        }
        flags[tile] = 1;
        rows[column] = i < varying ? bytes + (size_t)i * delta->lanes : shape.splats[values[i - varying]];
    }
}

void states_pack_delta(const States *states, const Delta *delta, LaneSet wanted, uint8_t **records,
                       const uint8_t **scratch) {
    const uint32_t stride = states->stride;
    uint8_t *flags = dump_in(states, scratch) + stride;
    find_rows(states, delta, scratch, flags);
    aim_at_dump(dump_in(states, scratch), ~wanted, records);
    for (uint32_t start = 0, end = 0; start < stride; start = end) {
        const uint8_t changed = flags[start / KERNEL_TILE];
        while (end < stride && flags[end / KERNEL_TILE] == changed) {
            end += KERNEL_TILE;
        }
        if (changed) {
            kernels_for(delta->lanes)->store(scratch, start, end, records, delta->lanes, wanted);
        }
        FOR_EACH_LANE(lane, changed ? 0 : wanted) {
            memcpy(records[lane] + start, states->base_record + start, end - start);
        }
    }
}

// Each run of tiles is a mask of those that differ from the base, and then their bytes.
enum { RUN_BYTES = 32 * KERNEL_TILE };

size_t states_squeezed_limit(const States *states) {
    return states->stride + (states->stride / RUN_BYTES + 1) * sizeof(uint32_t);
}

uint8_t *states_squeeze(const States *states, const uint8_t *record, uint8_t *squeezed) {
    const States shape = *states;
    for (uint32_t start = 0; start < shape.stride; start += RUN_BYTES) {
        uint8_t *head = squeezed;
        uint32_t mask = 0;
        squeezed += sizeof mask;
        for (uint32_t c = start; c < MIN(start + RUN_BYTES, shape.stride); c += KERNEL_TILE) {
            const uint32_t differs = tile_differs(&shape, &record, 1, c);
            *(Tile *)squeezed = *(const Tile *)(record + c);
            squeezed += (size_t)differs * KERNEL_TILE;
            mask |= differs << (c - start) / KERNEL_TILE;
        }
        memcpy(head, &mask, sizeof mask);
    }
    return squeezed;
}

const uint8_t *states_swell(const States *states, const uint8_t *squeezed, uint8_t *record) {
    const uint32_t stride = states->stride;
    memcpy(record, states->base_record, stride);
    for (uint32_t start = 0; start < stride; start += RUN_BYTES) {
        uint32_t mask = 0;
        memcpy(&mask, squeezed, sizeof mask);
        squeezed += sizeof mask;
        FOR_EACH_LANE(tile, mask) {
            ((Tile *)(record + start))[tile] = *(const Tile *)squeezed;
            squeezed += KERNEL_TILE;
        }
    }
    return squeezed;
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
            states->base_record[c] = bits[c];
        }
    }
}
