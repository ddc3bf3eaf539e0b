// An expression about a step. It sees frame, bank, pc, opcode, a, x, y, p, s, cycle, scanline, dot, address,
// value and write, the names of an outer scope, and memory as the instruction left it.
#pragma once

#include "expr/expr.h"
#include "workbench/code/steps.h"

typedef struct StepCondition StepCondition;

// With a NULL text it gives a NULL condition, which always holds.
bool condition_compile(StepCondition **condition, const ExprScope *outer, const char *text,
                       uint32_t bank_size, Error *error);
void condition_free(StepCondition *condition);

// Whether it looks only at where a step is and what it addresses, and not at registers, values or memory.
bool condition_ignores_data(const StepCondition *condition);

// If so, no two passes of a wait loop look alike to it.
bool condition_tells_time(const StepCondition *condition);

// `access` may be NULL; `address` and `value` are then -1.
bool condition_holds(StepCondition *condition, const CodeStep *step, const NesAccess *access);
// Whether it holds for some access of the step, as `xref` counts them: the operand, a pointer's bytes, or the
// stack's. `access` gets that one, or else the step's last; NULL if the step has none.
bool condition_holds_for_step(StepCondition *condition, const CodeStep *step, const NesAccess **access);
