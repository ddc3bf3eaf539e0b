// What a user can tell an event: `skill=3`, `version=1.4`, `objects=torch,potion`.
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "profile/script.h"

typedef struct {
    const ScriptValue *source;
    const char *name;
    const char *variable;
    const ScriptValue *choices; // names for 0, 1, 2...; NULL for a plain number
    int64_t low, high;
    bool has_default;
    int64_t preset; // may lie outside the range, to mean "not given"
    bool list;
} EventKey;

bool key_read(const ScriptValue *source, EventKey *key, Error *error);
// One value: a choice, a number, or true or false.
bool key_parse(const EventKey *key, Span text, int64_t *value, Error *error);
// False, with a message that says how to give the key.
bool key_fail_missing(const EventKey *key, Error *error);
// As in "skill=0..11" or "check=block|strike".
void key_describe(const EventKey *key, Buffer *text);
