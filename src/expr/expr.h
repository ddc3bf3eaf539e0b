// Expressions (docs/expressions.md): compiled once, then run on every lane of a batch at a time.
//
//     ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY, error);
//     expr_scope_add_value(scope, "frame", error); // slot 0
//     Expr *goal = expr_compile(scope, "u8[$16] == 3 and frame > 9", error);
//     LaneSet there = expr_test(goal, &(ExprContext){.machine = machine, .values = &(ExprValue){.all = 12}});
//
// Running never fails and never allocates. An Expr is read-only, so threads share it. It needs neither its
// scope nor any one machine.
#pragma once

#include "expr/type.h"
#include "machine/machine.h"
#include "machine/watchpoints.h"

typedef struct Expr Expr;

// The names that an expression may use.
typedef struct ExprScope ExprScope;

typedef enum {
    EXPR_NO_MEMORY,
    EXPR_MEMORY,
    EXPR_MEMORY_AND_START, // also start(...), which reads an earlier state
} ExprAccess;

// A scope also sees the names of `outer`, which may be NULL and must outlive it, and may hide them.
ExprScope *expr_scope_new(const ExprScope *outer, ExprAccess access, Error *error);
void expr_scope_free(ExprScope *scope);

// These copy what they are given. They refuse a name that is no identifier, is a word of the language, or is
// already in this scope.

// A number that the caller supplies at run time. Slots count from 0 in the order added, outer scope first.
bool expr_scope_add_value(ExprScope *scope, const char *name, Error *error);
// Says that a value of this scope holds a number of that type, which matters for a u32.
void expr_scope_set_type(ExprScope *scope, const char *name, ExprType type);
bool expr_scope_add_constant(ExprScope *scope, const char *name, int32_t constant, Error *error);
// name[0] to name[count - 1]; 0 outside.
bool expr_scope_add_table(ExprScope *scope, const char *name, const int32_t *items, size_t count,
                          Error *error);
// A name for an expression, which may use names added later. `name` may be "live(n)" or "gap(a, b)".
bool expr_scope_add_formula(ExprScope *scope, const char *name, const char *text, Error *error);
// A place in memory: `name` is its value, name[i] the i-th of its type from there, addr(name) its address.
bool expr_scope_add_symbol(ExprScope *scope, const char *name, uint32_t address, uint32_t size, ExprType type,
                           Error *error);

// Tells the bank of a symbol of this scope, for ran().
void expr_scope_set_rom_offset(ExprScope *scope, const char *name, int32_t rom_offset);

// Allows lag, presses, input, previous_input, held(), ran() and wrote() here and in inner scopes. Each
// expression adds what it uses to `watchpoints`, so compile before opening the machines that are to have
// them.
void expr_scope_watch(ExprScope *scope, Watchpoints *watchpoints);
// Adds what a text uses, for one that cannot be compiled that early.
void expr_scope_foresee(const ExprScope *scope, const char *text);

// The number of slots, and so the slot that the next value will get.
uint32_t expr_scope_slots(const ExprScope *scope);
// Whether a name could be added to this scope.
bool expr_scope_can_add(const ExprScope *scope, const char *name);
// Compiles a formula for its errors alone.
bool expr_scope_check_formula(const ExprScope *scope, const char *name, Error *error);

// The error says what is wrong and quotes the text. The caller adds the file or the option.
Expr *expr_compile(const ExprScope *scope, const char *text, Error *error);
void expr_free(Expr *expr);
const char *expr_text(const Expr *expr);

// A fixed address such as "$0502", "check_password" or "balls + 3". Symbols stand for their addresses here.
// `scope` may be NULL.
bool expr_address(const ExprScope *scope, Span text, uint32_t *address, Error *error);
// "$01-$18", "first..last", or one address. A range holds its last byte.
bool expr_address_range(const ExprScope *scope, Span text, uint32_t *first, uint32_t *last, Error *error);

typedef struct {
    const int32_t *lanes; // one for each lane, or NULL if...
    int32_t all;          // ...every lane has this
} ExprValue;

// What an expression runs on. Memory is the first of these that is set; with none, it reads as 0.
typedef struct {
    const Machine *machine;
    const uint8_t *bytes; // from address 0, the same in every lane
    size_t size;
    uint8_t (*read)(void *reader, uint32_t address); // the same in every lane
    void *reader;
    const uint8_t *watchpoints; // with no machine: its WATCHPOINT_ROWS, or NULL

    uint32_t lanes;          // up to LANES_LIMIT; 0 means the machine's, or else 1
    const ExprValue *values; // by slot

    // For start(...): a whole state of `machine` for all lanes, or one for each lane (NULL in an idle lane).
    // With neither, the start is now.
    const uint8_t *start;
    const uint8_t *const *lane_starts;
} ExprContext;

// Fills one result for each lane.
void expr_run(const Expr *expr, const ExprContext *context, int32_t *results);
// The lanes in which the result is not 0.
LaneSet expr_test(const Expr *expr, const ExprContext *context);
// The result in one lane, at the cost of one.
int32_t expr_lane_value(const Expr *expr, const ExprContext *context, uint32_t lane);

// The same, for people to read: a result that comes from a u32 is not cut to 32 signed bits.
int64_t expr_lane_number(const Expr *expr, const ExprContext *context, uint32_t lane);

static inline int32_t expr_value(const Expr *expr, const ExprContext *context) {
    return expr_lane_value(expr, context, 0);
}

bool expr_is_constant(const Expr *expr, int32_t *constant);
bool expr_uses_slot(const Expr *expr, uint32_t slot);
// Calls `visit` for each byte that may be read at a fixed address, those under sum() and its kin included,
// and perhaps more than once. Returns false if there are also reads whose address depends on the state, or of
// watchpoints.
bool expr_visit_reads(const Expr *expr, void (*visit)(void *context, uint32_t address), void *context);
// Refuses a fixed address that the machine does not show, since it would always read as 0. `expr` may be
// NULL.
bool expr_check_reads(const Expr *expr, const Machine *machine, Error *error);
