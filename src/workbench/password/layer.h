// The kinds of layer. Each reads its own table, decodes cells, and visits the cells that decode to given
// ones.
#pragma once

#include "workbench/password/bit_mapping.h"
#include "workbench/password/shape.h"

// A password part of the way down or up the stack.
typedef struct {
    const Codec *codec;
    FieldValues bits; // as stored
    FieldValues values;
    Error *fault;      // decoding: the first thing found wrong. It goes on, to give the other fields
    bool all;          // encoding: every way up, not only the game's own
    size_t tries_left; // encoding: it gives up at 0
} CodecProgress;

typedef struct {
    const char *name;
    const char *const *keys;
    bool (*read)(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error);
    void (*decode)(const CodecLayer *layer, CodecProgress *progress, PasswordCells *cells);
    // False if the visitor stopped it.
    bool (*encode)(const CodecLayer *layer, CodecProgress *progress, const PasswordCells *cells,
                   CellsVisitor *visit, void *context);
} LayerKind;

// What a kind's table may hold. End the list with NULL.
#define LAYER_KEYS(...) ((const char *const[]){"kind", "show", "show_cells", __VA_ARGS__})

struct CodecLayer {
    const LayerKind *kind;
    const CellShape *before;
    CellShape *after;
    const char *shown_as; // the name under which the cells after it are reported in hex, or NULL
    uint32_t shown_cells;
    size_t first_field; // the fields that it stores
    size_t field_count;
    BitMapping *mappings; // one, or one for each amount of a rotation
    uint32_t mapping_count;
    Expr *operand;    // a rotation's amount, or what a checksum adds
    BitPieces pieces; // what a checksum sums
    uint32_t modulo;
    bool by_xor;
    PasswordCells key;    // add_key
    PasswordCells places; // one_hot: the cell that each cell goes to...
    PasswordCells ranks;  // ...and the value that it stands for there
    uint32_t groups;
};

extern const LayerKind xor_chain_layer, add_key_layer, one_hot_layer;
extern const LayerKind regroup_layer, rotate_layer, fields_layer, checksum_layer, unused_layer;

bool layer_add(Codec *codec, const ScriptValue *table, Error *error);
// Ends the stack with a layer that drops the bits which no field took.
bool layer_add_last(Codec *codec, Error *error);
void layer_free(CodecLayer *layer);

// Keeps the first fault only.
void progress_fault(CodecProgress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
