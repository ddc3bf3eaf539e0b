// A password format as a stack of reversible layers (docs/passwords.md). Text becomes cells, which are small
// numbers; each layer turns cells into other cells, and some move bits out of them into named fields.
// Decoding runs down the stack. Encoding runs up it, and listing follows every way up.
#pragma once

#include "base/buffer.h"
#include "expr/expr.h"
#include "profile/script.h"

enum { CELLS_LIMIT = 64, CELL_BITS = 8, CELL_VALUES = 256, FIELDS_LIMIT = 64, LAYERS_LIMIT = 32 };
enum { RULES_LIMIT = 32, PASSWORD_TEXT_SIZE = 4 * CELLS_LIMIT };

typedef struct {
    uint8_t at[CELLS_LIMIT];
} PasswordCells;

// What the cells can hold between two layers.
typedef struct {
    uint32_t count;
    uint32_t width; // bits in a whole cell
    uint8_t masks[CELLS_LIMIT];
    bool possible[CELLS_LIMIT][CELL_VALUES];
} CellShape;

typedef enum {
    FIELD_FREE,     // stored, and the user's to choose
    FIELD_BOUND,    // stored, and must equal its formula
    FIELD_CHECKSUM, // stored, and must equal its layer's sum
    FIELD_DERIVED,  // not stored: just its formula
} FieldRole;

typedef struct {
    const char *name;
    const ScriptValue *source;
    FieldRole role;
    Expr *formula;
    uint32_t mask; // the bits that are stored
    uint32_t max;
    uint32_t preset;
    bool decimal;              // stored as one digit for every four bits
    bool named;                // its JSON is its flags or its label, not its number
    const ScriptValue *flags;  // a name for each bit, or NULL
    const ScriptValue *labels; // name = value, or NULL
} PasswordField;

typedef struct {
    uint32_t at[FIELDS_LIMIT];
} FieldValues;

// How cells are written: a symbol each, or as the dots of a grid.
typedef struct {
    int16_t values[CELL_VALUES]; // by character; -1 if it is no symbol
    char symbols[CELL_VALUES];   // by value
    char blank;                  // the symbol that a space can stand for, or 0
    bool gap_before[CELLS_LIMIT];
    uint32_t columns; // of the grid; 0 if there is none
    uint32_t dots;
} Notation;

typedef struct {
    Expr *test;
    const char *message;
} CodecRule;

typedef struct CodecLayer CodecLayer;

typedef struct {
    Script *script;
    const char *revision;         // NULL if the file has only one
    const ScriptValue *revisions; // likewise
    const ScriptValue *specials;
    Notation notation;
    CellShape *shapes; // one before each layer, and one after the last
    CodecLayer *layers;
    size_t layer_count;
    PasswordField fields[FIELDS_LIMIT];
    size_t field_count;
    ExprScope *scope; // slot n is field n
    CodecRule rules[RULES_LIMIT];
    size_t rule_count;
} Codec;

// `game` is a shipped game's name or the path of a file. A NULL `revision` picks the first.
Codec *codec_load(const char *game, const char *revision, Error *error);
// Takes the script over. A NULL one, which has failed to load, gives NULL.
Codec *codec_from_script(Script *script, const char *revision, Error *error);
void codec_free(Codec *codec);

// How many bits of a password no field takes.
int codec_unused_bits(const Codec *codec);

// Runs an expression of the codec's scope.
uint32_t codec_evaluate(const Codec *codec, const Expr *expr, const FieldValues *values);
// A checksum that the expression uses; NULL if there is none, or no expression.
const PasswordField *codec_checksum_in(const Codec *codec, const Expr *expr);
// The message of the first rule that the values break, or NULL.
const char *codec_broken_rule(const Codec *codec, const FieldValues *values);
