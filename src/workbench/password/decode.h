// A password's way down through a codec.
#pragma once

#include "workbench/password/codec.h"

typedef struct {
    PasswordCells stages[LAYERS_LIMIT + 1]; // the cells before each layer, and after the last
    FieldValues values;                     // raw if the password is not valid
    Error fault;                            // why the layers and rules refuse it; empty if they do not
    const ScriptValue *special;             // the fixed string that it starts with, or NULL
    bool valid;                             // the game accepts it
} DecodedPassword;

// Fails only for text that cannot be entered in the game.
bool password_decode(const Codec *codec, const char *text, DecodedPassword *decoded, Error *error);
