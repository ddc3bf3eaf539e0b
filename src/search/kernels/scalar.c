#include "base/vectors.h"
#include "search/kernels/kernels.h"

static void tiles_to_rows(const Batch *batch, const uint32_t *columns, uint32_t tiles,
                          const uint8_t *const *records) {
    const Batch target = *batch;
    FOR_EACH_LANE(tile, tiles) {
        for (uint32_t c = tile * KERNEL_TILE; c < (tile + 1) * KERNEL_TILE; c++) {
            for (uint32_t lane = 0; lane < target.lanes; lane++) {
                batch_row(&target, columns[c])[lane] = records[lane][c];
            }
            batch_touch(&target, columns[c]);
        }
    }
}

static void rows_to_tiles(const uint8_t *const *rows, uint32_t lanes, LaneSet wanted, uint8_t *block) {
    FOR_EACH_LANE(lane, wanted) {
        for (uint32_t c = 0; c < KERNEL_TILE; c++) {
            block[kernel_tile_offset(lane, lanes) + c] = rows[c][lane];
        }
    }
}

static void copy_lanes(const Delta *delta, const uint32_t *sources, const Batch *batch) {
    const Batch target = *batch;
    const uint8_t *bytes = delta_bytes(delta);
    for (uint32_t i = 0; i < delta->varying_count; i++, bytes += target.lanes) {
        for (uint32_t lane = 0; lane < target.lanes; lane++) {
            batch_row(&target, delta->rows[i])[lane] = bytes[sources[lane]];
        }
    }
}

typedef LaneSet ActiveMask;

static ActiveMask mask_of(LaneSet active) {
    return active & (active - 1); // the lowest is the model
}

static bool disagree(const uint8_t *row, uint32_t lanes, const ActiveMask *mask, uint8_t value) {
    (void)lanes;
    bool any = false;
    FOR_EACH_LANE(lane, *mask) {
        any |= row[lane] != value;
    }
    return any;
}

#include "search/kernels/find_changes.inc"

static void sum_key_terms(const KeyTerm *terms, uint32_t count, uint32_t lanes,
                          uint32_t sums[2][LANES_LIMIT]) {
    for (uint32_t lane = 0; lane < lanes; lane++) {
        sums[0][lane] = sums[1][lane] = 0;
        for (uint32_t i = 0; i < count; i++) {
            sums[0][lane] += terms[i].bytes[lane] * terms[i].weights[0];
            sums[1][lane] += terms[i].bytes[lane] * terms[i].weights[1];
        }
    }
}

const StateKernels kernels_scalar = STATE_KERNELS;

const StateKernels *kernels_for(uint32_t lanes) {
    if (lanes % 32 != 0) {
        return lanes % 16 == 0 ? &kernels_portable : &kernels_scalar;
    }
    return VECTORS_CHOOSE(&kernels_portable, &kernels_avx2, lanes == 64 ? &kernels_avx512 : &kernels_avx2);
}
