// What happens and what is wanted, from a file or from a command line. Either way it is a row of words.
#pragma once

#include "workbench/rng/rules.h"

// An event's name, or a key=value for the event before it. Keys before any event are the game's settings.
// The key "want" is a condition, and "want.NAME" a pattern for a result.
typedef struct {
    char *name;
    char *value;              // NULL for an event
    const ScriptValue *place; // NULL on a command line
} ScenarioWord;

typedef struct {
    bool known;
    uint64_t value;
} MaybeState;

typedef struct {
    Script *script;
    RngRules *rules;
    ScenarioWord *words;
    size_t word_count, word_capacity;
    MaybeState start;
    MaybeState finish;
} Scenario;

// These fill a zeroed Scenario. Free it even on failure.
bool scenario_load(Scenario *scenario, const char *path, Error *error);
bool scenario_from_words(Scenario *scenario, const char *game, char *const *words, size_t count,
                         Error *error);

bool scenario_add_words(Scenario *scenario, char *const *words, size_t count, Error *error);
void scenario_free(Scenario *scenario);
