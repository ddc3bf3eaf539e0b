// The file of a Linux program: its functions, its variables and what it imports. Reading it runs none of it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "machine/native/order.h"

typedef struct NativeProgram NativeProgram;

// Refuses a file that cannot be run as a machine, and says why.
NativeProgram *program_open(const char *path, Error *error);
void program_close(NativeProgram *program);

// Fills in what the file alone decides: its path, hash, image and named pages.
bool program_describe(const NativeProgram *program, NativeOrder *order, Error *error);
bool program_is_stripped(const NativeProgram *program);

typedef struct {
    const char *name; // "lives", or a field: "hero.speed.x"
    uint32_t address;
    uint32_t size;
    uint32_t item_size; // of the number, or of the numbers in an array; else 1
    bool is_signed;
} ProgramVariable;

typedef bool VariableVisitor(void *context, const ProgramVariable *variable, Error *error);

// Those with debug information come first, with their fields. Then all come again, with types guessed from
// their sizes.
bool program_visit_variables(const NativeProgram *program, VariableVisitor *visit, void *context,
                             Error *error);

// One of the program's own functions.
bool program_find_function(const NativeProgram *program, const char *name, uint32_t *address, Error *error);

// What a function returns in place of running: `number`, or if there is a `size`, the variable at `address`.
typedef struct {
    int32_t number;
    uint32_t address;
    uint32_t size;
} HookResult;

// Hooks a function of the program's own, or one that it imports.
bool program_add_hook(const NativeProgram *program, NativeOrder *order, const char *name, HookKind kind,
                      HookResult result, Error *error);
// Hooks each function that starts a thread, unless it has a hook already.
bool program_refuse_threads(const NativeProgram *program, NativeOrder *order, Error *error);
