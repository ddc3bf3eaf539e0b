// The front end's half of the libretro API: all that a core calls.
#pragma once

#include "machine/libretro/core.h"

// Before retro_init.
void callbacks_install_environment(Core *core);
// After it.
void callbacks_install_devices(const Core *core);
