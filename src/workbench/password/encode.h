// From fields to passwords: the one that the game would write, or all that it accepts.
#pragma once

#include "workbench/password/notation.h"

enum { LIST_LIMIT = 1 << 22 };

// A range for each field.
typedef struct {
    FieldValues low;
    FieldValues high;
    const Expr *where; // may be NULL
} FieldSelection;

FieldSelection selection_of_all(const Codec *codec);
// Fixes the fields that are the user's to choose: at `values`, or at their defaults if that is NULL.
FieldSelection selection_of_one(const Codec *codec, const FieldValues *values);
// Applies "name=value", "name=low..high" or "name=any".
bool selection_narrow(const Codec *codec, FieldSelection *selection, Span setting, Error *error);

// Every field that is the user's to choose must be fixed. Where the game's own encoder cannot write the
// fields, this gives the first password that decodes to them. If there is none, `found` is false and the
// error says why. It fails if there are too many ways to try.
bool password_encode(const Codec *codec, const FieldSelection *selection, PasswordCells *cells, bool *found,
                     Error *error);

// Sorted, without gaps. Each is padded with NULs to `stride` bytes.
typedef struct {
    Buffer texts;
    size_t stride;
    size_t count;
    bool more; // it stopped at the number asked for
} PasswordList;

static inline const char *password_list_at(const PasswordList *list, size_t index) {
    return (const char *)list->texts.data + index * list->stride;
}

// Stops after `most` passwords, unless that is 0; then more than LIST_LIMIT are refused. The caller frees
// `list->texts` either way.
bool password_list(const Codec *codec, const FieldSelection *selection, size_t most, PasswordList *list,
                   Error *error);
