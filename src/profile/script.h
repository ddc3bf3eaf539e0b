// A Lua data file, run once in a sandbox and kept as a plain tree. Profiles, password codecs, RNG scenarios,
// scan hooks and patch recipes are all read with it:
//
//     static const char *const known[] = {"name", "size", NULL};
//     const ScriptValue *root = script_root(script);
//     return script_check_fields(root, known, error) && script_require(root, "name", error) &&
//            script_text(script_field(root, "name"), &name, error) &&
//            script_integer(script_field(root, "size"), 1, 99, &size, error);
//
// Errors read "file.lua:12: layers[2].size: ...". Values and their texts last until script_free().
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Script Script;

// A float with a whole value, such as 2^8, is an integer.
typedef enum { SCRIPT_BOOLEAN, SCRIPT_INTEGER, SCRIPT_REAL, SCRIPT_TEXT, SCRIPT_TABLE } ScriptKind;

typedef struct ScriptValue ScriptValue;
struct ScriptValue {
    ScriptKind kind;
    int64_t integer; // also 0 or 1, for a boolean
    double real;     // also set for an integer
    char *text;      // ends with a NUL, and may hold others
    size_t length;
    ScriptValue *items; // a table's list part, which has no holes
    size_t count;
    ScriptValue *fields; // a table's named part, sorted by name
    size_t field_count;
    char *name; // of this field; NULL for an item and for the root
    const ScriptValue *parent;
    const Script *script;
};

Script *script_load(const char *path, Error *error);
// The same, for a file that may call define(NAME, DEFAULT) and build on another with `extends`. `defines` are
// the user's "NAME=VALUE" texts, ending with NULL; it may be NULL. One that no file asks for is refused.
Script *script_load_extended(const char *path, const char *const *defines, Error *error);
// `game` names a shipped GAME/`file`, such as "metroid" with "password.lua", or is a path to a user's file.
Script *script_load_game(const char *game, const char *file, Error *error);
bool script_game_is_shipped(const char *game, const char *file);
// `path` is for messages and for script_path().
Script *script_parse(const char *path, const void *bytes, size_t size, Error *error);
void script_free(Script *script);

// The table that the file returned.
const ScriptValue *script_root(const Script *script);
const char *script_name(const Script *script);
// The file that it extends; NULL if none.
const Script *script_base(const Script *script);

// NULL if the field is absent, or if `table` is NULL or no table.
const ScriptValue *script_field(const ScriptValue *table, const char *name);
bool script_require(const ScriptValue *table, const char *name, Error *error);

// Reads the field that holds the file's format version. Call it first: a newer file may have unknown fields.
bool script_check_version(const ScriptValue *root, const char *name, int64_t latest, Error *error);

// All that follow accept a NULL value, and then leave the result alone: set the default first.

// A table with only named fields, each one of `known`, which ends with NULL.
bool script_check_fields(const ScriptValue *table, const char *const *known, Error *error);
// A table with only named fields, of any names.
bool script_check_map(const ScriptValue *table, Error *error);
// A table with only items.
bool script_check_list(const ScriptValue *list, size_t fewest, size_t most, Error *error);
// Refuses a number written as emulators show an address, such as 0502, which Lua has read as decimal. It goes
// through the source, so call it on a whole list, not on each item.
bool script_check_addresses(const ScriptValue *value, Error *error);

bool script_boolean(const ScriptValue *value, bool *result, Error *error);
// Also takes a text such as "$1F".
bool script_integer(const ScriptValue *value, int64_t low, int64_t high, int64_t *result, Error *error);
bool script_unsigned(const ScriptValue *value, uint32_t low, uint32_t high, uint32_t *result, Error *error);
bool script_text(const ScriptValue *value, const char **result, Error *error);
// Ignores letter case.
bool script_choice(const ScriptValue *value, const char *const *choices, size_t count, size_t *chosen,
                   Error *error);
// A path, as seen from the script's own folder. The caller frees it.
bool script_path(const ScriptValue *value, char **result, Error *error);

// Puts the file, line and path of `value` in front of the message.
void script_locate(const ScriptValue *value, Error *error);

// Both are false. The first makes a message about a value; the second places one that is already there.
#define SCRIPT_FAIL(value, error, ...) (error_set(error, __VA_ARGS__), script_locate(value, error), false)
#define SCRIPT_FAIL_IN(value, error) (script_locate(value, error), false)
