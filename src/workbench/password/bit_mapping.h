// Bits moved from cells into other cells and into fields. Bits with the same target are ORed, and a bit
// with no target is dropped. Both let several passwords mean the same, as they do in the games.
#pragma once

#include "workbench/password/codec.h"

// Targets are in slots: the cells, then the fields.
enum { FIELD_SLOTS = CELLS_LIMIT };

typedef struct {
    uint8_t slot;
    uint8_t bit;
    uint16_t next_sharer; // the next in the ring of bits with the same target, as cell * CELL_BITS + bit
} BitTarget;

// A zeroed BitMapping drops everything.
typedef struct {
    BitTarget targets[CELLS_LIMIT][CELL_BITS];
    uint8_t mapped[CELLS_LIMIT];
    uint8_t shared[CELLS_LIMIT];   // bits whose target has other sources too
    uint8_t shadowed[CELLS_LIMIT]; // those of them that the encoder leaves at 0
    uint32_t reached[FIELD_SLOTS + FIELDS_LIMIT];
} BitMapping;

// Does nothing for a bit that `before` rules out. Of the bits with one target, the encoder uses the last
// added.
void mapping_add(BitMapping *mapping, const CellShape *before, uint32_t cell, uint32_t bit, uint32_t slot,
                 uint32_t to);

void mapping_apply(const BitMapping *mapping, const CellShape *before, PasswordCells *cells,
                   FieldValues *bits);

// Returns false to stop.
typedef bool CellsVisitor(void *context, const PasswordCells *cells);

typedef struct {
    const BitMapping *mapping;
    const CellShape *before;
    const CellShape *after;
    const PasswordCells *cells;
    const FieldValues *bits;
    bool all;           // else only what the game's encoder would write
    size_t *tries_left; // dead ends use them up, and the walk stops when there are none
    CellsVisitor *visit;
    void *context;
} InverseMapping;

// Visits the cells that the mapping turns into these cells and bits. False if it was stopped.
bool mapping_invert(const InverseMapping *task);
