// Which back end runs a game, and how it is set up. The search only hands a spec on; it never looks inside.
#pragma once

#include "machine/machine.h"
#include "machine/nes/cheats.h"
#include "machine/nes/setup.h"
#include "machine/watchpoints.h"

typedef struct LibretroSetup LibretroSetup;
typedef struct NativeSetup NativeSetup;

// A kind of machine. Those of this program are listed in machine.c.
typedef struct {
    bool (*serves)(const MachineSpec *spec);
    Machine *(*open)(const MachineSpec *spec, uint32_t lanes, Error *error);
} MachineBackend;

struct MachineSpec {
    NesSetup nes;
    const Watchpoints *watchpoints; // may be NULL. A machine takes those that are there when it opens
    const Cheats *cheats;           // for the NES core; may be NULL
    const LibretroSetup *libretro;  // if not NULL, used in place of the NES core
    const NativeSetup *native;      // likewise
    const MachineBackend *backend;  // if not NULL, used in place of the listed ones
};

static inline bool spec_is_nes_core(const MachineSpec *spec) {
    return !spec->libretro && !spec->native;
}
