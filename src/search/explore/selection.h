// Chooses the cells to go back to.
//
// The cells are put in classes in several ways, and the ways take turns, so that one which misleads wastes
// only its share. Within a class, the cells that have been tried least come first.
#pragma once

#include "search/explore/rollout.h"

// What an evaluator may tell the selection in its carried word.
typedef union {
    struct {
        int32_t hint;      // the user's score, where `score` is a measure of progress
        uint16_t progress; // a hash of the bytes that mark it
        uint16_t zone;     // a hash of the zone, without those bytes
    };
    uint64_t word;
} CellNotes;

static inline uint64_t cell_place(const ExploreRound *round, const Cell *cell) {
    return place_hash(round->shifts, cell->x, cell->y, (CellNotes){.word = cell->carried}.zone, 0);
}

// `*places` is how many the archive had at the last call. While they grow, the choice goes mostly by place.
bool cells_select(const CellArchive *archive, const ExploreRound *round, Random *random, uint64_t *places,
                  const Cell **chosen, uint32_t count, Error *error);
