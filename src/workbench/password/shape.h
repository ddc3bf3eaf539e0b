// Building a CellShape, and naming bits of its cells.
#pragma once

#include "workbench/password/codec.h"

enum { PIECES_LIMIT = 2 * CELLS_LIMIT };

void shape_allow(CellShape *shape, uint32_t cell, uint32_t value);
// Allows every combination of the bits in `mask`.
void shape_allow_bits(CellShape *shape, uint32_t cell, uint32_t mask);

// Some neighbouring bits of one cell, and the bit of a field at which they start.
typedef struct {
    uint8_t cell;
    uint8_t low;
    uint8_t bits;
    uint32_t position;
} BitPiece;

typedef struct {
    BitPiece at[PIECES_LIMIT];
    size_t count;
} BitPieces;

// Text such as "3-5 7.0-3 2.1@3": whole cells, bits of a cell, and bits with their own position. Without one,
// a piece goes just above the piece before it.
bool shape_read_pieces(const CellShape *shape, const ScriptValue *source, BitPieces *pieces, Error *error);

static inline uint32_t piece_value(BitPiece piece, const PasswordCells *cells) {
    return (uint32_t)cells->at[piece.cell] >> piece.low & ((1U << piece.bits) - 1);
}
