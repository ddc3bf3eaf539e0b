// The worker's view of the shared batch: one lane at a time, as plain bytes.
#pragma once

#include "base/batch.h"

typedef struct {
    Batch batch;
    uint32_t lane;
    uint8_t *state; // that lane, as it was when it was selected; in a batch of one lane, the rows themselves
    uint32_t *touched; // the rows in which `state` may differ from the base
    uint32_t touched_count;
} Rows;

bool rows_open(Rows *rows, const Batch *batch, Error *error);
void rows_close(Rows *rows);

// Call it whenever the other side may have written to the batch. After it, select each lane at most once.
void rows_refresh(Rows *rows);
void rows_select(Rows *rows, uint32_t lane);
// Writes to the selected lane, so that only the rows that change are marked as touched.
void rows_update(Rows *rows, uint32_t row, const void *bytes, size_t size);
