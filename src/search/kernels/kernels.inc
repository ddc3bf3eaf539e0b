// The kernels on vectors of VECTOR_BYTES. Each part of a vector holds one tile.
#include "base/memory.h"
#include "base/simd.h"
#include "search/kernels/kernels.h"

_Static_assert((int)KERNEL_TILE == (int)VECTOR_PART, "a tile is one part of a vector");

#define UNROLLED _Pragma("GCC unroll 16")

// A zip rotates the eight bits of (vector, byte) by one, so four of them swap the two.
static inline __attribute__((always_inline)) void transpose(VectorBytes tile[KERNEL_TILE]) {
    UNROLLED for (int round = 0; round < 4; round++) {
        VectorBytes zipped[KERNEL_TILE];
        UNROLLED for (int i = 0; i < KERNEL_TILE / 2; i++) {
            zipped[2 * i] = vector_zip_low(tile[i], tile[i + KERNEL_TILE / 2]);
            zipped[2 * i + 1] = vector_zip_high(tile[i], tile[i + KERNEL_TILE / 2]);
        }
        UNROLLED for (int i = 0; i < KERNEL_TILE; i++) {
            tile[i] = zipped[i];
        }
    }
}

static void tiles_to_rows(const Batch *batch, const uint32_t *columns, uint32_t tiles, const uint8_t *const *records) {
    const Batch target = *batch;
    FOR_EACH_LANE(n, tiles) {
        const uint32_t *rows = columns + n * KERNEL_TILE;
        for (uint32_t first = 0; first < target.lanes; first += VECTOR_BYTES) {
            VectorBytes tile[KERNEL_TILE];
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                tile[i] = vector_gather_parts(records + first + i, n * KERNEL_TILE);
            }
            transpose(tile);
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                *(VectorBytes *)(batch_row(&target, rows[i]) + first) = tile[i];
            }
        }
        UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
            batch_touch(&target, rows[i]);
        }
    }
}

static void rows_to_tiles(const uint8_t *const *rows, uint32_t lanes, LaneSet wanted, uint8_t *block) {
    for (uint32_t first = 0; first < lanes; first += VECTOR_BYTES) {
        if (wanted >> first & lanes_first(VECTOR_BYTES)) {
            VectorBytes tile[KERNEL_TILE];
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                tile[i] = *(const VectorBytes *)(rows[i] + first);
            }
            transpose(tile);
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                *(VectorBytes *)(block + kernel_tile_offset(first + i, lanes)) = tile[i];
            }
        }
    }
}

// A vector's sources are nearly always within one or two tiles, so only those are picked from.
static void copy_lanes(const Delta *delta, const uint32_t *sources, const Batch *batch) {
    const Batch target = *batch;
    const uint32_t count = delta->varying_count;
    for (uint32_t first = 0; first < target.lanes; first += VECTOR_BYTES) {
        const uint32_t tiles = (sources[first + VECTOR_BYTES - 1] - sources[first]) / KERNEL_TILE + 1;
        const uint32_t start = MIN(sources[first], target.lanes - tiles * KERNEL_TILE);
        VectorBytes offsets = {0};
        for (uint32_t i = 0; i < VECTOR_BYTES; i++) {
            offsets[i] = (uint8_t)(sources[first + i] - start);
        }
        VectorBytes indexes[LANES_LIMIT / KERNEL_TILE] = {0};
        for (uint32_t tile = 0; tile < tiles; tile++, offsets -= KERNEL_TILE) {
            indexes[tile] = offsets | (VectorBytes)(offsets >= KERNEL_TILE);
        }
        const uint8_t *bytes = delta_bytes(delta) + start;
        for (uint32_t i = 0; i < count; i++, bytes += target.lanes) {
            VectorBytes row = vector_shuffle(bytes, indexes[0]);
            for (size_t tile = 1; tile < tiles; tile++) {
                row |= vector_shuffle(bytes + tile * KERNEL_TILE, indexes[tile]);
            }
            *(VectorBytes *)(batch_row(&target, delta->rows[i]) + first) = row;
        }
    }
}

typedef struct {
    uint8_t lanes[LANES_LIMIT];
} ActiveMask;

static inline ActiveMask mask_of(LaneSet active) {
    ActiveMask mask;
    for (uint32_t first = 0; first < LANES_LIMIT; first += 8) {
        const uint64_t bytes = flags_of_lanes((uint8_t)(active >> first)) * 0xFF;
        memcpy(mask.lanes + first, &bytes, sizeof bytes);
    }
    return mask;
}

static inline bool disagree(const uint8_t *row, uint32_t lanes, const ActiveMask *mask, uint8_t value) {
    VectorBytes difference = {0};
    UNROLLED for (uint32_t first = 0; first < LANES_LIMIT; first += VECTOR_BYTES) {
        if (first == 0 || first < lanes) {
            difference |= (*(const VectorBytes *)(row + first) ^ value) & *(const VectorBytes *)(mask->lanes + first);
        }
    }
    return vector_any(difference);
}

#include "search/kernels/find_changes.inc"

// A word holds four lanes. Picking them out by shifts needs no shuffle.
static void sum_key_terms(const KeyTerm *terms, uint32_t count, uint32_t lanes, uint32_t sums[2][LANES_LIMIT]) {
    for (uint32_t first = 0; first < lanes; first += VECTOR_BYTES) {
        VectorWords totals[2][4] = {0};
        for (uint32_t i = 0; i < count; i++) {
            const VectorWords words = *(const VectorWords *)(terms[i].bytes + first);
            UNROLLED for (uint32_t part = 0; part < 4; part++) {
                const VectorWords values = words >> (8 * part) & 0xFF;
                totals[0][part] += values * terms[i].weights[0];
                totals[1][part] += values * terms[i].weights[1];
            }
        }
        UNROLLED for (uint32_t half = 0; half < 2; half++) {
            UNROLLED for (uint32_t part = 0; part < 4; part++) {
                UNROLLED for (uint32_t word = 0; word < VECTOR_BYTES / 4; word++) {
                    sums[half][first + 4 * word + part] = totals[half][part][word];
                }
            }
        }
    }
}
