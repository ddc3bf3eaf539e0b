// The top of a codec: between the text that people type and the first cells.
#pragma once

#include "workbench/password/codec.h"

// Reads the file's `alphabet` or `grid`.
bool notation_read(const ScriptValue *root, Notation *notation, CellShape *shape, Error *error);

// Skips separators and ignores letter case, as far as the alphabet allows.
bool notation_parse(const Codec *codec, const char *text, PasswordCells *cells, Error *error);
// False for a grid with the wrong number of dots.
bool notation_is_whole(const Codec *codec, const PasswordCells *cells);

typedef struct {
    char text[PASSWORD_TEXT_SIZE];
} PasswordText;

// `gaps` puts in the spaces that the game shows between groups. A grid's dots are always apart.
PasswordText notation_write(const Codec *codec, const PasswordCells *cells, bool gaps);
