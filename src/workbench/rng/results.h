// What an event reports, and conditions that name a result and a pattern for it.
#pragma once

#include <jansson.h>

#include "workbench/rng/runner.h"

// Checks an event's `results` list.
bool results_check(const ScriptValue *list, Error *error);
const char *rng_result_name(const ScriptValue *result);

// For a run with nothing unknown. Results that the event did not set are left out.
json_t *results_json(const EventRunner *runner, const ScriptValue *list);

// A term that holds if the result starts as `pattern` says: "7", "true", "22,?,20" or "AB??E".
bool results_match(EventRunner *runner, const ScriptValue *list, const char *name, const char *pattern,
                   Term *term, Error *error);
