#include "search/transpose.h"

#include <string.h>

enum { SPLAT_BYTES = (UINT8_MAX + 1) * LANES_LIMIT };

// The extra sixteenth keeps a lane's tiles out of each other's cache sets.
static size_t block_gap(uint32_t lanes) {
    return (size_t)lanes * KERNEL_TILE + lanes / KERNEL_TILE * KERNEL_TILE;
}

static size_t block_bytes(const States *states, uint32_t lanes) {
    return states->stride / KERNEL_TILE * block_gap(lanes);
}

size_t transposer_footprint(const States *states, uint32_t lanes) {
    return SPLAT_BYTES + block_bytes(states, lanes) + states->stride * sizeof(uint8_t *) +
           states_runs(states->stride) * sizeof(TileSet);
}

Transposer transposer_place(const States *states, uint32_t lanes, void *memory) {
    Transposer transposer = {
        .states = states, .lanes = lanes, .splats = memory, .blocks = (uint8_t *)memory + SPLAT_BYTES};
    transposer.rows = (const uint8_t **)(transposer.blocks + block_bytes(states, lanes));
    transposer.tiles = (TileSet *)(transposer.rows + states->stride);
    for (int value = 0; value <= UINT8_MAX; value++) {
        memset(transposer.splats[value], value, LANES_LIMIT);
    }
    return transposer;
}

static void transpose_tiles(const Transposer *transposer, LaneSet wanted) {
    const uint32_t lanes = transposer->lanes;
    const StateKernels *kernels = kernels_for(lanes);
    for (size_t run = 0; run < states_runs(transposer->states->stride); run++) {
        FOR_EACH_LANE(n, transposer->tiles[run]) {
            const size_t tile = run * RUN_TILES + n;
            kernels->rows_to_tiles(transposer->rows + tile * KERNEL_TILE, lanes, wanted,
                                   transposer->blocks + tile * block_gap(lanes));
        }
    }
}

void transpose_batch(const Transposer *transposer, const Batch *batch, LaneSet wanted) {
    const States *states = transposer->states;
    memset(transposer->tiles, 0, states_runs(states->stride) * sizeof(TileSet));
    for (uint32_t c = 0; c < states->stride; c++) {
        transposer->rows[c] = batch_row(batch, states->columns[c]);
        transposer->tiles[c / RUN_BYTES] |= (TileSet)batch->touched[states->columns[c]]
                                            << c / KERNEL_TILE % RUN_TILES;
    }
    transpose_tiles(transposer, wanted);
}

void transpose_delta(const Transposer *transposer, const Delta *delta, LaneSet wanted) {
    const Transposer own = *transposer;
    const uint32_t *column_of = own.states->column_of;
    const uint8_t *plain = own.states->plain;
    const uint32_t lanes = delta->lanes;
    const uint32_t varying = delta->varying_count;
    const uint32_t count = varying + delta->uniform_count;
    const uint8_t *bytes = delta_bytes(delta);
    const uint8_t *values = bytes + (size_t)varying * lanes;
    memset(own.tiles, 0, states_runs(own.states->stride) * sizeof(TileSet));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t column = column_of[delta->rows[i]];
        const uint32_t first = column / KERNEL_TILE * KERNEL_TILE;
        const TileSet tile = (TileSet)1 << column / KERNEL_TILE % RUN_TILES;
        if (!(own.tiles[column / RUN_BYTES] & tile)) {
            own.tiles[column / RUN_BYTES] |= tile;
            for (uint32_t c = first; c < first + KERNEL_TILE; c++) {
                own.rows[c] = own.splats[plain[c]];
            }
        }
        own.rows[column] = i < varying ? bytes + (size_t)i * lanes : own.splats[values[i - varying]];
    }
    transpose_tiles(transposer, wanted);
}

size_t transposer_encode(const Transposer *transposer, uint32_t lane, uint8_t *record) {
    return states_encode(transposer->states, transposer->blocks + kernel_tile_offset(lane, transposer->lanes),
                         block_gap(transposer->lanes), transposer->tiles, record);
}
