#include "search/moves/stash.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

enum { BLOCK = 64, PIECE = 256 };

static size_t slots_size(const Stash *stash) {
    return ((size_t)stash->batch->size + PIECE - 1) / PIECE * PIECE * stash->slot_count;
}

// The slots, then the marked rows.
static size_t footprint(const Stash *stash) {
    return slots_size(stash) + (size_t)stash->batch->size * stash->batch->lanes;
}

// The piece of a slot that begins with its byte number `first`.
static uint8_t *piece_of(const Stash *stash, uint32_t slot, uint32_t first) {
    return stash->slots + (size_t)first * stash->slot_count + (size_t)slot * PIECE;
}

bool stash_create(Stash *stash, Batch *batch, uint32_t slot_count, Error *error) {
    *stash = (Stash){.batch = batch, .slot_count = slot_count};
    stash->rows = memory_new(batch->size, sizeof *stash->rows, error);
    stash->listed = memory_new(batch->size, 1, error);
    stash->lengths = memory_new(slot_count, sizeof *stash->lengths, error);
    stash->slots = pages_new(footprint(stash), error);
    if (!stash->rows || !stash->listed || !stash->lengths || !stash->slots) {
        return false;
    }
    stash->marked = stash->slots + slots_size(stash);
    return true;
}

void stash_destroy(Stash *stash) {
    if (stash->slots) {
        pages_free(stash->slots, footprint(stash));
    }
    free(stash->rows);
    free(stash->listed);
    free(stash->lengths);
}

void stash_rebase(Stash *stash, const uint8_t *state) {
    batch_fill(stash->batch, state);
    memset(stash->listed, 0, stash->batch->size);
    stash->row_count = 0;
}

void stash_notice(Stash *stash) {
    const Batch *batch = stash->batch;
    if (memcmp(batch->touched, stash->listed, batch->size) == 0) {
        return;
    }
    for (uint32_t block = 0; block < batch->size; block += BLOCK) {
        if (memcmp(batch->touched + block, stash->listed + block, BLOCK) == 0) {
            continue;
        }
        for (uint32_t row = block; row < block + BLOCK; row++) {
            if (batch->touched[row] && !stash->listed[row]) {
                stash->listed[row] = 1;
                stash->rows[stash->row_count++] = row;
            }
        }
    }
}

// Row r of `source` is at r * stride.
static void gather(Stash *stash, uint32_t slot, const uint8_t *source, size_t stride) {
    for (uint32_t first = 0; first < stash->row_count; first += PIECE) {
        uint8_t *restrict bytes = piece_of(stash, slot, first);
        const uint32_t *rows = stash->rows + first;
        const uint32_t count = MIN(PIECE, stash->row_count - first);
        for (uint32_t i = 0; i < count; i++) {
            bytes[i] = source[rows[i] * stride];
        }
    }
    stash->lengths[slot] = stash->row_count;
}

void stash_save(Stash *stash, uint32_t slot, uint32_t lane) {
    gather(stash, slot, stash->batch->rows + lane, stash->batch->lanes);
}

void stash_save_state(Stash *stash, uint32_t slot, const uint8_t *state) {
    Batch *batch = stash->batch;
    for (uint32_t row = 0; row < batch->size; row++) {
        if (state[row] != batch->base[row]) {
            batch_touch(batch, row);
        }
    }
    stash_notice(stash);
    gather(stash, slot, state, 1);
}

void stash_load(Stash *stash, uint32_t slot, uint32_t lane) {
    const uint8_t *base = stash->batch->base;
    const uint32_t *rows = stash->rows;
    const uint32_t length = stash->lengths[slot];
    const uint32_t count = stash->row_count;
    const size_t lanes = stash->batch->lanes;
    uint8_t *restrict column = stash->batch->rows + lane;
    for (uint32_t first = 0; first < length; first += PIECE) {
        const uint8_t *bytes = piece_of(stash, slot, first);
        const uint32_t end = MIN(first + PIECE, length);
        for (uint32_t i = first; i < end; i++) {
            column[rows[i] * lanes] = bytes[i - first];
        }
    }
    for (uint32_t i = length; i < count; i++) {
        column[rows[i] * lanes] = base[rows[i]];
    }
}

void stash_mark(Stash *stash) {
    const size_t lanes = stash->batch->lanes;
    for (uint32_t i = 0; i < stash->row_count; i++) {
        memcpy(stash->marked + i * lanes, batch_row(stash->batch, stash->rows[i]), lanes);
    }
    stash->marked_count = stash->row_count;
}

void stash_rewind(Stash *stash) {
    const Batch *batch = stash->batch;
    stash_notice(stash);
    for (uint32_t i = 0; i < stash->marked_count; i++) {
        memcpy(batch_row(batch, stash->rows[i]), stash->marked + (size_t)i * batch->lanes, batch->lanes);
    }
    for (uint32_t i = stash->marked_count; i < stash->row_count; i++) {
        memset(batch_row(batch, stash->rows[i]), batch->base[stash->rows[i]], batch->lanes);
    }
}
