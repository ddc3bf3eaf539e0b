#include "search/key.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "machine/machine.h"
#include "search/kernels/kernels.h"

enum { STACK_SIZE = 256, STRETCH = 64 };

struct Keyer {
    uint8_t *roles; // a copy, because a keyer outlives the search that set them
    uint32_t size;
    int32_t stack_pointer_row;
    uint32_t stack_rows[STACK_SIZE]; // ascending, and all in one page
    uint32_t stack_count;
    uint8_t live_stack[STACK_SIZE][LANES_LIMIT];
    uint8_t *base;
    uint32_t base_sums[2]; // without the stack
    KeyTerm *terms;
};

Keyer *keyer_open(const uint8_t *roles, uint32_t state_size, int32_t stack_pointer_row, Error *error) {
    Keyer *keyer = memory_new(1, sizeof *keyer, error);
    if (!keyer) {
        return NULL;
    }
    keyer->size = state_size;
    keyer->stack_pointer_row = stack_pointer_row;
    keyer->roles = memory_new(state_size, 1, error);
    keyer->base = memory_new(state_size, 1, error);
    keyer->terms = memory_new(state_size, sizeof *keyer->terms, error);
    if (!keyer->roles || !keyer->base || !keyer->terms) {
        keyer_close(keyer);
        return NULL;
    }
    keyer_set_roles(keyer, roles);
    return keyer;
}

void keyer_set_roles(Keyer *keyer, const uint8_t *roles) {
    memcpy(keyer->roles, roles, keyer->size);
    memset(keyer->base, 0, keyer->size);
    keyer->base_sums[0] = 0x9E3779B9U; // or an all-zero state would have the key 0, which a Seen cannot hold
    keyer->base_sums[1] = 0;
    keyer->stack_count = 0;
    for (uint32_t row = 0; row < keyer->size; row++) {
        if (roles[row] == ROLE_STACK) {
            assert(keyer->stack_count < STACK_SIZE && keyer->stack_pointer_row != NO_ROW);
            keyer->stack_rows[keyer->stack_count++] = row;
        }
    }
}

void keyer_close(Keyer *keyer) {
    if (keyer) {
        free(keyer->roles);
        free(keyer->base);
        free(keyer->terms);
        free(keyer);
    }
}

static KeyTerm term_of(uint32_t row, const uint8_t *bytes) {
    Random random = {(uint64_t)row << 32};
    const uint64_t weights = random_next(&random);
    return (KeyTerm){bytes, {(uint32_t)weights, (uint32_t)(weights >> 32)}};
}

static bool is_plain(const Keyer *keyer, uint32_t row) {
    return keyer->roles[row] == ROLE_MEMORY || keyer->roles[row] == ROLE_VIDEO;
}

static void add_change(uint32_t sums[2], KeyTerm term, int change) {
    sums[0] += (uint32_t)change * term.weights[0];
    sums[1] += (uint32_t)change * term.weights[1];
}

void key_share_add(KeyShare *share, uint32_t row, int value) {
    add_change(share->halves, term_of(row, NULL), value);
}

void keyer_rebase(Keyer *keyer, const uint8_t *base) {
    for (uint32_t first = 0; first < keyer->size; first += STRETCH) {
        if (memcmp(keyer->base + first, base + first, STRETCH) == 0) {
            continue;
        }
        for (uint32_t row = first; row < first + STRETCH; row++) {
            if (base[row] != keyer->base[row] && is_plain(keyer, row)) {
                add_change(keyer->base_sums, term_of(row, NULL), base[row] - keyer->base[row]);
            }
            keyer->base[row] = base[row];
        }
    }
}

// Adds a term for each stack row that is live in some lane, with zero in the lanes where it is dead.
static uint32_t add_stack_terms(Keyer *keyer, const Batch *batch, LaneSet active, uint32_t count) {
    uint8_t pointers[LANES_LIMIT] = {0};
    memcpy(pointers, batch_row(batch, (uint32_t)keyer->stack_pointer_row), batch->lanes);
    FOR_EACH_LANE(lane, ~active) {
        pointers[lane] = UINT8_MAX;
    }
    uint8_t deepest = UINT8_MAX;
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        deepest = MIN(deepest, pointers[lane]);
    }
    for (uint32_t i = keyer->stack_count; i-- > 0 && (uint8_t)keyer->stack_rows[i] > deepest;) {
        const uint32_t row = keyer->stack_rows[i];
        uint8_t bytes[LANES_LIMIT] = {0};
        memcpy(bytes, batch_row(batch, row), batch->lanes);
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            keyer->live_stack[i][lane] = bytes[lane] & (uint8_t)(0 - ((uint8_t)row > pointers[lane]));
        }
        keyer->terms[count++] = term_of(row, keyer->live_stack[i]);
    }
    return count;
}

void keyer_hash(Keyer *keyer, const Batch *batch, const Changes *changes, LaneSet active, uint64_t *keys) {
    uint32_t shared[2] = {keyer->base_sums[0], keyer->base_sums[1]};
    for (uint32_t i = 0; i < changes->uniform_count; i++) {
        const uint32_t row = changes->uniform[i];
        if (is_plain(keyer, row)) {
            add_change(shared, term_of(row, NULL), changes->values[i] - keyer->base[row]);
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < changes->varying_count; i++) {
        const uint32_t row = changes->varying[i];
        if (is_plain(keyer, row)) {
            keyer->terms[count] = term_of(row, batch_row(batch, row));
            add_change(shared, keyer->terms[count++], -keyer->base[row]);
        }
    }
    if (keyer->stack_count > 0) {
        count = add_stack_terms(keyer, batch, active, count);
    }
    uint32_t sums[2][LANES_LIMIT];
    kernels_for(batch->lanes)->sum_key_terms(keyer->terms, count, batch->lanes, sums);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        keys[lane] = random_mix((uint64_t)(sums[1][lane] + shared[1]) << 32 | (sums[0][lane] + shared[0]));
    }
}
