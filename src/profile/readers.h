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
bool buttons_parse(const char *text, const Machine *machine, Input *result, Error *error);

// A text such as "(Left|Right) + [A]" stands for each combination of one choice from every set. Gives one of
// them, counted from 0, as plain buttons that the caller frees. `value` must not be NULL.
bool script_combination(const ScriptValue *value, size_t number, char **buttons, bool *is_last, Error *error);
