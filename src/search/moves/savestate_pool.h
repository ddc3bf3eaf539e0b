// Takes single lanes out of a batch and puts them back, in any lane and at any later time.
//
// Shots leave and enter one by one while the set of rows that they have changed keeps growing. So a slot
// holds the rows that had been touched when it was filled, in the order in which they were first seen.
#pragma once

#include "base/batch.h"

typedef struct {
    Batch *batch;
    uint32_t *rows;
    uint32_t row_count;
    uint8_t *listed; // by row: whether it is in `rows`

    uint8_t *slots; // the first piece of every slot, then the second, so that the pieces in use lie together
    uint32_t *lengths; // by slot
    uint32_t slot_count;

    uint8_t *marked; // whole rows, for savestates_rewind
    uint32_t marked_count;
} SavestatePool;

// Destroy it even on failure.
bool savestates_create(SavestatePool *savestates, Batch *batch, uint32_t slot_count, Error *error);
void savestates_destroy(SavestatePool *savestates);

// Fills the batch with `state`, and empties every slot.
void savestates_rebase(SavestatePool *savestates, const uint8_t *state);
// Call it after anything else has written to the batch.
void savestates_notice(SavestatePool *savestates);

void savestates_save(SavestatePool *savestates, uint32_t slot, uint32_t lane);
void savestates_save_state(SavestatePool *savestates, uint32_t slot, const uint8_t *state);
void savestates_load(SavestatePool *savestates, uint32_t slot, uint32_t lane);

// Every lane goes back to where it was at the last mark.
void savestates_mark(SavestatePool *savestates);
void savestates_rewind(SavestatePool *savestates);
