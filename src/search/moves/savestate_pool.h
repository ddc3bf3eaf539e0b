// Savestates of single lanes, which can be loaded into any lane at any later time.
//
// Unlike the states of a beam (states.h), these come and go one by one, while the set of rows that they have
// changed keeps growing. So a slot holds the rows that had been touched when it was filled, in the order in
// which they were first seen.
#pragma once

#include "base/batch.h"

typedef struct {
    Batch *batch;
    uint32_t *rows;
    uint32_t row_count;
    uint8_t *listed; // by row: whether it is in `rows`

    uint8_t *slots;    // each has room for a whole state, but only its first pages are ever used
    uint32_t *lengths; // by slot
    uint32_t slot_count;
} SavestatePool;

// Destroy it even on failure.
bool savestates_create(SavestatePool *pool, Batch *batch, uint32_t slot_count, Error *error);
void savestates_destroy(SavestatePool *pool);

// Empties every slot. Call it when the batch has been filled with a new base.
void savestates_clear(SavestatePool *pool);
// Call it after anything else has written to the batch.
void savestates_sync(SavestatePool *pool);
// Call it after anything else has marked rows as untouched, since loading writes to them.
void savestates_touch_rows(const SavestatePool *pool);

void savestates_save(SavestatePool *pool, uint32_t slot, uint32_t lane);
void savestates_save_state(SavestatePool *pool, uint32_t slot, const uint8_t *state);
void savestates_load(SavestatePool *pool, uint32_t slot, uint32_t lane);
