// All that decides how a game runs on a libretro core, besides the inputs. Making one runs no core code.
#pragma once

#include "base/input.h"
#include "machine/libretro/systems.h"

typedef struct {
    const char *name;
    const char *value;
} LibretroOption;

// What the user asked for. Only `core` and `rom` are needed.
typedef struct {
    const char *core; // a file, or the short name of an installed core, such as "gambatte"
    const char *rom;  // ready to open
    // The profile that names the core, if one does. It may come from a stranger, so the core must be
    // installed.
    const char *profile;
    // The core's own options, and those of the host: their names begin with "host_".
    // Of two with the same name, the later wins.
    const LibretroOption *options;
    size_t option_count;
    const char *const *keys; // the keyboard keys in use, in place of the system's usual ones
    size_t key_count;
} LibretroRequest;

enum { LIBRETRO_KEY_LIMIT = INPUT_BUTTON_BITS - INPUT_FIRST_KEY };

typedef struct LibretroSetup {
    char *core_path;
    char *rom_path;
    char *unpacked; // the scratch folder that holds the ROM, if that came from a zip
    const LibretroSystem *system;
    // Pad 1 is "A", "Up", ...; pad 2 "P2 A", ...; keys "Key Left", ... The first 8 bits of a pad are in the
    // NES's order on every system.
    const char *button_names[INPUT_BUTTON_BITS];
    uint16_t key_codes[LIBRETRO_KEY_LIMIT]; // 0 where there is no key
    char *core_options;                     // "name=value" lines, sorted by name
    char *firmware;                         // a folder, or NULL
    double timeout;                         // the seconds after which a frame counts as hung
    uint64_t state_size;                    // room for the core's state; 0 leaves it to the host
    bool always_reload;                     // even a plain replay loads and saves a state in every frame
    // A hash of the core file, ROM, options, keys and firmware. States mean the same where it is the same.
    uint64_t identity;
} LibretroSetup;

// Keeps nothing of the request.
LibretroSetup *libretro_setup_new(const LibretroRequest *request, Error *error);
void libretro_setup_free(LibretroSetup *setup);
