// A game's rng.lua: its generator, and the events that draw from it. An event is a list of steps over named
// variables (docs/rng-events.md). All that is particular to a game is in that file.
#pragma once

#include "expr/expr.h"
#include "workbench/rng/generator_file.h"

enum { VARIABLES_LIMIT = 256, INDEXES_LIMIT = 4 };
// A variable's number is its slot in expressions. Number 0 takes the values that nothing names.
enum { VARIABLE_NONE, VARIABLE_STATE, VARIABLE_DRAWS, VARIABLE_FRAME };

typedef enum {
    STEP_SET,
    STEP_GET,
    STEP_ADD,
    STEP_CLEAR,
    STEP_DRAW,
    STEP_DEAL,
    STEP_TIMES,
    STEP_EACH,
    STEP_FAIL,
    STEP_BLOCK,
    STEP_KINDS
} EventStepKind;

typedef struct EventStep EventStep;
struct EventStep {
    EventStepKind kind;
    const ScriptValue *source;
    Expr *when;
    Expr *operand; // the value, the top of a draw, or a count
    Expr *avoid;
    Expr *indexes[INDEXES_LIMIT];
    size_t index_count;
    uint32_t target;
    uint32_t counter;
    uint32_t list;            // what it reads from: a list variable...
    const ScriptValue *table; // ...or a table in the file
    const char *label;        // who draws, or why it fails
    EventStep *steps;
    size_t step_count;
};

typedef struct {
    const char *name;
    const ScriptValue *source;
    const char *help;
    EventStep body;
} RngEvent;

typedef struct {
    Script *script;
    Script *general; // the events that every generator has
    Generator generator;
    const ScriptValue *settings;
    RngEvent *events;
    size_t event_count;
    ExprScope *scope;
    const char *names[VARIABLES_LIMIT];
    uint32_t variable_count;
    uint32_t kept_count; // the first variables last from one event to the next
} RngRules;

// `game` is a shipped game's name or the path of a file.
RngRules *rng_rules_load(const char *game, Error *error);
// Takes the script over. A NULL one, which has failed to load, gives NULL.
RngRules *rng_rules_from_script(Script *script, Error *error);
void rng_rules_free(RngRules *rules);

// Names ignore letter case, and take '-', '_' and ' ' as the same.
bool rng_rules_same_name(const char *a, const char *b);
// Compiles the event the first time that it is asked for.
const RngEvent *rng_rules_event(RngRules *rules, const char *name, Error *error);
// The variable's number, which is made if the name is new. `place` is for messages.
bool rng_rules_variable(RngRules *rules, const char *name, const ScriptValue *place, uint32_t *variable,
                        Error *error);
