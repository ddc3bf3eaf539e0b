// The 64-bit key that tells states apart.
//
// Each half is a sum of byte times a random weight for its row. A sum can be worked out from a batch's few
// changes, and comes out the same whatever the base. Two given states share a key with a chance of 2^-64 if
// some byte differs by an odd amount, and of at most 2^-50 otherwise.
#pragma once

#include "base/random.h"
#include "search/changes.h"

typedef struct Keyer Keyer;

// One for each thread. `roles` has a RowRole for each row; ROLE_HIDDEN rows are left out.
Keyer *keyer_open(const uint8_t *roles, uint32_t state_size, int32_t stack_pointer_row, Error *error);
void keyer_close(Keyer *keyer);
// Starts again with other roles.
void keyer_set_roles(Keyer *keyer, const uint8_t *roles);

// Fills keys[lane] for the active lanes, which `changes` must describe. Call keyer_rebase first, and again
// whenever the batch's base changes.
void keyer_hash(Keyer *keyer, const Batch *batch, const Changes *changes, LaneSet active, uint64_t *keys);
void keyer_rebase(Keyer *keyer, const uint8_t *base);

static inline uint64_t key_with_stage(uint64_t key, uint16_t stage) {
    return key + stage * 0x9E3779B97F4A7C15U;
}

// What some bytes add to the two sums. It starts zeroed.
typedef struct {
    uint32_t halves[2];
} KeyShare;

void key_share_add(KeyShare *share, uint32_t row, int value);

// The key, less its stage, that the state would have with zeros in those bytes.
static inline uint64_t key_without(uint64_t key, uint16_t stage, KeyShare share) {
    const uint64_t sums = random_unmix(key - key_with_stage(0, stage));
    return random_mix(((sums >> 32) - share.halves[1]) << 32 | ((uint32_t)sums - share.halves[0]));
}
