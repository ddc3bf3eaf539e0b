#include "search/moves/savestate_pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

enum { BLOCK = 64, PIECE = 256 };

static size_t slots_size(const SavestatePool *savestates) {
    return ((size_t)savestates->batch->size + PIECE - 1) / PIECE * PIECE * savestates->slot_count;
}

// The slots, then the marked rows.
static size_t footprint(const SavestatePool *savestates) {
    return slots_size(savestates) + (size_t)savestates->batch->size * savestates->batch->lanes;
}

// The piece of a slot that begins with its byte number `first`.
static uint8_t *piece_of(const SavestatePool *savestates, uint32_t slot, uint32_t first) {
    return savestates->slots + (size_t)first * savestates->slot_count + (size_t)slot * PIECE;
}

bool savestates_create(SavestatePool *savestates, Batch *batch, uint32_t slot_count, Error *error) {
    *savestates = (SavestatePool){.batch = batch, .slot_count = slot_count};
    savestates->rows = memory_new(batch->size, sizeof *savestates->rows, error);
    savestates->listed = memory_new(batch->size, 1, error);
    savestates->lengths = memory_new(slot_count, sizeof *savestates->lengths, error);
    savestates->slots = pages_new(footprint(savestates), error);
    if (!savestates->rows || !savestates->listed || !savestates->lengths || !savestates->slots) {
        return false;
    }
    savestates->marked = savestates->slots + slots_size(savestates);
    return true;
}

void savestates_destroy(SavestatePool *savestates) {
    if (savestates->slots) {
        pages_free(savestates->slots, footprint(savestates));
    }
    free(savestates->rows);
    free(savestates->listed);
    free(savestates->lengths);
}

void savestates_rebase(SavestatePool *savestates, const uint8_t *state) {
    batch_fill(savestates->batch, state);
    memset(savestates->listed, 0, savestates->batch->size);
    savestates->row_count = 0;
}

void savestates_notice(SavestatePool *savestates) {
    const Batch *batch = savestates->batch;
    if (memcmp(batch->touched, savestates->listed, batch->size) == 0) {
        return;
    }
    for (uint32_t block = 0; block < batch->size; block += BLOCK) {
        if (memcmp(batch->touched + block, savestates->listed + block, BLOCK) == 0) {
            continue;
        }
        for (uint32_t row = block; row < block + BLOCK; row++) {
            if (batch->touched[row] && !savestates->listed[row]) {
                savestates->listed[row] = 1;
                savestates->rows[savestates->row_count++] = row;
            }
        }
    }
}

// Row r of `source` is at r * stride.
static void gather(SavestatePool *savestates, uint32_t slot, const uint8_t *source, size_t stride) {
    for (uint32_t first = 0; first < savestates->row_count; first += PIECE) {
        uint8_t *restrict bytes = piece_of(savestates, slot, first);
        const uint32_t *rows = savestates->rows + first;
        const uint32_t count = MIN(PIECE, savestates->row_count - first);
        for (uint32_t i = 0; i < count; i++) {
            bytes[i] = source[rows[i] * stride];
        }
    }
    savestates->lengths[slot] = savestates->row_count;
}

void savestates_save(SavestatePool *savestates, uint32_t slot, uint32_t lane) {
    gather(savestates, slot, savestates->batch->rows + lane, savestates->batch->lanes);
}

void savestates_save_state(SavestatePool *savestates, uint32_t slot, const uint8_t *state) {
    Batch *batch = savestates->batch;
    for (uint32_t row = 0; row < batch->size; row++) {
        if (state[row] != batch->base[row]) {
            batch_touch(batch, row);
        }
    }
    savestates_notice(savestates);
    gather(savestates, slot, state, 1);
}

void savestates_load(SavestatePool *savestates, uint32_t slot, uint32_t lane) {
    const uint8_t *base = savestates->batch->base;
    const uint32_t *rows = savestates->rows;
    const uint32_t length = savestates->lengths[slot];
    const uint32_t count = savestates->row_count;
    const size_t lanes = savestates->batch->lanes;
    uint8_t *restrict column = savestates->batch->rows + lane;
    for (uint32_t first = 0; first < length; first += PIECE) {
        const uint8_t *bytes = piece_of(savestates, slot, first);
        const uint32_t end = MIN(first + PIECE, length);
        for (uint32_t i = first; i < end; i++) {
            column[rows[i] * lanes] = bytes[i - first];
        }
    }
    for (uint32_t i = length; i < count; i++) {
        column[rows[i] * lanes] = base[rows[i]];
    }
}

void savestates_mark(SavestatePool *savestates) {
    const size_t lanes = savestates->batch->lanes;
    for (uint32_t i = 0; i < savestates->row_count; i++) {
        memcpy(savestates->marked + i * lanes, batch_row(savestates->batch, savestates->rows[i]), lanes);
    }
    savestates->marked_count = savestates->row_count;
}

void savestates_rewind(SavestatePool *savestates) {
    const Batch *batch = savestates->batch;
    savestates_notice(savestates);
    for (uint32_t i = 0; i < savestates->marked_count; i++) {
        memcpy(batch_row(batch, savestates->rows[i]), savestates->marked + (size_t)i * batch->lanes,
               batch->lanes);
    }
    for (uint32_t i = savestates->marked_count; i < savestates->row_count; i++) {
        memset(batch_row(batch, savestates->rows[i]), batch->base[savestates->rows[i]], batch->lanes);
    }
}
