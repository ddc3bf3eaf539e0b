#pragma once

#include "support/support.h"

// Builds banked.s as banked.nes.
void build_banked(void);

// The JSON array's objects as "a b c; a b c", from the fields that are named in "x y z". Numbers are in hex.
const char *fields_of(const json_t *object, const char *array, const char *names);
