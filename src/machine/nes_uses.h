#pragma once

#include "machine/machine.h"

// MachineOps.find_uses, for a one-lane machine of the NES core.
bool nes_machine_find_uses(Machine *machine, const MachineClip *clips, size_t count, uint8_t *uses,
                           Error *error);
