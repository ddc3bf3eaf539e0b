// The 64-bit key that tells states apart.
//
// Each half is a sum of byte times a random weight for its row. A sum can be worked out from a batch's few
// changes, and comes out the same whatever the base. Two given states share a key with a chance of 2^-64 if
// some byte differs by an odd amount, and of at most 2^-50 otherwise.
#pragma once

#include "search/changes.h"

typedef struct Keyer Keyer;

// One for each thread. `roles` has a RowRole for each row, and must outlive it; ROLE_HIDDEN rows are left
// out.
Keyer *keyer_open(const uint8_t *roles, uint32_t state_size, int32_t stack_pointer_row, Error *error);
void keyer_close(Keyer *keyer);
// Starts again with other roles.
void keyer_set_roles(Keyer *keyer, const uint8_t *roles);

// Fills keys[lane] for the active lanes, which `changes` must describe. Call keyer_rebase first, and again
// whenever the batch's base changes.
void keyer_hash(Keyer *keyer, const Batch *batch, const Changes *changes, LaneSet active, uint64_t *keys);
void keyer_rebase(Keyer *keyer, const uint8_t *base);
