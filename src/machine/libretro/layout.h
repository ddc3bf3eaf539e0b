// Which of a core's memory becomes rows, and how much room its state needs.
#pragma once

#include "machine/libretro/core.h"

// May run frames, for a core that shows no memory or cannot save at first.
bool layout_measure(Core *core, CoreLayout *layout, Error *error);

// Where an area lies in the core now. Cores move and shrink their memory, so it may be short or empty.
Stretch layout_locate(const Core *core, const CoreArea *area);
