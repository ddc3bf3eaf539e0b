// Many near-twin states, stored as one base and, for each state, a record of just the rows that may differ.
//
// A few odd states, such as those in a menu, can add thousands of rows that all the others leave alone. So
// records are moved in tiles, and tiles that equal the base are passed over.
#pragma once

#include "search/arena.h"
#include "search/changes.h"

typedef struct {
    uint32_t size;
    uint8_t *base;
    uint8_t *base_record;           // the base, as a record
    uint32_t stride;                // bytes in a record
    uint32_t *columns;              // the row of each of them, ascending
    uint32_t *column_of;            // by row; good only for the rows in `columns`
    uint8_t (*splats)[LANES_LIMIT]; // a row full of each byte value
    Arena records;
} States;

bool states_create(States *states, uint32_t size, Error *error);
void states_destroy(States *states);

// The record size that a set of rows (changes.h) needs.
uint32_t states_stride(const uint64_t *row_set, uint32_t size);
// Forgets all states, and makes room for `count` that differ from `base` only in `row_set`. For `slack`, see
// arena_fit.
bool states_shape(States *states, const uint8_t *base, const uint64_t *row_set, size_t count, size_t slack,
                  Error *error);

static inline uint8_t *states_record(const States *states, size_t index) {
    return (uint8_t *)states->records.bytes + index * states->stride;
}

// Puts state indexes[n] in lane n, for n below `count`. The other lanes hold copies of one of them. The
// batch's base must be that of the states: call batch_fill once after each states_shape or _settle.
void states_load(const States *states, Batch *batch, const uint32_t *indexes, uint32_t count);

// These write each lane of `wanted` to records[lane], of which there are LANES_LIMIT. `scratch` holds 2 *
// size pointers. A delta must have been taken against the base that the states were shaped with.
void states_pack_batch(const States *states, const Batch *batch, LaneSet wanted, uint8_t **records,
                       const uint8_t **scratch);
void states_pack_delta(const States *states, const Delta *delta, LaneSet wanted, uint8_t **records,
                       const uint8_t **scratch);

// For sending: a record without the tiles that equal the base. Each returns the end of the squeezed bytes, of
// which there are at most states_squeezed_limit(), and a multiple of 4.
size_t states_squeezed_limit(const States *states);
uint8_t *states_squeeze(const States *states, const uint8_t *record, uint8_t *squeezed);
const uint8_t *states_swell(const States *states, const uint8_t *squeezed, uint8_t *record);

// ORs a stretch of records into `bits`, which has two strides: the ones seen, then the zeros seen.
void states_survey(const States *states, size_t first, size_t count, uint8_t *bits);
// Given the survey of all records, gives the base their value wherever they agree.
void states_settle(States *states, const uint8_t *bits);
