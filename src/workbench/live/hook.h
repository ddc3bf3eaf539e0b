// A hook file: how to find one place in a process, and the named values that lie around it.
#pragma once

#include "expr/expr.h"
#include "profile/script.h"
#include "workbench/live/pattern.h"
#include "workbench/rng/generator.h"
#include "workbench/rng/timer.h"

enum { HOOK_VALUES_LIMIT = 256, HOOK_PATH_LIMIT = 16, HOOK_NO_VALUE = -1 };

typedef struct {
    ExprType layout; // here the size may also be 8
    bool is_real;
} HookType;

typedef struct {
    const char *name;
    HookType type;
    int64_t offset;                // from the hook
    int64_t path[HOOK_PATH_LIMIT]; // for each: follow the pointer that is there, then add this
    size_t path_length;
    Expr *formula; // if not NULL, it gives the value in place of all the above
} HookValue;

typedef struct {
    Script *script;
    const char *module; // if not NULL, the hook is where this is loaded, and there is no pattern
    BytePattern pattern;
    bool has_guest; // pointers are the addresses of an emulated machine...
    int64_t guest;  // ...whose address 0 is this far from the hook
    int64_t guest_size;
    HookType pointer;
    HookValue values[HOOK_VALUES_LIMIT];
    size_t value_count;
    ExprScope *scope; // slot n is value n, for those that the file names
    Expr *valid;      // may be NULL

    // Indexes of values, or HOOK_NO_VALUE.
    int32_t rng_state;
    int32_t timer_minutes;
    int32_t timer_ticks;
    Generator generator;
    Timer timer;
} Hook;

// `game` is a shipped game's name or the path of a file. `outer` may be NULL, and must outlive the hook.
Hook *hook_load(const char *game, const ExprScope *outer, Error *error);
// Harmless on NULL.
void hook_free(Hook *hook);

// Adds a value that is worked out from the others and from the guest's memory. The text, which must outlive
// the hook, is also its name.
bool hook_add_formula(Hook *hook, const char *text, Error *error);
