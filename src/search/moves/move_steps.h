// Reads a list of steps, for move.c.
#pragma once

#include "search/moves/move.h"

typedef struct {
    const Machine *machine;
    const Parameters *parameters;
    const ExprScope *game_scope;
    const ExprScope *amount_scope;
    uint32_t limit; // for a step that names none
} StepReader;

// `list` may be NULL. Free the steps even on failure.
bool move_steps_read(const StepReader *reader, const ScriptValue *list, MoveSteps *steps, Error *error);
void move_steps_free(MoveSteps *steps);

// An expression about the game. Like script_expr(), but it explains why a parameter has no place there.
bool move_game_expr(const StepReader *reader, const ScriptValue *value, Expr **result, Error *error);
// Like script_integer().
bool move_count(const ScriptValue *value, uint32_t low, uint32_t high, uint32_t *result, Error *error);
