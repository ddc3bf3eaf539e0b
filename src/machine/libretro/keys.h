// Keyboard keys by name.
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct {
    const char *name; // "Key Left"
    uint16_t code;    // a retro_key
} LibretroKey;

enum { LIBRETRO_USUAL_KEYS = 30 };

// The first LIBRETRO_USUAL_KEYS are those of a profile that names none.
extern const LibretroKey libretro_keys[];

// "Key " in front is optional, and letter case is ignored.
const LibretroKey *libretro_key_named(const char *name, Error *error);
