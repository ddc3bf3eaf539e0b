// A profile's `program` table (docs/programs.md): how to run a native program as a machine.
#pragma once

#include "machine/native/order.h"
#include "profile/script.h"
#include "profile/symbols.h"

// Reads the table for the program at `path`, and adds that program's variables to `symbols`. The caller frees
// the result.
NativeOrder *program_table_read(const ScriptValue *table, const char *path, Symbols *symbols, Error *error);

// Adds a program's variables, with their fields if it has debug information.
bool symbols_load_program(Symbols *symbols, const char *path, Error *error);
