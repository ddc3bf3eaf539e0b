// The kernels, over WIDTH, Bytes and the five operations that the including file defines. Of those, `pick`
// gives each index's byte of a tile, or 0 for an index of 0xFF.

#include "base/memory.h"

typedef uint32_t Words __attribute__((vector_size(WIDTH), aligned(1), may_alias));

#define UNROLLED _Pragma("GCC unroll 16")

// A zip rotates the eight bits of (vector, byte) by one, so four of them swap the two.
static inline __attribute__((always_inline)) void transpose(Bytes tile[KERNEL_TILE]) {
    UNROLLED for (int round = 0; round < 4; round++) {
        Bytes zipped[KERNEL_TILE];
        UNROLLED for (int i = 0; i < KERNEL_TILE / 2; i++) {
            zipped[2 * i] = zip_low(tile[i], tile[i + KERNEL_TILE / 2]);
            zipped[2 * i + 1] = zip_high(tile[i], tile[i + KERNEL_TILE / 2]);
        }
        UNROLLED for (int i = 0; i < KERNEL_TILE; i++) {
            tile[i] = zipped[i];
        }
    }
}

static void load(const Batch *batch, const uint32_t *columns, uint32_t tiles, const uint8_t *const *spreads) {
    const Batch target = *batch;
    FOR_EACH_LANE(n, tiles) {
        const uint32_t *rows = columns + n * KERNEL_TILE;
        for (uint32_t first = 0; first < target.lanes; first += WIDTH) {
            Bytes tile[KERNEL_TILE];
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                tile[i] = read_tiles(spreads + first + i, n * KERNEL_TILE);
            }
            transpose(tile);
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                *(Bytes *)(batch_row(&target, rows[i]) + first) = tile[i];
            }
        }
        UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
            batch_touch(&target, rows[i]);
        }
    }
}

static void turn(const uint8_t *const *rows, uint32_t lanes, LaneSet wanted, uint8_t *block) {
    for (uint32_t first = 0; first < lanes; first += WIDTH) {
        if (wanted >> first & lanes_first(WIDTH)) {
            Bytes tile[KERNEL_TILE];
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                tile[i] = *(const Bytes *)(rows[i] + first);
            }
            transpose(tile);
            UNROLLED for (uint32_t i = 0; i < KERNEL_TILE; i++) {
                *(Bytes *)(block + kernel_tile_offset(first + i, lanes)) = tile[i];
            }
        }
    }
}

// A vector's sources are nearly always within one or two tiles, so only those are picked from.
static void deal(const Delta *delta, const uint32_t *sources, const Batch *batch) {
    const Batch target = *batch;
    const uint32_t count = delta->varying_count;
    for (uint32_t first = 0; first < target.lanes; first += WIDTH) {
        const uint32_t tiles = (sources[first + WIDTH - 1] - sources[first]) / KERNEL_TILE + 1;
        const uint32_t start = MIN(sources[first], target.lanes - tiles * KERNEL_TILE);
        Bytes offsets = {0};
        for (uint32_t i = 0; i < WIDTH; i++) {
            offsets[i] = (uint8_t)(sources[first + i] - start);
        }
        Bytes indexes[LANES_LIMIT / KERNEL_TILE] = {0};
        for (uint32_t tile = 0; tile < tiles; tile++, offsets -= KERNEL_TILE) {
            indexes[tile] = offsets | (Bytes)(offsets >= KERNEL_TILE);
        }
        const uint8_t *bytes = delta_bytes(delta) + start;
        for (uint32_t i = 0; i < count; i++, bytes += target.lanes) {
            Bytes row = pick(bytes, indexes[0]);
            for (size_t tile = 1; tile < tiles; tile++) {
                row |= pick(bytes + tile * KERNEL_TILE, indexes[tile]);
            }
            *(Bytes *)(batch_row(&target, delta->rows[i]) + first) = row;
        }
    }
}

typedef struct {
    uint8_t lanes[LANES_LIMIT];
} Mask;

static inline Mask mask_of(LaneSet active) {
    Mask mask;
    for (uint32_t first = 0; first < LANES_LIMIT; first += 8) {
        const uint64_t bytes = flags_of_lanes((uint8_t)(active >> first)) * 0xFF;
        memcpy(mask.lanes + first, &bytes, sizeof bytes);
    }
    return mask;
}

static inline bool disagree(const uint8_t *row, uint32_t lanes, const Mask *mask, uint8_t value) {
    Bytes difference = {0};
    UNROLLED for (uint32_t first = 0; first < LANES_LIMIT; first += WIDTH) {
        if (first == 0 || first < lanes) {
            difference |= (*(const Bytes *)(row + first) ^ value) & *(const Bytes *)(mask->lanes + first);
        }
    }
    return any_set(difference);
}

#include "search/kernels/sift.inc"

// A word holds four lanes. Picking them out by shifts needs no shuffle.
static void weigh(const KeyTerm *terms, uint32_t count, uint32_t lanes, uint32_t sums[2][LANES_LIMIT]) {
    for (uint32_t first = 0; first < lanes; first += WIDTH) {
        Words totals[2][4] = {0};
        for (uint32_t i = 0; i < count; i++) {
            const Words words = *(const Words *)(terms[i].bytes + first);
            UNROLLED for (uint32_t part = 0; part < 4; part++) {
                const Words values = words >> (8 * part) & 0xFF;
                totals[0][part] += values * terms[i].weights[0];
                totals[1][part] += values * terms[i].weights[1];
            }
        }
        UNROLLED for (uint32_t half = 0; half < 2; half++) {
            UNROLLED for (uint32_t part = 0; part < 4; part++) {
                UNROLLED for (uint32_t word = 0; word < WIDTH / 4; word++) {
                    sums[half][first + 4 * word + part] = totals[half][part][word];
                }
            }
        }
    }
}
