// How the rng commands show numbers that may be too wide for JSON.
#pragma once

#include <jansson.h>

#include "workbench/rng/generator.h"

// A number up to 2^63 - 1, and a text of decimal digits beyond.
static inline json_t *wide_json(Wide value) {
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_string(wide_text(value).text);
}

// The same, for output that is streamed.
static inline void print_wide_json(Wide value) {
    printf(value <= INT64_MAX ? "%s" : "\"%s\"", wide_text(value).text);
}
