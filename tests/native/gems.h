// The tests' own SDL game.
#pragma once

#include "support/support.h"

#define GEMS BUILD_DIR "/tests/gems"

// Writes gems.lua, and p.lua, which extends it with these fields.
void gems_write_profile(const char *program_fields, const char *fields);
