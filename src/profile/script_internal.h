// What the parts of the script reader share.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "profile/script.h"

enum { SCRIPT_DEPTH_LIMIT = 32 };

#define SCRIPT_BACKSLASH_ADVICE "; in a path, write / in place of \\"

// What define() answers from.
typedef struct {
    json_t *given; // texts by name
    json_t *asked; // the names that the files have asked for, as keys
} ScriptDefines;

struct Script {
    char *path;
    Buffer source; // as Lua is given it: LF endings, no BOM, and 0x for $
    ScriptValue root;
    Script *base;
    ScriptValue merged; // with a base: the two roots as one. Its fields are borrowed from them
};

// With no `defines`, the file has no define().
Script *script_load_defined(const char *path, ScriptDefines *defines, Error *error);
void script_free_merged(ScriptValue *merged);

// Fills script->source.
bool script_source_prepare(Script *script, const void *bytes, size_t size, Error *error);
// Refuses a table that names a field twice, where Lua keeps only the last. Lua must have accepted the source.
bool script_source_check(const Script *script, Error *error);
// The line on which a value, or else the nearest table around it, is written; 0 if that cannot be told.
size_t script_source_line(const ScriptValue *value);

// Runs script->source and fills script->root.
bool script_sandbox_run(Script *script, ScriptDefines *defines, Error *error);
