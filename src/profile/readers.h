// Expressions, variables and buttons, as any script writes them. Like the readers of script.h, these leave
// the result alone if `value` is NULL.
#pragma once

#include "expr/expr.h"
#include "profile/script.h"

// An expression in quotes, a whole number, true or false.
bool script_expr(const ScriptValue *value, const ExprScope *scope, Expr **result, Error *error);
// A table such as a profile's `vars`: formulas, numbers and lists of numbers.
bool script_variables(const ScriptValue *table, ExprScope *scope, Error *error);
// Buttons such as "Left+A".
bool script_buttons(const ScriptValue *value, const Machine *machine, Input *result, Error *error);
