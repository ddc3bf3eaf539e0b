// A core's options: those it declares, with the user's values or else the defaults.
#pragma once

#include <libretro-common/libretro.h>

#include "base/text.h"

typedef struct {
    char *name;
    char *choices; // between bars, the default first
    char *value;
} CoreOption;

typedef struct {
    const char *given; // "name=value" lines
    bool seen;         // somebody looks at the picture
    CoreOption *declared;
    size_t count;
    size_t capacity;
} CoreOptions;

bool core_options_declare(CoreOptions *options, const struct retro_variable *variables);
// NULL if the core has not declared it.
const char *core_options_value(const CoreOptions *options, const char *name);
// Refuses a given name or value that the core has not declared.
bool core_options_check(const CoreOptions *options, Error *error);
