// What the compiler asks of a scope.
#pragma once

#include "expr/expr.h"

typedef enum { NAME_VALUE, NAME_CONSTANT, NAME_TABLE, NAME_FORMULA, NAME_SYMBOL } NameKind;

enum { FORMULA_PARAMETER_LIMIT = 8 };

typedef struct {
    NameKind kind;
    const ExprScope *scope;
    char *name;         // without a formula's parameters
    int32_t number;     // the slot, constant or address
    uint32_t count;     // of a table's items, a formula's parameters or a symbol's bytes
    int32_t rom_offset; // of a symbol, or WATCHPOINT_ANY
    ExprType type;
    int32_t *items;
    char *parameters; // as written, after the bracket
    char *text;
} ScopeName;

// `scope` may be NULL in all four.
const ScopeName *scope_find(const ExprScope *scope, Span name);
const char *scope_nearest(const ExprScope *scope, Span name);
ExprAccess scope_access(const ExprScope *scope);
Watchpoints *scope_watchpoints(const ExprScope *scope);

Span scope_parameter(const ScopeName *formula, uint32_t index);
