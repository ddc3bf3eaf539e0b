// Bits moved from cells into other cells and into fields. Where several wires meet they are ORed, and a bit
// with no wire is dropped. Both let several passwords mean the same, as they do in the games.
#pragma once

#include "workbench/password/codec.h"

// Wires end in slots: the cells, then the fields.
enum { FIELD_SLOTS = CELLS_LIMIT };

typedef struct {
    uint8_t slot;
    uint8_t bit;
    uint16_t rival; // the next in the ring of wires with the same end, as cell * CELL_BITS + bit
} Wire;

// A zeroed Wiring drops everything.
typedef struct {
    Wire wires[CELLS_LIMIT][CELL_BITS];
    uint8_t wired[CELLS_LIMIT];
    uint8_t shared[CELLS_LIMIT];   // bits whose end has other wires too
    uint8_t shadowed[CELLS_LIMIT]; // those of them that the encoder leaves at 0
    uint32_t reached[FIELD_SLOTS + FIELDS_LIMIT];
} Wiring;

// Does nothing for a bit that `before` rules out. Of the wires that meet, the encoder uses the last added.
void wiring_add(Wiring *wiring, const Shape *before, uint32_t cell, uint32_t bit, uint32_t slot, uint32_t to);

void wiring_apply(const Wiring *wiring, const Shape *before, Cells *cells, FieldValues *bits);

// Returns false to stop.
typedef bool CellsVisitor(void *context, const Cells *cells);

typedef struct {
    const Wiring *wiring;
    const Shape *before;
    const Shape *after;
    const Cells *cells;
    const FieldValues *bits;
    bool all;           // else only what the game's encoder would write
    size_t *tries_left; // dead ends use them up, and the walk stops when there are none
    CellsVisitor *visit;
    void *context;
} Unwiring;

// Visits the cells that the wiring turns into these cells and bits. False if it was stopped.
bool wiring_undo(const Unwiring *task);
